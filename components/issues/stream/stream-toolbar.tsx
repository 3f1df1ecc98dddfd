import { CommandButton, Hotkeys, type Command } from '@/components/shell/keyboard/commands';
import { useUndoCommand } from '@/components/shell/undo';
import { Kbd } from '@/components/ui/kbd';
import { formatCount } from '@/lib/base/text/wording';

interface StreamToolbarProps {
  selected: number;
  selectable: number;
  onToggleAll: () => void;
  commands: Command[];
}

/** Always shown, at a fixed height, so that selecting a row does not shift the list. */
export function StreamToolbar({ selected, selectable, onToggleAll, commands }: StreamToolbarProps) {
  const undo = useUndoCommand();
  return (
    <div
      role="group"
      aria-label="Triage"
      className="sticky top-0 z-10 flex h-11 items-center gap-1 border-b bg-surface pr-2 pl-4 xl:max-[87rem]:[&_svg]:hidden"
    >
      <label className="flex h-full min-w-0 grow cursor-pointer items-center gap-3 text-xs text-muted">
        <input
          type="checkbox"
          aria-label="Select the whole page"
          aria-keyshortcuts="Shift+X"
          className="size-3.5 shrink-0 cursor-pointer accent-accent"
          checked={selected > 0 && selected === selectable}
          ref={(input) => void (input && (input.indeterminate = selected > 0 && selected < selectable))}
          onChange={onToggleAll}
        />
        {selected > 0 ? (
          <span className="truncate font-medium text-ink">{formatCount(selected)} selected</span>
        ) : (
          <span className="flex items-center gap-1 truncate max-[87rem]:hidden">
            <Kbd>j</Kbd> <Kbd>k</Kbd> <span className="mr-1">move</span> <Kbd>x</Kbd> select
          </span>
        )}
      </label>
      {[...commands, undo].map((command) => (
        <CommandButton key={command.key.key} small compact variant="ghost" command={command} />
      ))}
      <Hotkeys commands={commands} />
    </div>
  );
}

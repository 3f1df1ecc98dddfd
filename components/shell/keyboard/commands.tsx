import type { LucideIcon } from 'lucide-react';
import { useEffect, type ComponentProps } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { Button } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import { isCapital, KEYS, spell, type Key } from './keys';
import { isIdleMenu } from './menus';

/** One thing to do, which a key, a button and the palette all offer. */
export interface Command {
  key: Key;
  label: string;
  /** A command without an icon is left out of the palette. */
  icon?: LucideIcon;
  disabled?: boolean;
  run: () => void;
}

const OWNS_ITS_KEYS =
  'textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable], [role=dialog], [role=menu]';

function isMeantForSomethingElse(event: KeyboardEvent, { key, repeats }: Key) {
  const target = event.target as Element;
  // Some keyboard layouts need Shift or AltGr to type a symbol, so neither counts as a chord.
  const isChord = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState('AltGraph');
  const isOtherCase = /^[a-z]$/i.test(key) && event.shiftKey !== isCapital(key);
  const isTyping = target.closest(OWNS_ITS_KEYS) && !isIdleMenu(target);
  const isTaken = event.defaultPrevented || isTyping || document.querySelector('[role=dialog]');
  return isChord || isOtherCase || Boolean(isTaken) || (event.repeat && !repeats);
}

const onScreen = new Map<Key, Command>();

/** What the screen offers at this moment, in the order of `KEYS`: an action on one issue before a wider one. */
export const currentCommands = () =>
  Object.values(KEYS)
    .flatMap((key) => onScreen.get(key) ?? [])
    .filter(({ icon, disabled }) => icon && !disabled);

/** Binds a command's key, and offers it in the palette, for as long as it is rendered. */
export function Hotkey({ command }: { command: Command }) {
  useHotkeys(command.key.key, () => command.run(), {
    useKey: true,
    enabled: !command.disabled,
    preventDefault: true,
    ignoreModifiers: true,
    enableOnFormTags: true,
    ignoreEventWhen: (event) => isMeantForSomethingElse(event, command.key),
  });
  useEffect(() => {
    onScreen.set(command.key, command);
    return () => void onScreen.delete(command.key);
  }, [command]);
  return null;
}

export const Hotkeys = ({ commands }: { commands: Command[] }) =>
  commands.map((command) => <Hotkey key={command.key.key} command={command} />);

type CommandButtonProps = { command: Command; compact?: boolean } & ComponentProps<typeof Button>;

/**
 * `compact` leaves only the icon on a narrow screen. A disabled button keeps the focus, so the user's place is not
 * lost.
 */
export function CommandButton({ command, compact, ...props }: CommandButtonProps) {
  const { key, label, icon, disabled, run } = command;
  return (
    <Button
      icon={icon}
      title={key.does}
      aria-keyshortcuts={spell(key)}
      aria-disabled={disabled}
      className="aria-disabled:cursor-default aria-disabled:opacity-50"
      onClick={() => disabled || run()}
      {...props}
    >
      <span className={compact ? 'max-xl:sr-only' : undefined}>{label}</span>
      <Kbd hint>{key.key}</Kbd>
    </Button>
  );
}

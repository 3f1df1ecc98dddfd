import { useEffect, useState, type FocusEvent } from 'react';
import { Hotkeys, type Command } from '@/components/shell/keyboard/commands';
import { KEYS } from '@/components/shell/keyboard/keys';
import { useMay } from '@/components/shell/permissions';
import { useGone } from '@/components/ui/stable-list';
import type { Issue, IssuePage } from '@/lib/contract/issues';
import { faultCommands } from '../triage/fault-actions';
import { triageCommands } from '../triage/triage-commands';
import { useTriage } from '../triage/triage-provider';
import { IssueTable } from './issue-table';
import { StreamToolbar } from './stream-toolbar';
import { useCursor } from './use-cursor';

const idsOf = (issues: Issue[]) => issues.map(({ id }) => id);

interface StreamRowsProps {
  issues: Issue[];
  faultRegions: IssuePage['faultRegions'];
  /** Called with whether there is a cursor or a selection. While there is, the rows must stay in place. */
  onBusy: (isBusy: boolean) => void;
}

/** The rows, with the keyboard's cursor and the selection. An action takes the selection, or else the cursor's row. */
export function StreamRows({ issues, faultRegions, onBusy }: StreamRowsProps) {
  const triage = useTriage();
  const mayTriage = useMay('triage');
  const gone = useGone();
  const [table, setTable] = useState<HTMLElement | null>(null);
  const { cursor, moveTo, step, movePast } = useCursor(table, idsOf(issues));
  const [ticked, setTicked] = useState<string[]>([]);

  // A row that is gone may have been dealt with by someone else, so no action applies to it.
  const rows = issues.filter((issue) => !gone.has(issue));
  const selected = rows.filter(({ id }) => ticked.includes(id));
  if (selected.length < ticked.length) setTicked(idsOf(selected));
  const current = rows.find(({ id }) => id === cursor);
  const isBusy = cursor !== null || selected.length > 0;
  useEffect(() => onBusy(isBusy), [onBusy, isBusy]);

  const toggle = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  const toggleAll = () => setTicked(selected.length === rows.length ? [] : idsOf(rows));
  function onDecided(decided: Issue[]) {
    setTicked([]);
    movePast(idsOf(decided));
  }
  function clear() {
    if (selected.length > 0) return setTicked([]);
    moveTo(null);
    if (table?.contains(document.activeElement)) (document.activeElement as HTMLElement).blur();
  }
  function followTheTabKey({ target }: FocusEvent) {
    const id = target.closest('tr')?.dataset.id;
    if (id && id !== cursor && (cursor !== null || target.matches(':focus-visible'))) moveTo(id);
  }

  const moving: Command[] = [
    { key: KEYS.next, label: 'Next', run: () => step(1) },
    { key: KEYS.previous, label: 'Previous', run: () => step(-1) },
    { key: KEYS.clear, label: 'Clear', disabled: !isBusy, run: clear },
  ];
  const triaging: Command[] = [
    { key: KEYS.select, label: 'Select', disabled: !current, run: () => current && toggle(current.id) },
    { key: KEYS.selectAll, label: 'Select all', run: toggleAll },
    ...faultCommands(triage, current, onDecided),
  ];
  const targets = selected.length > 0 || !current ? selected : [current];
  return (
    <>
      <Hotkeys commands={mayTriage ? [...moving, ...triaging] : moving} />
      {mayTriage && (
        <StreamToolbar
          selected={selected.length}
          selectable={rows.length}
          onToggleAll={toggleAll}
          commands={Object.values(triageCommands(triage, targets, onDecided))}
        />
      )}
      <div ref={setTable} onFocus={followTheTabKey}>
        <IssueTable
          issues={issues}
          cursor={cursor}
          selecting={mayTriage ? { faultRegions, selected: new Set(ticked), toggle } : null}
        />
      </div>
    </>
  );
}

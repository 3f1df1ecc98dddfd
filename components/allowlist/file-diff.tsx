import clsx from 'clsx';
import { Minus, Pencil, Plus } from 'lucide-react';
import { useState } from 'react';
import { Badge, StateBadge, type BadgeLook } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { formatCount, plural } from '@/lib/base/text/wording';
import { describeFindings, describeReach, type FileChange, type FileDiff } from '@/lib/contract/allowlist-files';
import { describeMatch } from '@/lib/contract/match';
import { breadthWarnings } from './breadth';
import { MatchChips } from './match-chips';
import { TermChanges } from './term-changes';

const CHANGES_AT_A_TIME = 50;

const LOOKS: Record<FileChange['action'], BadgeLook> = {
  create: { label: 'Add', tone: 'ok', icon: Plus },
  update: { label: 'Change', tone: 'accent', icon: Pencil },
  adopt: { label: 'Adopt', tone: 'accent', icon: Pencil },
  delete: { label: 'Remove', tone: 'critical', icon: Minus },
};

export function countsOf({ changes, unchanged }: FileDiff) {
  const count = (...actions: FileChange['action'][]) =>
    formatCount(changes.filter(({ action }) => actions.includes(action)).length);
  return `${count('create')} added, ${count('update', 'adopt')} changed, ${count('delete')} removed, ${formatCount(unchanged)} unchanged`;
}

/** What a change does, which stays the same when its line moves or a finding opens. */
const keyOf = ({ action, entryId, before, after }: FileChange) => JSON.stringify([action, entryId, before, after]);

/** The changes of `diff` that `other` does not have. */
function changesBeyond(diff: FileDiff, other: FileDiff) {
  const known = new Set(other.changes.map(keyOf));
  return diff.changes.filter((change) => !known.has(keyOf(change)));
}

function Change({ change, note }: { change: FileChange; note?: string }) {
  const { action, line, before, after, covers, uncovers } = change;
  const match = (after ?? before)?.match ?? {};
  return (
    <li className="flex flex-col gap-1.5 px-3 py-2">
      <p className="flex items-center gap-2 text-xs text-muted">
        <StateBadge look={LOOKS[action]} />
        {line !== null && `Line ${line}`}
        {note && <Badge tone="warning">{note}</Badge>}
      </p>
      <MatchChips match={match} />
      {before && after ? (
        <TermChanges before={before} after={after} />
      ) : (
        <bdi className="wrap-anywhere">{(after ?? before)?.reason}</bdi>
      )}
      {covers && <p className="text-xs wrap-anywhere text-muted">Will cover {describeReach(covers)}.</p>}
      {uncovers && (
        <p className={clsx('text-xs wrap-anywhere', uncovers.findings > 0 ? 'text-warning' : 'text-muted')}>
          Will uncover {describeReach(uncovers)}.
        </p>
      )}
      {after &&
        describeMatch(match) !== describeMatch(before?.match ?? {}) &&
        breadthWarnings(match).map((warning) => (
          <p key={warning} className="text-xs text-warning">
            Very broad: {warning}
          </p>
        ))}
    </li>
  );
}

/** With `earlier`, a preview that no longer holds, it marks how the two differ. */
export function FileDiffView({ diff, earlier }: { diff: FileDiff; earlier?: FileDiff }) {
  const [shown, setShown] = useState(CHANGES_AT_A_TIME);
  const arrived = new Set(earlier && changesBeyond(diff, earlier));
  const rechanged = new Set([...arrived].flatMap(({ entryId }) => entryId ?? []));
  // Removals come early, since they are what a wrong file or a wrong name would cost.
  const others = diff.changes
    .filter((change) => !arrived.has(change))
    .sort((a, b) => Number(b.action === 'delete') - Number(a.action === 'delete'));
  const changes = [
    ...[...arrived].map((change) => ({ change, note: 'Not in your preview' })),
    ...(earlier ? changesBeyond(earlier, diff) : [])
      .filter(({ entryId }) => entryId === null || !rechanged.has(entryId))
      .map((change) => ({ change: { ...change, covers: undefined, uncovers: undefined }, note: 'Will not be made' })),
    ...others.map((change) => ({ change })),
  ];
  return (
    <section aria-label="Changes" className="flex flex-col gap-2">
      <p role="status" className="font-medium">
        {diff.changes.length === 0 ? 'This file changes nothing' : 'If it is applied'}: {countsOf(diff)}.{' '}
        {diff.changes.length > 0 && diff.findings && describeFindings(diff.findings)}
      </p>
      {diff.warnings.length > 0 && (
        <Notice tone="warning">
          {diff.warnings.map((warning, index) => (
            <p key={index}>{warning}</p>
          ))}
        </Notice>
      )}
      {diff.keptByHand > 0 && (
        <Notice>
          Made by hand, and so never pruned by this file unless it takes them over:{' '}
          {plural(diff.keptByHand, 'entry', 'entries')}.
        </Notice>
      )}
      {changes.length > 0 && (
        <ul className="divide-y rounded-md border">
          {changes.slice(0, shown).map((item, index) => (
            <Change key={index} {...item} />
          ))}
        </ul>
      )}
      {changes.length > shown && (
        <Button small className="self-start" onClick={() => setShown(shown + CHANGES_AT_A_TIME)}>
          Show more ({formatCount(changes.length - shown)} left)
        </Button>
      )}
    </section>
  );
}

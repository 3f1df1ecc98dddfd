import { useEntryHistory } from '@/components/api/allowlist';
import { Paged } from '@/components/ui/paged';
import { RelativeTime } from '@/components/ui/time';
import { TermChanges } from './term-changes';

const DONE: Record<string, string> = {
  'allowlist.create': 'created it',
  'allowlist.delete': 'deleted it',
  'allowlist.undelete': 'brought it back',
};

export function EntryHistory({ entryId }: { entryId: string }) {
  return (
    <Paged list={useEntryHistory(entryId)} empty={<p className="text-muted">No change is on record.</p>}>
      {({ items }) => (
        <ol aria-label="History" className="flex flex-col gap-3 pb-2">
          {items.map(({ id, at, actor, action, before, after }) => (
            <li key={id} className="flex flex-col gap-1.5 border-l-2 pl-3">
              <p className="wrap-anywhere">
                <bdi className="font-medium">{actor}</bdi> {DONE[action] ?? 'changed it'}{' '}
                <span className="text-muted">
                  <RelativeTime at={at} />
                </span>
              </p>
              {after && <TermChanges before={before} after={after} />}
            </li>
          ))}
        </ol>
      )}
    </Paged>
  );
}

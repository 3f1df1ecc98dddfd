import { Fact, Facts } from '@/components/ui/facts';
import { exactTime } from '@/components/ui/time';
import type { EntryTerms } from '@/lib/contract/allowlist-files';
import { describeMatch } from '@/lib/contract/match';

/** A file's diff has no `source`. */
type Terms = EntryTerms & { source?: string | null };

export const describeTerms = ({ match, reason, owner, link, expiresAt, source }: Terms) => ({
  Match: describeMatch(Object.fromEntries(Object.entries(match).sort())),
  Reason: reason,
  Owner: owner || 'none',
  Link: link || 'none',
  Expiry: expiresAt ? exactTime(expiresAt) : 'Never',
  File: source || 'none',
});

/** The fields that differ, or without `before` all of them. */
export function TermChanges({ before, after }: { before?: Terms | null; after: Terms }) {
  const earlier: Record<string, string> = before ? describeTerms(before) : {};
  const changes = Object.entries(describeTerms(after))
    .map(([name, is]) => ({ name, was: earlier[name] ?? 'none', is }))
    .filter(({ was, is }) => was !== is);
  if (changes.length === 0) return <p className="text-muted">No field changed.</p>;
  return (
    <Facts>
      {changes.map(({ name, was, is }) => (
        <Fact key={name} name={name}>
          {before && (
            <>
              <del className="text-muted">
                <bdi>{was}</bdi>
              </del>
              {' → '}
            </>
          )}
          <bdi>{is}</bdi>
        </Fact>
      ))}
    </Facts>
  );
}

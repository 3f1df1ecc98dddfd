import { matchForIssue } from '@/components/allowlist/narrowest-match';
import { ask, get } from '@/components/api/http';
import { affectedNoun } from '@/lib/base/text/wording';
import type { Preview } from '@/lib/contract/allowlist';
import type { Finding } from '@/lib/contract/findings';
import type { Issue } from '@/lib/contract/issues';
import type { Page } from '@/lib/contract/page';
import { mergeMatches, type Covering } from './merge-matches';

const KEYS_LISTED = 20;

export interface PlannedEntry extends Covering<Issue> {
  /** How many issues the entry covers besides the chosen ones, as when a name has a `*` in it. */
  otherIssues: number;
}

async function narrowest(issue: Issue): Promise<Covering<Issue>> {
  const query = { issue: issue.id, state: 'open', limit: KEYS_LISTED };
  const { items } = await get<Page<Finding>>('/findings', query);
  return { match: matchForIssue(issue, items), items: [issue] };
}

/**
 * Whether to match an issue by its place, so that regions can merge. An issue with one node is matched by that node's
 * name instead, unless another chosen issue of its fault has several.
 */
const goesByPlace = (issue: Issue, all: Issue[]) =>
  !issue.subject &&
  affectedNoun(issue) === 'node' &&
  all.some(({ check, cause, openFindings }) => check === issue.check && cause === issue.cause && openFindings > 1);

/** The fewest allowlist entries found that cover these issues and no others. */
export async function planEntries(issues: Issue[]): Promise<PlannedEntry[]> {
  const each = issues.map(async (issue) =>
    goesByPlace(issue, issues) ? { match: matchForIssue(issue, []), items: [issue] } : narrowest(issue),
  );
  const entries = mergeMatches(await Promise.all(each)).map(async ({ match, items }) => {
    const preview = await ask<Preview>('/allowlist/preview', { match });
    return { match, items, otherIssues: Math.max(0, preview.issues - items.length) };
  });
  return Promise.all(entries);
}

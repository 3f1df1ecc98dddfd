import { useCallback } from 'react';
import { useMutation, useMutationState, useQueryClient } from '@tanstack/react-query';
import type { Faults } from '@/lib/contract/faults';
import type { Issue } from '@/lib/contract/issues';
import type { Page } from '@/lib/contract/page';
import type { Triaged } from '@/lib/contract/triage';
import { sendOnce } from './http';
import { TRIAGE_KEY } from './own-changes';

export const issuePath = (id: string) => `/issues/${encodeURIComponent(id)}`;

export type Decided = Partial<Pick<Issue, 'ack' | 'assignee'>>;

export interface TriageCall {
  action: 'ack' | 'unack' | 'assign' | 'undo';
  /** As the person saw them. */
  issues: Issue[];
  body: object;
  /** What to show until the server answers, by issue id. */
  expected: Record<string, Decided>;
}

function withDecision(issue: Issue, decided: Decided | undefined): Issue {
  if (!decided) return issue;
  const changed = { ...issue, ...decided };
  if (issue.status === 'resolved' || issue.status === 'allowlisted') return changed;
  return { ...changed, status: changed.ack ? 'acknowledged' : 'open' };
}

/**
 * Returns a function that applies pending triage calls to an issue. They never enter the cache, so a poll cannot undo
 * them, and a refused call simply disappears.
 */
export function useOptimistic() {
  const pending = useMutationState({
    filters: { mutationKey: [TRIAGE_KEY], status: 'pending' },
    select: ({ state }) => (state.variables as TriageCall).expected,
  });
  return useCallback(
    (issue: Issue) => pending.reduce((each, all) => withDecision(each, all[issue.id]), issue),
    [pending],
  );
}

/** By issue, the run of versions that this tab's own calls have made. It is known once the last of them has ended. */
const ownVersions = new Map<string, Promise<{ from: number; to: number }>>();

async function ownRunOf({ id, version }: Issue) {
  const own = await ownVersions.get(id);
  return own && own.from <= version && version <= own.to ? own : { from: version, to: version };
}

/** A call waits for the tab's earlier ones on its issues, and builds on them: the person has seen their results. */
function sendInTurn({ action, issues, body }: TriageCall) {
  const turns = new Map(issues.map((issue) => [issue.id, ownRunOf(issue)]));
  const answer = Promise.all([...turns].map(async ([id, run]) => [id, (await run).to])).then((versions) => {
    const chosen = { ids: [...turns.keys()], versions: Object.fromEntries(versions) };
    return sendOnce<Triaged>('POST', `/issues/${action}`, action === 'undo' ? body : { ...chosen, ...body });
  });
  const changed = answer.then(({ items }) => items).catch((): Issue[] => []);
  for (const [id, run] of turns) {
    const extended = Promise.all([run, changed]).then(([{ from, to }, items]) => {
      const isOwn = items.some((issue) => issue.id === id && issue.version === to + 1);
      return { from, to: isOwn ? to + 1 : to };
    });
    ownVersions.set(id, extended);
  }
  return answer;
}

export function useTriageCall() {
  const client = useQueryClient();
  return useMutation({
    mutationKey: [TRIAGE_KEY],
    mutationFn: sendInTurn,
    onSuccess({ items }) {
      const changed = new Map(items.map((issue) => [issue.id, issue]));
      for (const issue of items) client.setQueriesData({ queryKey: [issuePath(issue.id)], exact: true }, issue);
      client.setQueriesData<Page<Issue>>(
        { queryKey: ['/issues'] },
        (page) => page && { ...page, items: page.items.map((issue) => changed.get(issue.id) ?? issue) },
      );
      client.setQueryData<Faults>(
        ['/faults'],
        (faults) =>
          faults && {
            ...faults,
            items: faults.items.map((fault) => ({ ...fault, lead: changed.get(fault.lead.id) ?? fault.lead })),
          },
      );
    },
  }).mutateAsync;
}

import { useCallback } from 'react';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { Params } from '@/components/ui/href';
import type { Faults } from '@/lib/contract/faults';
import type { Finding } from '@/lib/contract/findings';
import type { Issue, IssueEvent, IssuePage } from '@/lib/contract/issues';
import type { Page } from '@/lib/contract/page';
import type { Assignee } from '@/lib/contract/triage';
import { get, hasStatus, send } from './http';
import { usePagedQuery } from './paging';
import { POLL_MS } from './query-client';
import { issuePath, useOptimistic } from './triage';

export function useIssues(params: Params) {
  const optimistic = useOptimistic();
  const select = useCallback((page: IssuePage) => ({ ...page, items: page.items.map(optimistic) }), [optimistic]);
  return usePagedQuery('/issues', params, POLL_MS, select);
}

/** The open faults. One disappears as soon as this tab acknowledges its lead issue, before the server answers. */
export function useFaults() {
  const optimistic = useOptimistic();
  const select = useCallback(
    (faults: Faults) => ({ ...faults, items: faults.items.filter(({ lead }) => optimistic(lead).status === 'open') }),
    [optimistic],
  );
  return useQuery({ queryKey: ['/faults'], queryFn: () => get<Faults>('/faults'), staleTime: 0, select });
}

export const useFindings = (params: Params, pollMs?: number) =>
  usePagedQuery<Page<Finding>>('/findings', params, pollMs);

export const useIssue = (id: string) =>
  useQuery({
    queryKey: [issuePath(id)],
    queryFn: () => get<Issue>(issuePath(id)),
    select: useOptimistic(),
    refetchInterval: ({ state }) => !hasStatus(state.error, 404) && POLL_MS,
  });

export const useIssueEvents = (id: string, params: Params) =>
  usePagedQuery<Page<IssueEvent>>(`${issuePath(id)}/events`, params);

export const useComment = (id: string) =>
  useMutation({ mutationFn: (text: string) => send<IssueEvent>('POST', `${issuePath(id)}/comments`, { text }) });

export const useAssignees = (params: Params) => usePagedQuery<Page<Assignee>>('/assignees', params);

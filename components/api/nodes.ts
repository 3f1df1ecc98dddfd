import { useMutation, useQuery } from '@tanstack/react-query';
import type { Params } from '@/components/ui/href';
import type { AgentFiles, FirstReport } from '@/lib/contract/agent';
import type { Match } from '@/lib/contract/match/schema';
import type { BootHealth, NodeDetail, NodePage, RetirePreview } from '@/lib/contract/nodes';
import type { Page } from '@/lib/contract/page';
import type { MoveInput, Reach } from '@/lib/contract/subjects';
import { ask, get, hasStatus, send } from './http';
import { usePagedQuery } from './paging';

const WAITING_POLL_MS = 2000;

export const useNodes = (params: Params) => usePagedQuery<NodePage>('/nodes', params);

/** For a search box that finds other things too. It asks nothing without `q`, and keeps no earlier answer. */
export const useFoundNodes = (params: Params) =>
  useQuery({ queryKey: ['/nodes', params], queryFn: () => get<NodePage>('/nodes', params), enabled: !!params.q });

export const useBootHealth = (params: Params) => usePagedQuery<Page<BootHealth>>('/regions/boots', params);

export const useNode = (subject: string, scope: string | null) =>
  useQuery({
    queryKey: ['/nodes/-', subject, scope],
    queryFn: () => get<NodeDetail>('/nodes/-', { subject, scope }),
    enabled: subject !== '',
  });

/** Never cached: a person decides by these numbers. */
export const useRetirePreview = (match: Match | undefined) =>
  useQuery({
    queryKey: ['/subjects/retire/preview', match],
    queryFn: () => ask<RetirePreview>('/subjects/retire/preview', { match }),
    enabled: match !== undefined,
    gcTime: 0,
  });

export const retire = (match: Match) => send<Reach>('POST', '/subjects/retire', { match });

export const useRetire = () => useMutation({ mutationFn: retire });

export const useMove = () =>
  useMutation({ mutationFn: (input: MoveInput) => send<Reach>('POST', '/subjects/move', input) });

export const useAgentFiles = () =>
  useQuery({ queryKey: ['/agent'], queryFn: () => get<AgentFiles>('/agent'), refetchInterval: 60_000 });

export const useCliFiles = () =>
  useQuery({ queryKey: ['/cli'], queryFn: () => get<AgentFiles>('/cli'), refetchInterval: false });

export const useFirstReport = (tokenId: string) =>
  useQuery({
    queryKey: ['/tokens', tokenId, 'first-report'],
    queryFn: () => get<FirstReport>(`/tokens/${tokenId}/first-report`),
    refetchInterval: ({ state }) => !state.data?.at && !hasStatus(state.error, 404) && WAITING_POLL_MS,
    // Keep polling in a hidden tab, since the user is in a terminal or a cloud's console meanwhile.
    refetchIntervalInBackground: true,
  });

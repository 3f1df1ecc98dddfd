import { useQuery } from '@tanstack/react-query';
import { getText } from './http';

export const summaryPath = (issueId: string) => `/issues/${encodeURIComponent(issueId)}/summary`;

/** Read once for each use, so that the text holds still under a selection. */
export const useIssueSummary = (issueId: string) =>
  useQuery({
    queryKey: [summaryPath(issueId)],
    queryFn: () => getText(summaryPath(issueId)),
    refetchInterval: false,
    staleTime: Infinity,
    gcTime: 0,
  });

import { useQuery } from '@tanstack/react-query';
import type { Params } from '@/components/ui/href';
import type { Page } from '@/lib/contract/page';
import type { RejectionGroup } from '@/lib/contract/rejections';
import { get } from './http';
import { usePagedQuery } from './paging';

export const useRejections = (params?: Params, pollMs?: number) =>
  usePagedQuery<Page<RejectionGroup>>('/rejections', params, pollMs);

/** Keeps polling in a hidden tab, since the user is in a terminal or a cloud's console meanwhile. */
export const useLatestRejection = (token: string) =>
  useQuery({
    queryKey: ['/rejections', 'latest', token],
    queryFn: () => get<Page<RejectionGroup>>('/rejections', { token, limit: 1 }),
    select: ({ items }) => items[0],
    refetchInterval: 3000,
    refetchIntervalInBackground: true,
  });

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Params } from '@/components/ui/href';
import type { Cluster, ClusterField, ClusterSummary } from '@/lib/contract/clusters';
import type { Page } from '@/lib/contract/page';
import { get } from './http';
import { usePagedQuery } from './paging';

export const useClusters = (params: Params) => usePagedQuery<Page<Cluster>>('/clusters', params);

export type ListedField = ClusterField & { id: string };

const withIds = (page: Page<ClusterField>): Page<ListedField> => ({
  ...page,
  items: page.items.map((item) => ({
    ...item,
    id: JSON.stringify([item.subject, item.scope, item.resource, item.field]),
  })),
});

export const useClusterFields = (params: Params) => usePagedQuery('/clusters/fields', params, undefined, withIds);

export const useClusterSummary = (params: Params = {}) =>
  useQuery({
    queryKey: ['/clusters/summary', params],
    queryFn: () => get<ClusterSummary>('/clusters/summary', params),
    placeholderData: keepPreviousData,
  });

/** How one field stands now. */
export const useField = (params: Record<'subject' | 'scope' | 'resource' | 'field', string>) =>
  useQuery({
    queryKey: ['/clusters/fields', params, 'one'],
    queryFn: async () => (await get<Page<ClusterField>>('/clusters/fields', params)).items[0] ?? null,
  });

import { useQuery } from '@tanstack/react-query';
import type { Attribution } from '@/lib/contract/attribution';
import type { Issue } from '@/lib/contract/issues';
import { get } from './http';

/** What is compared: a check's nodes, or a unit's, in one scope and platform. */
export type Compared = Pick<Issue, 'check' | 'facet' | 'scope' | 'platform'>;

export const useAttribution = ({ check, facet, scope, platform }: Compared) =>
  useQuery({
    queryKey: ['/attribution', { check, facet, scope, platform }],
    queryFn: () => get<Attribution>('/attribution', { check, facet, scope, platform }),
  });

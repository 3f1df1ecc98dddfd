import { useQuery } from '@tanstack/react-query';
import { get } from '@/components/api/http';
import type { Finding } from '@/lib/contract/findings';
import { MAX_PAGE_SIZE, type Page } from '@/lib/contract/page';

/** A finding that has left its list keeps its row while someone reads, and must not go on showing its old state. */
export function useLatest(listed: Finding, isGone: boolean): Finding {
  const params = { issue: listed.issueId, limit: MAX_PAGE_SIZE };
  const { data } = useQuery({
    queryKey: ['/findings', params, 'latest'],
    queryFn: () => get<Page<Finding>>('/findings', params),
    enabled: isGone,
    staleTime: 0,
  });
  return (isGone && data?.items.find(({ id }) => id === listed.id)) || listed;
}

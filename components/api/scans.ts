import type { Params } from '@/components/ui/href';
import type { Page } from '@/lib/contract/page';
import type { Scan } from '@/lib/contract/scans';
import { usePagedQuery } from './paging';

export const useScans = (params: Params) => usePagedQuery<Page<Scan>>('/scans', params);

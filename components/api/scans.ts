import { href, type Params } from '@/components/ui/href';
import type { Page } from '@/lib/contract/page';
import type { Scan } from '@/lib/contract/scans';
import type { Reach } from '@/lib/contract/subjects';
import { send } from './http';
import { usePagedQuery } from './paging';

export const useScans = (params: Params) => usePagedQuery<Page<Scan>>('/scans', params);

export const retireRun = ({ subject, scope, check, target }: Scan) =>
  send<Reach>('POST', '/subjects/retire', { match: { subject, scope, check }, target });

export const eraseMessage = ({ subject, scope, check }: Scan) =>
  send('DELETE', href('/scans/message', { subject, scope, check }));

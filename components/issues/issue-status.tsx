import { Archive } from 'lucide-react';
import { Badge } from '@/components/ui/badge';
import { StatusBadge } from '@/components/ui/status';
import type { Issue } from '@/lib/contract/issues';

const NOT_FIXED = {
  retired: 'Retired',
  expired: 'Expired',
  moved: 'Moved',
  superseded: 'Superseded',
  stopped: 'Stopped',
  unreported: 'Unreported',
};

/** An issue whose findings only went away does not look like one that was fixed. */
export function IssueStatusBadge({ issue: { status, resolution } }: { issue: Issue }) {
  if (status !== 'resolved' || !resolution || resolution === 'fixed') return <StatusBadge status={status} />;
  return <Badge icon={Archive}>{NOT_FIXED[resolution]}</Badge>;
}

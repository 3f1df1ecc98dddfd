import { Archive, Check } from 'lucide-react';
import { endingOf } from '@/lib/contract/endings';
import { Badge } from './badge';

/** What only went away does not look like what was fixed. */
export function EndingBadge(ended: Parameters<typeof endingOf>[0]) {
  const { isFixed, label } = endingOf(ended);
  return (
    <Badge tone={isFixed ? 'ok' : 'neutral'} icon={isFixed ? Check : Archive}>
      {label}
    </Badge>
  );
}

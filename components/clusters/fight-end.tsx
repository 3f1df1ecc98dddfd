import { useField } from '@/components/api/clusters';
import { Value } from '@/components/issues/evidence/value';
import { StateBadge } from '@/components/ui/badge';
import { EndingBadge } from '@/components/ui/ending-badge';
import { Fact } from '@/components/ui/facts';
import { RelativeTime } from '@/components/ui/time';
import type { Finding, Resolution } from '@/lib/contract/findings';
import { FieldState } from './field-table';
import { loopOf } from './groups';
import { STATE_LOOKS } from './looks';

export function EndBadge({ finding, resolution }: { finding: Finding; resolution: Resolution }) {
  const how = loopOf(finding).ended?.how;
  if (how === 'opted-out' || how === 'skipped') return <StateBadge look={STATE_LOOKS[how]} />;
  return <EndingBadge resolution={resolution} />;
}

/** How the field of a fight that is over stands today. */
export function FieldNow({ finding }: { finding: Finding }) {
  const { resource, field } = loopOf(finding);
  const { data: now } = useField({ subject: finding.subject, scope: finding.subjectScope, resource, field });
  if (!now) return null;
  const isListed = now.state !== 'unknown' || now.target !== null;
  return (
    <Fact name="Now">
      <Value of={now.value} />{' '}
      {isListed ? (
        <FieldState of={now} />
      ) : (
        <span className="text-xs text-muted">
          as reported <RelativeTime at={now.reportedAt} />
        </span>
      )}
    </Fact>
  );
}

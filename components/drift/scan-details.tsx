import { Archive } from 'lucide-react';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code';
import { CountLink } from '@/components/ui/count-link';
import { Fact, Facts } from '@/components/ui/facts';
import { href } from '@/components/ui/href';
import { BothTimes } from '@/components/ui/time';
import { describeLabels } from '@/lib/base/text/wording';
import { hasRun } from '@/lib/contract/report/scan';
import { NO_TARGET, type Scan, type ScanChange } from '@/lib/contract/scans';
import { EraseMessageButton } from './erase-message';
import type { ToRetire } from './retire-dialog';

/** Counts a scan's open findings, or its new or fixed ones. A check that did not run never shows 0. */
export function ScanCount({ scan, change }: { scan: Scan; change?: ScanChange }) {
  const { subject, scope, check, target } = scan;
  const count = scan[`${change ?? 'open'}Findings`];
  if (count === 0 && !hasRun(scan)) {
    return (
      <span className="text-muted">
        <span aria-hidden>–</span>
        <span className="sr-only">unknown</span>
      </span>
    );
  }
  return (
    <CountLink
      count={count}
      of={`${change ?? 'open'} findings`}
      href={href('/drift', { subject, scope, check, target: target || NO_TARGET, change })}
    />
  );
}

export function ScanDetails({ scan, onRetire }: { scan: Scan; onRetire: (target: ToRetire) => void }) {
  const { subject, scope, labels, message, tool, revision, observedAt, completedAt, overdueSince } = scan;
  const mayRetire = useMay('triage');
  return (
    <div className="flex flex-col gap-3">
      <Facts>
        <Fact name="Message">{message && <bdi className="whitespace-pre-wrap">{message}</bdi>}</Fact>
        <Fact name="Overdue since">{overdueSince && <BothTimes at={overdueSince} />}</Fact>
        <Fact name="Latest run">
          <BothTimes at={observedAt} />
        </Fact>
        <Fact name="Last completed">{completedAt ? <BothTimes at={completedAt} /> : 'Never'}</Fact>
        <Fact name="Scope">{scope}</Fact>
        <Fact name="Run on">{Object.keys(labels).length > 0 && <Code>{describeLabels(labels)}</Code>}</Fact>
        <Fact name="Tool">{tool}</Fact>
        <Fact name="Revision">{revision && <Code>{revision}</Code>}</Fact>
        <Fact name="New">
          <ScanCount scan={scan} change="new" />
        </Fact>
        <Fact name="Fixed">
          <ScanCount scan={scan} change="fixed" />
        </Fact>
      </Facts>
      {mayRetire && (
        <div className="flex flex-wrap gap-2">
          <Button small icon={Archive} onClick={() => onRetire({ subject, scope, run: scan })}>
            Retire this check
          </Button>
          <Button small icon={Archive} onClick={() => onRetire({ subject, scope })}>
            Retire the repository
          </Button>
          <EraseMessageButton scan={scan} />
        </div>
      )}
    </div>
  );
}

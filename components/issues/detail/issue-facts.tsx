import type { ReactNode } from 'react';
import { useMay } from '@/components/shell/permissions';
import { Fact, Facts } from '@/components/ui/facts';
import { href, type Params } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { Panel } from '@/components/ui/panel';
import { platformName } from '@/components/ui/place';
import { BothTimes } from '@/components/ui/time';
import { formatCount } from '@/lib/base/text/wording';
import type { Issue } from '@/lib/contract/issues';
import type { Labels } from '@/lib/contract/report/labels';
import { TrendBars } from '../stream/trend-bars';
import { hasReturned } from '../stream/wording';
import { AssigneeActions } from './issue-actions';

const FilterLink = ({ filters, children }: { filters: Params; children: ReactNode }) => (
  <Link href={href('/issues', { ...filters, status: 'all' })} className="link">
    <bdi>{children}</bdi>
  </Link>
);

function FilterFact({ name, value, shown = value }: { name: string; value: string | null; shown?: string | null }) {
  if (!value || value === 'unknown') return null;
  return (
    <Fact name={name}>
      <FilterLink filters={{ [name.toLowerCase()]: value }}>{shown}</FilterLink>
    </Fact>
  );
}

/** `labels` are those of the finding that the page shows as evidence. */
export function IssueFacts({ issue, labels = {} }: { issue: Issue; labels?: Labels }) {
  const { check, cause } = issue;
  const others = Object.entries(labels).filter(([name]) => !['scope', 'platform', 'region'].includes(name));
  const labelLinks = others.map(([name, value]) => (
    <Link
      key={name}
      href={href('/issues', { [`label.${name}`]: value, status: 'all' })}
      className="max-w-full truncate rounded border px-1.5 text-xs/5.5 hover:bg-subtle"
    >
      <span className="text-muted">{name}</span> <bdi>{value}</bdi>
    </Link>
  ));
  return (
    <Panel title="Details" padded>
      <Facts>
        <Fact name="Check">
          {/* A cause such as `unassigned` is a name within its check, and misleads as a word on its own. */}
          <code className="text-xs">
            <FilterLink filters={{ check }}>{check}</FilterLink>
            {cause && (
              <>
                /<wbr />
                <FilterLink filters={{ check, cause }}>{cause}</FilterLink>
              </>
            )}
          </code>
        </Fact>
        <FilterFact name="Subject" value={issue.subject} />
        <FilterFact name="Scope" value={issue.scope} />
        <FilterFact name="Platform" value={issue.platform} shown={platformName(issue.platform)} />
        <FilterFact name="Region" value={issue.region} />
        <Fact name="Sample labels">
          {others.length > 0 && <div className="flex flex-wrap gap-1">{labelLinks}</div>}
        </Fact>
        <Fact name="Last 24 hours">
          <TrendBars issue={issue} />
        </Fact>
        <Fact name="Allowlisted">
          {issue.allowlistedFindings > 0 &&
            `${formatCount(issue.allowlistedFindings)} of ${formatCount(issue.openFindings)}`}
        </Fact>
        <Fact name="First seen">
          <BothTimes at={issue.firstSeen} />
        </Fact>
        <Fact name="Came back">{hasReturned(issue) && <BothTimes at={issue.openedAt} />}</Fact>
        <Fact name="Last seen">
          <BothTimes at={issue.lastSeen} />
        </Fact>
        <Fact name="Resolved">{issue.resolvedAt && <BothTimes at={issue.resolvedAt} />}</Fact>
        <Fact name="Assignee">{issue.assignee ?? <span className="text-muted">Nobody</span>}</Fact>
      </Facts>
      {useMay('triage') && <AssigneeActions issue={issue} />}
    </Panel>
  );
}

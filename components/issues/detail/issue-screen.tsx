'use client';

import { SearchX } from 'lucide-react';
import { hasStatus } from '@/components/api/http';
import { summaryPath } from '@/components/api/issue-summary';
import { useFindings, useIssue } from '@/components/api/issues';
import { useFirstPage } from '@/components/api/paging';
import { subjectHref } from '@/components/nodes/links';
import { DaysPicker, useDays } from '@/components/regions/days';
import { useMay } from '@/components/shell/permissions';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { href } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/loaded';
import { Page } from '@/components/ui/page';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Dotted, placeOf } from '@/components/ui/place';
import { bySeverity, SeverityBadge } from '@/components/ui/status';
import { RelativeTime } from '@/components/ui/time';
import { affectedNoun, plural } from '@/lib/base/text/wording';
import type { Finding } from '@/lib/contract/findings';
import type { Issue } from '@/lib/contract/issues';
import { WhyPanel } from '../attribution/why-panel';
import { areaOf } from '../evidence/checks';
import { Evidence } from '../evidence/evidence';
import { RemedySteps } from '../evidence/remedy-steps';
import { EraseButton } from '../findings/erase-button';
import { FindingsTable } from '../findings/findings-table';
import { IssueStatusBadge } from '../stream/issue-status';
import { whereOf } from '../stream/wording';
import { BackToStream } from './back-to-stream';
import { IssueActions } from './issue-actions';
import { IssueFacts } from './issue-facts';
import { AckNotice, AllowlistNotice } from './issue-notices';
import { RegionHistory } from './region-history';
import { SameFault } from './same-fault';
import { SummaryButton } from './summary-button';
import { Timeline } from './timeline';

const PAGE_SIZE = 20;

const findingsOf = (issue: Issue) => ({
  issue: issue.id,
  state: issue.status === 'resolved' ? null : 'open',
  limit: PAGE_SIZE,
});

const byUrgency = (a: Finding, b: Finding) =>
  Number(Boolean(a.allowlistedBy)) - Number(Boolean(b.allowlistedBy)) || bySeverity(a, b);

const crumb = <BackToStream />;

function Diagnosis({ finding }: { finding: Finding }) {
  const from = (
    <>
      <Link href={subjectHref(finding)} className="link">
        <bdi>{finding.subjectName || finding.subject}</bdi>
      </Link>
      {finding.key && (
        <>
          {' '}
          · <bdi>{finding.key}</bdi>
        </>
      )}
    </>
  );
  return (
    <>
      <Panel title="Evidence" aside={<span className="truncate">from {from}</span>} padded>
        <p className="font-medium">
          <bdi>{finding.summary}</bdi>
        </p>
        <Evidence finding={finding} />
        <div className="empty:hidden">
          <EraseButton finding={finding} />
        </div>
      </Panel>
      {finding.remediation && (
        <Panel title="What to do" padded>
          <RemedySteps text={finding.remediation} />
        </Panel>
      )}
    </>
  );
}

function Affected({ issue }: { issue: Issue }) {
  const list = useFindings(findingsOf(issue));
  const everything = (
    <Link href={href('/findings', { issue: issue.id })} className="link py-1">
      Include resolved
    </Link>
  );
  const isResolved = issue.status === 'resolved';
  return (
    <Panel
      title={isResolved ? 'Was affected' : `Affected: ${plural(issue.openFindings, affectedNoun(issue))}`}
      aside={!isResolved && everything}
    >
      <Paged
        list={list}
        empty={
          <p className="p-4 text-muted">
            Its findings have moved to another issue, since their cause or place changed.
          </p>
        }
      >
        {({ items }) => <FindingsTable label="Affected subjects" findings={items} />}
      </Paged>
    </Panel>
  );
}

function IssueView({ issue }: { issue: Issue }) {
  const mayTriage = useMay('triage');
  const { days } = useDays();
  // Always the first page, so that paging through the subjects leaves the evidence where it is.
  const findings = useFirstPage<Finding>('/findings', findingsOf(issue));
  const [sample] = findings.data?.items.toSorted(byUrgency) ?? [];
  const lead = (
    <div className="mt-1.5 flex flex-wrap items-center gap-x-2 gap-y-1">
      {issue.status !== 'resolved' && <SeverityBadge severity={issue.severity} />}
      <IssueStatusBadge issue={issue} />
      <span>
        <Dotted parts={[...whereOf(issue), issue.resolvedAt ? 'resolved' : 'opened']} />{' '}
        <RelativeTime at={issue.resolvedAt ?? issue.openedAt} />
      </span>
    </div>
  );
  return (
    <Page
      crumb={crumb}
      title={<bdi>{issue.title}</bdi>}
      lead={lead}
      actions={
        <>
          {mayTriage && <IssueActions issue={issue} />}
          <SummaryButton path={summaryPath(issue.id)} params={days ?? {}}>
            <DaysPicker />
          </SummaryButton>
        </>
      }
    >
      {issue.ack && <AckNotice ack={issue.ack} />}
      {issue.status === 'allowlisted' && sample?.allowlistedBy && <AllowlistNotice entryId={sample.allowlistedBy} />}
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_21rem]">
        <div className="flex flex-col gap-4">
          <Loaded query={findings}>{() => sample && <Diagnosis finding={sample} />}</Loaded>
          <WhyPanel issue={issue} />
          {areaOf(issue.check) === 'metadata' && <RegionHistory place={placeOf(issue)} />}
          <Affected issue={issue} />
        </div>
        <div className="flex flex-col gap-4">
          <IssueFacts issue={issue} labels={sample?.labels} />
          <SameFault issue={issue} />
          <Timeline key={issue.id} issue={issue} />
        </div>
      </div>
    </Page>
  );
}

export function IssueScreen({ id }: { id: string }) {
  const query = useIssue(id);
  if (query.data) return <IssueView issue={query.data} />;
  return (
    <Page crumb={crumb} title="Issue">
      <Panel>
        {hasStatus(query.error, 404) ? (
          <EmptyState
            icon={SearchX}
            title="There is no such issue"
            detail="The link may be mistyped, or from another server."
          >
            <ButtonLink href="/issues">See the open issues</ButtonLink>
          </EmptyState>
        ) : (
          <Loaded query={query}>{() => null}</Loaded>
        )}
      </Panel>
    </Page>
  );
}

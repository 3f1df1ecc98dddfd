'use client';

import { useSearchParams } from 'next/navigation';
import { useEffect, useState } from 'react';
import { useSummary } from '@/components/api/fleet';
import { useIssues } from '@/components/api/issues';
import { FoundNodes } from '@/components/nodes/found-nodes';
import { NothingOpen } from '@/components/shell/first-report/nothing-open';
import { useMay } from '@/components/shell/permissions';
import { CsvButton } from '@/components/ui/download-button';
import { NoMatch } from '@/components/ui/empty-state';
import { href } from '@/components/ui/href';
import { Page } from '@/components/ui/page';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Segmented } from '@/components/ui/segmented';
import { STATUS_LOOKS } from '@/components/ui/status';
import { useDebounced } from '@/components/ui/use-debounced';
import { formatCount } from '@/lib/base/text/wording';
import type { Issue, IssueStatus } from '@/lib/contract/issues';
import { rememberVisit } from './last-visit';
import { NothingToDecide } from './nothing-to-decide';
import { StreamFilters } from './stream-filters';
import { StreamRows } from './stream-rows';
import { useStreamUrl } from './stream-url';

function StatusTabs({
  value,
  counted,
  onChange,
}: {
  value: string;
  counted: boolean;
  onChange: (status: string) => void;
}) {
  const counts = useSummary().data?.issuesByStatus;
  const tabs = (Object.keys(STATUS_LOOKS) as IssueStatus[]).map((status) => ({
    value: status,
    label: (
      <>
        {STATUS_LOOKS[status].label}
        {counted && counts && (
          <span className="font-normal text-muted tabular-nums max-sm:hidden">{formatCount(counts[status])}</span>
        )}
      </>
    ),
  }));
  return (
    <Segmented label="Status" value={value} options={[...tabs, { value: 'all', label: 'All' }]} onChange={onChange} />
  );
}

export function IssuesScreen() {
  const url = useStreamUrl();
  const { status, filters, isFiltered } = url;
  const q = useDebounced(filters.q?.trim());
  const params = { ...filters, ...url.labels, q, sort: url.sort, status: status === 'all' ? null : status };
  const list = useIssues(params);
  const mayTriage = useMay('triage');
  const [isBusy, setBusy] = useState(false);
  const address = href('/issues', Object.fromEntries(useSearchParams()));
  useEffect(() => rememberVisit({ href: address }), [address]);

  // The previous tab's rows stay until this tab's arrive.
  const belongs = (issue: Issue) =>
    list.query.isPlaceholderData || status === 'all' || status.split(',').includes(issue.status);
  const allClear =
    status === 'open' ? (
      <NothingToDecide />
    ) : (
      <NothingOpen title={status === 'all' ? 'No issues' : `No ${status} issues`} />
    );
  return (
    <Page
      title="Issues"
      actions={
        <>
          <StatusTabs value={status} counted={!isFiltered} onChange={url.setStatus} />
          <CsvButton path="/issues" params={params} />
        </>
      }
    >
      <StreamFilters url={url} />
      <FoundNodes q={q} />
      <Panel>
        <Paged
          list={list}
          pinned={isBusy}
          belongs={belongs}
          refreshAt={mayTriage ? 'belowToolbar' : 'top'}
          empty={isFiltered ? <NoMatch things="issues" onClear={url.clear} /> : allClear}
        >
          {({ items, faultRegions }) => <StreamRows issues={items} faultRegions={faultRegions} onBusy={setBusy} />}
        </Paged>
      </Panel>
    </Page>
  );
}

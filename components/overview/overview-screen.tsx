'use client';

import { useClusterSummary } from '@/components/api/clusters';
import { useHeatmap, useSummary } from '@/components/api/fleet';
import { ClusterTotals } from '@/components/clusters/cluster-totals';
import { HeatKey } from '@/components/regions/heat-key';
import { RegionTable } from '@/components/regions/region-table';
import { NeverReported, NothingOpen } from '@/components/shell/first-report/nothing-open';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/loaded';
import { Page } from '@/components/ui/page';
import { formatTotal } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { StableList } from '@/components/ui/stable-list';
import { RelativeTime } from '@/components/ui/time';
import { plural } from '@/lib/base/text/wording';
import { Attention } from './attention';
import { OwnHealth } from './own-health';
import { Totals } from './totals';

const REGIONS_SHOWN = 8;

function WorstRegions() {
  const { query, view } = useHeatmap({ limit: REGIONS_SHOWN });
  const aside = query.data?.items[0] && (
    <>
      <HeatKey />
      <Link href="/regions" className="link py-1 sm:ml-3">
        {query.data.nextCursor ? `All ${formatTotal(query.data)} regions` : 'Regions'}
      </Link>
    </>
  );
  return (
    <Panel title="Metadata correctness by region" aside={aside}>
      <Loaded query={query}>
        {(heatmap) =>
          heatmap.items.length > 0 ? (
            <StableList items={heatmap.items} view={view}>
              {(items) => <RegionTable heatmap={{ ...heatmap, items }} />}
            </StableList>
          ) : (
            <NothingOpen kind="metadata" title="No region has a node" />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Clusters() {
  const summary = useClusterSummary().data;
  return summary && summary.all.clusters > 0 && <ClusterTotals summary={summary} />;
}

export function OverviewScreen() {
  const query = useSummary();
  const summary = query.data;
  if (!summary?.lastReportAt) {
    return (
      <Page title="Overview">
        <OwnHealth />
        <Panel>
          <Loaded query={query}>{() => <NeverReported />}</Loaded>
        </Panel>
      </Page>
    );
  }
  const asOf = (
    <p className="text-muted">
      <Link href="/nodes" className="link">
        {plural(summary.nodes.total, 'node')}
      </Link>{' '}
      · last report <RelativeTime at={summary.lastReportAt} />
    </p>
  );
  return (
    <Page title="Overview" actions={asOf}>
      <OwnHealth />
      <Totals summary={summary} />
      <Attention summary={summary} />
      {summary.lastReportByKind.controller && <Clusters />}
      <WorstRegions />
    </Page>
  );
}

'use client';

import { CircleHelp, SearchX } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState } from 'react';
import { useFindings } from '@/components/api/issues';
import { useFirstPage } from '@/components/api/paging';
import { useScans } from '@/components/api/scans';
import { NothingOpen } from '@/components/shell/first-report/nothing-open';
import { EmptyState, NoMatch } from '@/components/ui/empty-state';
import { FilterBar, FilterChips } from '@/components/ui/filters';
import { Loaded } from '@/components/ui/loaded';
import { Page } from '@/components/ui/page';
import { formatTotal, Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Segmented } from '@/components/ui/segmented';
import { describeLabels } from '@/lib/base/text/wording';
import { hasRun } from '@/lib/contract/report/scan';
import { NO_TARGET, type Scan, type ScanChange } from '@/lib/contract/scans';
import { DriftTable } from './drift-table';
import { RetireDialog, type ToRetire } from './retire-dialog';
import { ScanTable } from './scan-table';

const SCANS_PER_PAGE = 10;

const VIEWS = [
  { value: 'open', label: 'Open' },
  { value: 'new', label: 'New in the latest scan' },
  { value: 'fixed', label: 'Fixed in it' },
] as const;

const FILTERS = {
  subject: parseAsString,
  scope: parseAsString,
  check: parseAsString,
  target: parseAsString,
  change: parseAsStringLiteral<ScanChange>(['new', 'fixed']),
};

/** No findings is good news only if every check has run. Checks that have not run sort onto the first page. */
function NoDrift() {
  return (
    <Loaded query={useFirstPage<Scan>('/scans', { limit: SCANS_PER_PAGE })}>
      {({ items }) =>
        items.some((scan) => scan.overdueSince || scan.isOld || !hasRun(scan)) ? (
          <EmptyState
            icon={CircleHelp}
            tone="warning"
            title="Nothing is open, but not every check has run"
            detail="A scan that failed, was skipped, is overdue or is old says nothing about drift."
          />
        ) : (
          <NothingOpen kind="scan" title="No drift" />
        )
      }
    </Loaded>
  );
}

export function DriftScreen() {
  const [{ change, target, ...where }, setFilters] = useQueryStates(FILTERS);
  const [toRetire, setToRetire] = useState<ToRetire | null>(null);
  const filtered = Object.values({ ...where, target }).some(Boolean);
  const scans = useScans({ ...where, limit: SCANS_PER_PAGE });
  const findings = useFindings({
    area: 'drift',
    state: change === 'fixed' ? 'resolved' : 'open',
    change,
    target,
    ...where,
  });
  const run = scans.query.data?.items.find((scan) => (scan.target || NO_TARGET) === target);
  const clear = () => void setFilters(null);

  const views = (
    <>
      {findings.query.data && <span className="tabular-nums">{formatTotal(findings.query.data)} in all</span>}
      <Segmented
        label="Findings to show"
        value={change ?? 'open'}
        options={VIEWS}
        onChange={(view) => void setFilters({ change: view === 'open' ? null : view })}
      />
    </>
  );
  function noFindings() {
    if (change)
      return (
        <EmptyState icon={SearchX} title={`Nothing ${change === 'new' ? 'is new' : 'was fixed'} in the latest scan`} />
      );
    return filtered ? <NoMatch things="findings" onClear={clear} /> : <NoDrift />;
  }

  return (
    <Page title="Drift" lead="What scans found that differs from what was expected.">
      {filtered && (
        <FilterBar>
          <FilterChips
            filters={{ ...where, target: run ? describeLabels(run.labels) || 'no labels' : target }}
            onRemove={(name) => void setFilters({ [name]: null })}
          />
        </FilterBar>
      )}
      {scans.query.data?.total !== 0 && (
        <Panel title="Scans">
          <Paged list={scans} empty={null}>
            {({ items }) => <ScanTable scans={items} onRetire={setToRetire} />}
          </Paged>
        </Panel>
      )}
      <Panel title="Findings" aside={views}>
        <Paged list={findings} empty={noFindings()}>
          {({ items }) => <DriftTable findings={items} />}
        </Paged>
      </Panel>
      {toRetire && <RetireDialog {...toRetire} onClose={() => setToRetire(null)} />}
    </Page>
  );
}

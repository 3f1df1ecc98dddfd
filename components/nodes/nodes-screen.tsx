'use client';

import { Archive } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { useState } from 'react';
import { LABEL_PREFIX, useLabelFilters } from '@/components/api/labels';
import { useNodes } from '@/components/api/nodes';
import { formatPeriod } from '@/components/regions/periods';
import { PLACE_PARAMS, PlaceFilters } from '@/components/regions/place-filters';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { changeUrl, clearFromUrl } from '@/components/ui/change-url';
import { CsvButton } from '@/components/ui/download-button';
import { NoMatch } from '@/components/ui/empty-state';
import { FilterBar, FilterChips, FilterSelect } from '@/components/ui/filters';
import { SearchBox } from '@/components/ui/search-box';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { formatTotal, Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Segmented } from '@/components/ui/segmented';
import { useDebounced } from '@/components/ui/use-debounced';
import { AddNodesLink } from './links';
import { NoNodes } from './no-nodes';
import { BOOT_STATES, bootStates, VERDICT_LOOKS } from './node-state';
import { NodesTable } from './nodes-table';
import { RetireByLabelDialog } from './retire-dialogs';

const PARAMS = {
  q: parseAsString,
  ...PLACE_PARAMS,
  verdict: parseAsString,
  boot: parseAsString,
  passing: parseAsString,
  failing: parseAsString,
  cause: parseAsString,
  facet: parseAsString,
  retired: parseAsString,
  step: parseAsString,
  at: parseAsString,
  wasWrong: parseAsString,
};

const LIFETIMES = [
  { value: 'false', label: 'Active' },
  { value: 'true', label: 'Retired' },
  { value: 'any', label: 'All' },
];

const labelIn = (looks: Record<string, { label: string }>) => (value: string) => looks[value]?.label ?? value;

const describeVerdicts = (list: string) => list.split(',').map(labelIn(VERDICT_LOOKS)).join(' or ');

function describePeriod(at: string, step: string | null, wasWrong: string | null) {
  const were = wasWrong === 'true' ? 'wrong' : wasWrong === 'false' ? 'correct' : 'judged';
  const time = new Date(at);
  const period = Number.isNaN(time.getTime()) ? at : formatPeriod(time, step === 'hour' ? 'hour' : 'day');
  return `Nodes that were ${were} ${step === 'hour' ? `in the hour of ${period}` : `on ${period} (UTC)`}.`;
}

/** The page's URL takes the filters of `GET /nodes`. */
export function NodesScreen() {
  const [filters, setFilters] = useQueryStates(PARAMS);
  const labels = useLabelFilters();
  const { q, scope, platform, region, verdict, boot, passing, failing, cause, facet, retired, step, at, wasWrong } =
    filters;
  const list = useNodes({ ...filters, ...labels, q: useDebounced(q) });
  const page = list.query.data;
  const filtered = Object.values({ ...filters, ...labels }).some(Boolean);
  const usualLifetime = at ? 'any' : 'false';
  const [retiring, setRetiring] = useState(false);
  const mayRetire = useMay('triage');

  const actions = (
    <>
      {mayRetire && (
        <Button icon={Archive} onClick={() => setRetiring(true)}>
          Retire by label
        </Button>
      )}
      <CsvButton path="/nodes" params={{ ...filters, ...labels }} />
      <AddNodesLink />
    </>
  );
  const leavePeriod = (
    <Button small onClick={() => void setFilters({ step: null, at: null, wasWrong: null })}>
      Show today’s fleet
    </Button>
  );
  return (
    <Page title="Nodes" lead="Every node that has reported, or that a cloud has listed." actions={actions}>
      <FilterBar>
        <SearchBox
          className="grow basis-full sm:basis-56"
          aria-label="Search nodes"
          placeholder="Name, id, address or MAC"
          value={q}
          onSearch={setFilters}
        />
        <PlaceFilters value={filters} onChange={(changes) => void setFilters(changes)} />
        <FilterSelect
          name="Verdict"
          value={verdict}
          options={Object.keys(VERDICT_LOOKS)}
          labelOf={describeVerdicts}
          onChange={(chosen) => void setFilters({ verdict: chosen })}
        />
        <FilterSelect
          name="Boot"
          value={boot}
          options={bootStates}
          labelOf={labelIn(BOOT_STATES)}
          onChange={(chosen) => void setFilters({ boot: chosen })}
        />
        <Segmented
          label="Retirement"
          value={retired ?? usualLifetime}
          options={LIFETIMES}
          onChange={(chosen) => void setFilters({ retired: chosen === usualLifetime ? null : chosen })}
        />
        <FilterChips
          filters={{ passing, failing, cause, facet, ...labels }}
          onRemove={(name) =>
            changeUrl({ [name]: null, ...(['passing', 'failing'].includes(name) && { cause: null, facet: null }) })
          }
        />
      </FilterBar>
      {at && (
        <Notice tone={page?.periodIsTooOld ? 'warning' : 'accent'} action={leavePeriod}>
          <span className="font-medium">{describePeriod(at, step, wasWrong)}</span>{' '}
          {page?.periodIsTooOld
            ? 'Nodes remember 7 days by hour and 90 by day. This period is older, so some or all of them are missing.'
            : 'Each row shows the node as it is now: it may have been fixed, moved or retired since.'}
        </Notice>
      )}
      <Panel title={page && `${formatTotal(page)} ${page.total === 1 ? 'node' : 'nodes'}`}>
        <Paged
          list={list}
          empty={
            filtered ? <NoMatch things="nodes" onClear={() => clearFromUrl({ ...filters, ...labels })} /> : <NoNodes />
          }
        >
          {({ items }) => <NodesTable nodes={items} />}
        </Paged>
      </Panel>
      {retiring && (
        <RetireByLabelDialog
          labels={Object.entries({ scope, platform, region, ...labels }).flatMap(([name, value]) =>
            value ? [{ name: name.replace(LABEL_PREFIX, ''), value }] : [],
          )}
          onClose={() => setRetiring(false)}
        />
      )}
    </Page>
  );
}

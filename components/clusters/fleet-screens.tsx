'use client';

import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useClusterFields, useClusters, useClusterSummary } from '@/components/api/clusters';
import { PLACE_PARAMS } from '@/components/regions/place-filters';
import { NothingOpen } from '@/components/shell/first-report/nothing-open';
import { CsvButton } from '@/components/ui/download-button';
import { NoMatch } from '@/components/ui/empty-state';
import { FilterBar, FilterChips, FilterSelect } from '@/components/ui/filters';
import { SearchBox } from '@/components/ui/search-box';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { platformName } from '@/components/ui/place';
import { useDebounced } from '@/components/ui/use-debounced';
import type { ClusterState } from '@/lib/contract/clusters';
import { describeSkip } from '@/lib/contract/report/controller';
import { ClusterTable } from './cluster-table';
import { ClusterTotals } from './cluster-totals';
import { ClustersPage } from './clusters-page';
import { FieldTable } from './field-table';
import { STATE_LOOKS } from './looks';

const PARAMS = {
  q: parseAsString,
  state: parseAsString,
  ...PLACE_PARAMS,
  version: parseAsString,
  skipped: parseAsString,
  subject: parseAsString,
  resource: parseAsString,
  field: parseAsString,
  value: parseAsString,
  target: parseAsString,
};

const describeStates = (list: string) =>
  list
    .split(',')
    .map((state) => STATE_LOOKS[state as ClusterState]?.label ?? state)
    .join(' or ');

const SELECTS = [
  { param: 'scope', name: 'Scope' },
  { param: 'platform', name: 'Platform', labelOf: platformName },
  { param: 'region', name: 'Region' },
  { param: 'version', name: 'Version' },
  { param: 'skipped', name: 'Reason to skip', labelOf: describeSkip },
] as const;

/** The page's URL takes the filters of `GET /clusters`. */
function useFilters() {
  const [filters, setFilters] = useQueryStates(PARAMS);
  const emptyOf = (things: string) =>
    Object.values(filters).some(Boolean) ? (
      <NoMatch things={things} onClear={() => void setFilters(null)} />
    ) : (
      <NothingOpen kind="controller" title={`No ${things} are reported`} />
    );
  return { filters, setFilters, emptyOf, params: { ...filters, q: useDebounced(filters.q) } };
}

interface FleetPageProps extends ReturnType<typeof useFilters> {
  counting: 'clusters' | 'fields';
  lead: string;
  children: ReactNode;
}

function FleetPage({ filters, setFilters, params, counting, lead, children }: FleetPageProps) {
  const { q, state, subject, resource, field, value, target } = filters;
  const summary = useClusterSummary({ ...params, state: null }).data;
  const csv = <CsvButton path={counting === 'clusters' ? '/clusters' : '/clusters/fields'} params={filters} />;
  return (
    <ClustersPage lead={lead} filters={filters} actions={csv}>
      {summary?.choices.scope[0] && <ClusterTotals summary={summary} counting={counting} filters={filters} />}
      <FilterBar>
        <SearchBox
          className="grow basis-full sm:basis-48"
          aria-label="Search clusters"
          placeholder="Cluster, machine set or image"
          value={q}
          onSearch={setFilters}
        />
        <FilterSelect
          name="State"
          value={state}
          options={Object.keys(STATE_LOOKS)}
          labelOf={describeStates}
          onChange={(chosen) => void setFilters({ state: chosen })}
        />
        {SELECTS.map(({ param, ...select }) => {
          const options = summary?.choices[param] ?? [];
          const isUseful = filters[param] || options.length > (param === 'skipped' ? 0 : 1);
          const onChange = (chosen: string | null) => void setFilters({ [param]: chosen });
          return isUseful && <FilterSelect key={param} {...select} value={filters[param]} {...{ options, onChange }} />;
        })}
        <FilterChips
          filters={{ cluster: subject, resource, field, value, target }}
          onRemove={(name) => void setFilters({ [name === 'cluster' ? 'subject' : name]: null })}
        />
      </FilterBar>
      <Panel>{children}</Panel>
    </ClustersPage>
  );
}

export function ClustersScreen() {
  const view = useFilters();
  const list = useClusters(view.params);
  return (
    <FleetPage {...view} counting="clusters" lead="Every cluster that has reported, and how its boot images stand.">
      <Paged list={list} empty={view.emptyOf('clusters')}>
        {({ items }) => <ClusterTable clusters={items} />}
      </Paged>
    </FleetPage>
  );
}

export function MachineSetsScreen() {
  const view = useFilters();
  const list = useClusterFields(view.params);
  const lead = 'Every boot image with its target, and any other field that has a target or is in a fight.';
  return (
    <FleetPage {...view} counting="fields" lead={lead}>
      <Paged list={list} empty={view.emptyOf('machine sets')}>
        {({ items }) => <FieldTable fields={items} />}
      </Paged>
    </FleetPage>
  );
}

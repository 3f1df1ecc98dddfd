'use client';

import { useSearchParams } from 'next/navigation';
import { useFindings } from '@/components/api/issues';
import { NothingOpen } from '@/components/shell/first-report/nothing-open';
import { changeUrl, clearFromUrl } from '@/components/ui/change-url';
import { CsvButton } from '@/components/ui/download-button';
import { NoMatch } from '@/components/ui/empty-state';
import { FilterBar, FilterChips } from '@/components/ui/filters';
import { Page } from '@/components/ui/page';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Segmented } from '@/components/ui/segmented';
import { FindingsTable } from './findings-table';

const FILTER = /^(check|cause|facet|area|subject|issue|entry|state|severity|scope|platform|region|label\..+)$/;

const STATES = [
  { value: 'open', label: 'Open' },
  { value: 'resolved', label: 'Resolved' },
  { value: 'all', label: 'All' },
];

/** The findings that a count links to. The URL takes the filters of `GET /findings`, with any label name. */
export function FindingsScreen() {
  const filters = Object.fromEntries([...useSearchParams()].filter(([name]) => FILTER.test(name)));
  const { state = 'all', ...chips } = filters;
  const list = useFindings(filters);
  const filtered = Object.keys(filters).length > 0;
  return (
    <Page
      title="Findings"
      lead="One row for each failing check on each subject, newest first."
      actions={<CsvButton path="/findings" params={filters} />}
    >
      <FilterBar>
        <Segmented
          label="State"
          value={state}
          options={STATES}
          onChange={(value) => changeUrl({ state: value === 'all' ? null : value })}
        />
        <FilterChips filters={chips} onRemove={(name) => changeUrl({ [name]: null })} />
      </FilterBar>
      <Panel>
        <Paged
          list={list}
          empty={
            filtered ? (
              <NoMatch things="findings" onClear={() => clearFromUrl(filters)} />
            ) : (
              <NothingOpen title="No findings" />
            )
          }
        >
          {({ items }) => <FindingsTable label="Findings" findings={items} />}
        </Paged>
      </Panel>
    </Page>
  );
}

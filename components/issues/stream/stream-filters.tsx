import { ListFilter } from 'lucide-react';
import { useState } from 'react';
import { PlaceFilters } from '@/components/regions/place-filters';
import { Button } from '@/components/ui/button';
import { changeUrl } from '@/components/ui/change-url';
import { Select } from '@/components/ui/field';
import { FilterBar, FilterChips, FilterSelect } from '@/components/ui/filters';
import { Kbd } from '@/components/ui/kbd';
import { SearchBox } from '@/components/ui/search-box';
import { severities } from '@/components/ui/status';
import { capitalise } from '@/lib/base/text/wording';
import type { Area } from '@/lib/contract/findings';
import type { IssueSort } from '@/lib/contract/issues';
import { LabelFilter } from './label-filter';
import type { StreamUrl } from './stream-url';

const AREAS: Area[] = ['metadata', 'boot', 'controller', 'drift', 'source'];

const SORTS: Record<IssueSort, string> = {
  priority: 'Worst first',
  affected: 'Most affected first',
  newest: 'Newest first',
  oldest: 'Oldest first',
};

const ASSIGNEES = new Map([
  ['me', 'Assigned to me'],
  ['none', 'Unassigned'],
]);

export function StreamFilters({ url: { filters, setFilters, labels, isFiltered, sort, setSort } }: { url: StreamUrl }) {
  const { q, check, cause, facet, subject } = filters;
  // On a phone the filters fold away, since they would fill the screen. They stay open while any is in force.
  const [isUnfolded, setUnfolded] = useState(false);
  const isShown = isUnfolded || isFiltered;
  const bind = (name: 'severity' | 'area' | 'assignee') => ({
    name: capitalise(name),
    value: filters[name],
    onChange: (chosen: string | null) => void setFilters({ [name]: chosen }),
  });
  return (
    <div className="flex flex-col gap-2">
      <div className="flex gap-2 max-sm:flex-wrap">
        <SearchBox
          className="min-w-0 grow max-sm:basis-full"
          aria-label="Search issues"
          aria-keyshortcuts="/"
          placeholder="Search by title, unit, place, node or address"
          value={q}
          onSearch={setFilters}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
            // Leave the field, so that the list's shortcuts work again, and keep the search.
            event.preventDefault();
            event.currentTarget.blur();
          }}
        >
          <span className="pointer-events-none absolute top-1.75 right-2 flex text-muted">
            {!q && <Kbd hint>/</Kbd>}
          </span>
        </SearchBox>
        <Select
          aria-label="Sort"
          value={sort}
          onChange={({ target }) => void setSort(target.value)}
          className="shrink-0 max-sm:grow"
        >
          {Object.entries(SORTS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
        <Button
          icon={ListFilter}
          aria-label="Filters"
          aria-expanded={isShown}
          disabled={isFiltered}
          className="sm:hidden"
          onClick={() => setUnfolded(!isUnfolded)}
        />
      </div>
      <div className={isShown ? undefined : 'max-sm:hidden'}>
        <FilterBar>
          <FilterSelect {...bind('severity')} options={severities} labelOf={capitalise} />
          <FilterSelect {...bind('area')} options={AREAS} labelOf={capitalise} />
          <PlaceFilters value={filters} onChange={setFilters} />
          <FilterSelect
            {...bind('assignee')}
            options={[...ASSIGNEES.keys()]}
            labelOf={(name) => ASSIGNEES.get(name) ?? name}
          />
          <LabelFilter />
          <FilterChips
            filters={{ check, cause, facet, subject, ...labels }}
            onRemove={(name) => changeUrl({ [name]: null })}
          />
        </FilterBar>
      </div>
    </div>
  );
}

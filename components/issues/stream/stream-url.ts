import { parseAsString, useQueryState, useQueryStates } from 'nuqs';
import { useLabelFilters } from '@/components/api/labels';
import { PLACE_PARAMS } from '@/components/regions/place-filters';
import { clearFromUrl } from '@/components/ui/change-url';

const FILTERS = {
  q: parseAsString,
  severity: parseAsString,
  area: parseAsString,
  assignee: parseAsString,
  check: parseAsString,
  cause: parseAsString,
  facet: parseAsString,
  subject: parseAsString,
  ...PLACE_PARAMS,
};

/** The stream's status, sort and filters. They live in the URL, under the names that the API uses. */
export function useStreamUrl() {
  const [status, setStatus] = useQueryState('status', { defaultValue: 'open' });
  const [sort, setSort] = useQueryState('sort', { defaultValue: 'priority' });
  const [filters, setFilters] = useQueryStates(FILTERS);
  const labels = useLabelFilters();
  const all = { ...filters, ...labels };
  return {
    status,
    setStatus,
    sort,
    setSort,
    filters,
    setFilters,
    labels,
    isFiltered: Object.values(all).some(Boolean),
    clear: () => clearFromUrl(all),
  };
}

export type StreamUrl = ReturnType<typeof useStreamUrl>;

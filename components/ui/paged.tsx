import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PagedQuery } from '@/components/api/paging';
import { formatCount } from '@/lib/base/text/wording';
import type { Page } from '@/lib/contract/page';
import { Button } from './button';
import { Loaded } from './loaded';
import { StableList, type StableListOptions } from './stable-list';

export const formatTotal = ({ total, totalIsLowerBound }: Page<unknown>) =>
  `${formatCount(total)}${totalIsLowerBound ? '+' : ''}`;

const rangeOf = (page: Page<unknown>, offset: number) =>
  page.items.length === 0
    ? 'Nothing is left on this page'
    : `${formatCount(offset + 1)}–${formatCount(offset + page.items.length)} of ${formatTotal(page)}`;

interface PagedProps<Data extends Page<unknown>> extends StableListOptions<Data['items'][number]> {
  list: PagedQuery<Data>;
  empty: ReactNode;
  children: (page: Data) => ReactNode;
}

/** One page of a list, with its loading, error and empty states and the way to the other pages. */
export function Paged<Data extends Page<unknown>>({ list, empty, children, ...options }: PagedProps<Data>) {
  const { query, view, offset, previous, next } = list;
  const page = query.data;
  // A link's page may be one that cannot be loaded, and the way back is then needed most.
  const hasPager = page ? previous || page.nextCursor : previous && query.isError;
  return (
    <div aria-busy={query.isPlaceholderData}>
      <Loaded query={query}>
        {(page) => (
          <StableList items={page.items} view={view} {...options}>
            {(items) => (items.length === 0 && !previous && !page.nextCursor ? empty : children({ ...page, items }))}
          </StableList>
        )}
      </Loaded>
      {hasPager && (
        <div className="flex items-center gap-2 border-t px-4 py-2">
          <span className="grow text-xs text-muted tabular-nums">{page && rangeOf(page, offset)}</span>
          <Button small icon={ChevronLeft} disabled={!previous} onClick={previous}>
            Previous
          </Button>
          <Button small disabled={!page?.nextCursor} onClick={next}>
            Next <ChevronRight size={14} />
          </Button>
        </div>
      )}
    </div>
  );
}

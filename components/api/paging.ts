import { useSearchParams } from 'next/navigation';
import { useEffect, useRef } from 'react';
import { toast } from 'sonner';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { changeUrl } from '@/components/ui/change-url';
import { href, type Params } from '@/components/ui/href';
import { DEFAULT_PAGE_SIZE, type Page } from '@/lib/contract/page';
import { get } from './http';
import { pageParamOf, positionAt, readPosition, writePosition, type Position } from './page-position';

export interface PagedQuery<Data> {
  query: UseQueryResult<Data>;
  /**
   * Identifies what is shown. It changes with the filters and the page, and again when their rows arrive, but not at a
   * poll.
   */
  view: string;
  /** How many items are on the pages before this one. */
  offset: number;
  previous?: () => void;
  next: () => void;
}

/** Takes a list's page out of the URL once other filters have replaced that list. */
function useTidyUrl(name: string, page: string | null, search: string) {
  const paged = useRef<{ name: string; page: string; search: string }>(undefined);
  useEffect(() => {
    const last = paged.current;
    if (page !== null) {
      if (last?.name !== name || last.page !== page) paged.current = { name, page, search };
      // A filter changes before the URL does, and the entry that Back returns to must keep its page.
    } else if (last && last.name !== name && last.search !== search) {
      paged.current = undefined;
      changeUrl({ [last.name]: null }, 'replace');
    }
  }, [name, page, search]);
}

/** Fetches and polls one page of a list at a time. The URL says which. A change of `params` shows the first. */
export function usePagedQuery<Data extends Page<unknown>, Shown extends Page<unknown> = Data>(
  path: string,
  params: Params = {},
  pollMs?: number,
  select?: (page: Data) => Shown,
): PagedQuery<Shown> {
  const search = useSearchParams();
  const name = pageParamOf(path, params, search);
  useTidyUrl(name, search.get(name), search.toString());

  const { cursor, offset } = readPosition(search.get(name));
  const query = useQuery({
    queryKey: [path, { ...params, cursor }],
    queryFn: () => get<Data>(path, { ...params, cursor }),
    placeholderData: keepPreviousData,
    // Always refetch a page when it is shown again, so that `view` can tell cached rows from fresh ones.
    staleTime: 0,
    select,
    ...(pollMs && { refetchInterval: pollMs }),
  });

  const turnTo = (position: Position) => changeUrl({ [name]: writePosition(position) });
  function next() {
    if (query.isPlaceholderData || !query.data?.nextCursor) return;
    turnTo({ cursor: query.data.nextCursor, offset: offset + query.data.items.length });
  }
  function previous() {
    const from = location.href;
    positionAt(offset - Number(params.limit ?? DEFAULT_PAGE_SIZE), (page) => get(path, { ...params, ...page })).then(
      (position) => location.href === from && turnTo(position),
      (error: Error) => toast.error(`The previous page could not be loaded. ${error.message}`),
    );
  }
  const view = JSON.stringify([href(path, params), cursor, query.isFetchedAfterMount]);
  return { query, view, offset, next, previous: cursor ? previous : undefined };
}

/** The first page of a list, whichever page of it the URL shows. */
export const useFirstPage = <Item>(path: string, params: Params) =>
  useQuery({ queryKey: [path, params], queryFn: () => get<Page<Item>>(path, params) });

// Which page of a list is shown, as the URL holds it: `page.1x7k2=50.CURSOR`.
import { href, type Params } from '@/components/ui/href';
import { MAX_PAGE_SIZE, type Page, type PageQuery } from '@/lib/contract/page';
import { digestOf } from './digest';

export interface Position {
  /** How many items come before the page. */
  offset: number;
  cursor?: string;
}

/**
 * The parameter is named after the list and its filters. So a screen may have any number of lists, and no cursor is
 * used with other filters than its own.
 */
export function pageParamOf(path: string, params: Params, search: Pick<URLSearchParams, 'get'>) {
  // A period that ends now moves with the clock, so it counts as the URL gives it.
  const period = params.from && { from: search.get('from'), to: search.get('to'), range: search.get('range') };
  const filters = Object.entries({ ...params, ...period }).sort(([one], [other]) => (one < other ? -1 : 1));
  return `page.${digestOf(href(path, Object.fromEntries(filters))).slice(-6)}`;
}

export function readPosition(text: string | null): Position {
  const [, offset = 0, cursor] = /^(\d{1,9})\.(.+)$/.exec(text ?? '') ?? [];
  return { offset: Number(offset), cursor };
}

export const writePosition = ({ offset, cursor }: Position) => (cursor ? `${offset}.${cursor}` : null);

/** Cursors only lead forward, so the way back starts at the top. It stops early if the list has become shorter. */
export async function positionAt(offset: number, fetchPage: (page: PageQuery) => Promise<Page<unknown>>) {
  let position: Position = { offset: 0 };
  while (position.offset < offset) {
    const limit = Math.min(offset - position.offset, MAX_PAGE_SIZE);
    const { nextCursor } = await fetchPage({ limit, cursor: position.cursor });
    if (!nextCursor) break;
    position = { offset: position.offset + limit, cursor: nextCursor };
  }
  return position;
}

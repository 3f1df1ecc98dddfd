import { z } from 'zod';
import { exactText } from './report/fields';

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 500;
export const EXACT_TOTAL_LIMIT = 10_000;

export const timestamp = z.iso.datetime();

export const pageQuery = {
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).default(DEFAULT_PAGE_SIZE),
  cursor: z.string().max(4096).optional().meta({ description: 'The `nextCursor` of the page before.' }),
};

export const textFilter = exactText(600).optional();

export const placeQuery = { scope: textFilter, platform: textFilter, region: textFilter };

/** A filter that takes one of `values`, or several with commas between them. */
export const anyOf = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(z.enum(values)))
    .optional()
    .meta({ description: `One or more of ${values.join(', ')}, with commas between them.` });

export interface Page<Item> {
  items: Item[];
  total: number;
  totalIsLowerBound?: boolean;
  nextCursor: string | null;
}

export interface PageQuery {
  limit: number;
  cursor?: string;
}

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({
    items: z.array(item),
    total: z.int(),
    totalIsLowerBound: z.boolean().optional(),
    nextCursor: z.string().nullable(),
  });

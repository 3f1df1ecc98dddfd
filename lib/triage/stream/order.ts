import { z } from 'zod';
import type { IssueSort } from '@/lib/contract/issues';
import type { Issue as IssueRow, Prisma } from '@/lib/db/generated/client';
import { readCursor } from '@/lib/db/paging';

/** How each column's value is read back from a cursor. */
const VALUES = {
  rank: z.int().min(0).max(100),
  openFindings: z.int32(),
  openedAt: z.iso.datetime().transform((text) => new Date(text)),
  id: z.int32(),
};

type Step = [column: keyof typeof VALUES, direction: 'asc' | 'desc'];

const ORDERS: Record<IssueSort, Step[]> = {
  priority: [
    ['rank', 'asc'],
    ['openFindings', 'desc'],
  ],
  affected: [['openFindings', 'desc']],
  newest: [['openedAt', 'desc']],
  oldest: [['openedAt', 'asc']],
};

/** The rows that equal `key` in their first columns, and come after it in the next. */
const beyondKey = (steps: Step[], key: unknown[]): Prisma.IssueWhereInput => ({
  OR: steps.map(([column, direction], index) => ({
    ...Object.fromEntries(steps.slice(0, index).map(([same], place) => [same, key[place]])),
    [column]: { [direction === 'asc' ? 'gt' : 'lt']: key[index] },
  })),
});

/** Ties go to the higher id. A cursor includes its sort order, since it means nothing in another. */
export function issueOrder(sort: IssueSort, cursor: string | undefined) {
  const steps: Step[] = [...ORDERS[sort], ['id', 'desc']];
  const after = readCursor(cursor, z.tuple([z.literal(sort), ...steps.map(([column]) => VALUES[column])]));
  const orderBy: Prisma.IssueOrderByWithRelationInput[] = steps.map(([column, direction]) => ({ [column]: direction }));
  return {
    orderBy,
    beyond: after && beyondKey(steps, after.slice(1)),
    keyOf: (row: IssueRow) => [sort, ...steps.map(([column]) => row[column])],
  };
}

// Which issues a destination has heard of, so that it is never told of the end of one that it does not know.
// It counts as having heard from before the request, which may arrive though the server crashes or sees it fail.
import { bigintArray, rowsOf, sql } from '@/lib/db/sql';
import type { LeasedWork } from './lease';

/** The ids of the issues that a request calls open, and of those that it ends. */
export interface Told {
  open: number[];
  ended: number[];
}

/** Returns the issues for which that is a change. */
export async function setHeard({ tx, destination }: LeasedWork, issueIds: number[], heard: boolean) {
  if (issueIds.length === 0) return [];
  const changed = await rowsOf<{ id: number }>(
    tx,
    sql`
      UPDATE notification_threads SET heard = ${heard}
      WHERE destination_id = ${destination.id} AND issue_id = ANY(${bigintArray(issueIds)}) AND heard <> ${heard}
      RETURNING issue_id AS id`,
  );
  return changed.map(({ id }) => id);
}

import type { Tx } from '@/lib/db/client';
import { rowsOf, sql } from '@/lib/db/sql';

/**
 * `waiting` is every message still to be sent. `failing` is those whose last attempt failed, with the ones given up
 * on. Tests, and destinations that an admin has paused, count in neither.
 */
export async function countDeliveries(db: Tx): Promise<{ waiting: number; failing: number }> {
  const [counts] = await rowsOf<{ waiting: number; failing: number }>(
    db,
    sql`
      SELECT count(next_attempt_at) AS waiting, count(*) FILTER (WHERE state IN ('failing', 'failed')) AS failing
      FROM notification_deliveries JOIN notification_destinations d ON d.id = destination_id
      WHERE (gone OR NOT paused) AND event <> 'test'`,
  );
  return counts ?? { waiting: 0, failing: 0 };
}

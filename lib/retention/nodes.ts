// All of retention's SQL on `subjects`.
import { lockAllFindings } from '@/lib/db/locks';
import { instant, sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { retire } from '@/lib/ingest/lifetime';
import { loadWorkset } from '@/lib/ingest/load';
import { saveWorkset } from '@/lib/ingest/save';
import { inBatches, type Pass, type Rows } from './batches';

const subjects = { table: sql`subjects`, walk: sql`id` };

/** An inventory that lists a node speaks for it, and a node's own `ttlSeconds` stands, however long. */
const silentSince = (cutoff: number): Rows => ({
  ...subjects,
  where: sql`t.region_id IS NOT NULL AND coalesce(t.last_arrival, '-infinity') < ${instant(cutoff)}
    AND coalesce((t.tracking #>> '{listing,at}')::bigint, 0) < ${cutoff}::bigint AND t.tracking -> 'ttlSeconds' IS NULL`,
});

/** Their snapshots and scan checks go with them. */
export const retiredBefore = (cutoff: number): Rows => ({
  ...subjects,
  where: sql`t.retired_at < ${instant(cutoff)} AND NOT EXISTS (SELECT FROM findings WHERE subject_id = t.id OFFSET 0)`,
});

export const expireSilentNodes = (pass: Pass, cutoff: number) =>
  inBatches(pass, silentSince(cutoff), (batch) =>
    inTransaction(pass, async (context) => {
      await lockAllFindings(context.tx);
      // Repeats are stored without that lock, so the node's own must say that it is still silent.
      const work = await loadWorkset(context, sql`id = ANY(ARRAY(SELECT t.id ${batch} FOR NO KEY UPDATE SKIP LOCKED))`);
      work.beginStep(context.now);
      for (const node of work.subjects.values()) retire(work, node, 'expired', context.now);
      await saveWorkset(context.tx, work);
      return work.subjects.size;
    }),
  );

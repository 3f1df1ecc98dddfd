import type { Services } from '@/lib/db/services';
import { instant, sql, type Sql } from '@/lib/db/sql';
import { beforeUptime, HEARTBEAT_MS, loadDowntimes } from '@/lib/ingest/downtime';

/**
 * A condition on `regions`: it has nodes, and its metadata reports have stopped. One that never sent any is silent only
 * if nodes have been moved to it with their verdicts; otherwise it has no counts that could mislead.
 */
export async function silentRegion({ db, now, thresholds }: Services): Promise<Sql> {
  // In this order, so that a beat between the two cannot hide the gap from both.
  const lastBeat = (await db.heartbeat.findFirst())?.at.getTime() ?? now;
  const downtimes = await loadDowntimes(db);
  // When the database has only just come back, the next heartbeat has yet to put that on record.
  const isUnrecorded = lastBeat < now - 3 * HEARTBEAT_MS && downtimes.at(-1)?.from !== lastBeat;
  if (isUnrecorded) downtimes.push({ from: lastBeat, to: now });
  const since = Math.max(0, beforeUptime(downtimes, now, thresholds.regionSilentSeconds * 1000));
  return sql`(correct + wrong + unknown > 0 AND coalesce(last_report_at < ${instant(since)}, correct + wrong > 0))`;
}

/** The regions that have nodes. Silence mends nothing, so wrong nodes stay wrong; but correct ones become unknown. */
export const regionsAsOfNow = (isSilent: Sql) => sql`(
  SELECT id, scope, platform, region, last_report_at, ${isSilent} AS silent, wrong,
    CASE WHEN ${isSilent} THEN 0 ELSE correct END AS correct,
    CASE WHEN ${isSilent} THEN unknown + correct ELSE unknown END AS unknown
  FROM regions WHERE correct + wrong + unknown > 0) AS r`;

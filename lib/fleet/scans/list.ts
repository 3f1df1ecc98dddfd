import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import { OVERDUE_CHECK } from '@/lib/checks/overdue';
import { UNKNOWN_TARGET } from '@/lib/checks/scan/target';
import type { Page } from '@/lib/contract/page';
import { exactText } from '@/lib/contract/report/fields';
import { NO_TARGET, type Scan, type ScanChange, type ScansQuery } from '@/lib/contract/scans';
import { countRows, readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { allOf, instant, join, rowsOf, sql, toMillis, type Sql } from '@/lib/db/sql';
import { RUN_ID } from './runs';

type OptionalTimes = 'completedAt' | 'overdueSince';
type Row = Omit<Scan, 'observedAt' | OptionalTimes> &
  Record<OptionalTimes, number | null> & { observedAt: number; rank: number };

const SCANS = sql`scan_checks c JOIN subjects s ON s.id = c.subject_id`;

const CHANGED_AT = sql`c.observed_at + c.changes_after_ms * interval '1 millisecond'`;

/** Conditions on `findings f` and its `scan_checks c`. */
const CHANGES: Record<ScanChange, Sql> = {
  new: sql`f.resolution IS NULL AND f.opened_at >= ${CHANGED_AT}`,
  fixed: sql`f.resolution = 'fixed' AND f.resolved_at >= ${CHANGED_AT}`,
};

const SAME_CHECK = sql`f.subject_id = c.subject_id AND f.check_id = c.check_id`;

/** What was resolved before runs had targets has none. */
const SAME_TARGET = sql`(f.target = c.target OR (f.target = '' AND c.target = ${UNKNOWN_TARGET}))`;

/** A finding whose target is unknown may be any run's, so none of them is clean. */
const AWAITS_A_RUN = sql`f.target = ${UNKNOWN_TARGET} AND f.resolution IS NULL`;

/** A condition on `findings f`. */
export const changedByLatestScan = (change: ScanChange) =>
  sql`EXISTS (SELECT FROM scan_checks c WHERE ${SAME_CHECK} AND ${SAME_TARGET} AND ${CHANGES[change]})`;

/** A condition on `findings f`: those that the counts of a run on this target include. */
export const countedForTarget = (target: string) => sql`EXISTS (
  SELECT FROM scan_checks c WHERE ${SAME_CHECK} AND c.target = ${target === NO_TARGET ? '' : target}
    AND (${SAME_TARGET} OR ${AWAITS_A_RUN}))`;

const ORDER = sql`rank, key, scope, check_id, target`;
const cursorKey = z.tuple([z.int32(), exactText(600), exactText(600), exactText(600), exactText(64)]);

/** By subject, check and target. Overdue subjects come first, then those with a check that did not run or is old. */
export async function listScans(
  { db, now, thresholds }: Services,
  { subject, scope, check, limit, cursor }: ScansQuery,
): Promise<Page<Scan>> {
  const where = allOf(
    [
      subject !== undefined && sql`s.key = ${subject}`,
      scope !== undefined && sql`s.scope = ${scope}`,
      check !== undefined && sql`c.check_id = ${check}`,
    ].filter((condition) => !!condition),
  );
  const after = readCursor(cursor, cursorKey);
  const isOld = sql`c.every_seconds IS NULL AND c.observed_at < ${instant(now - thresholds.gateMaxAgeSeconds * 1000)}`;
  const ranked = sql`
    SELECT c.subject_id, c.check_id, c.target, c.labels, s.key, s.scope, c.status, c.message,
      c.tool, c.revision, c.observed_at, c.changes_after_ms, c.completed_at, overdue.opened_at AS overdue_since, ${isOld} AS is_old,
      CASE WHEN bool_or(overdue.opened_at IS NOT NULL) OVER (PARTITION BY c.subject_id) THEN 0
        WHEN bool_or(c.status IN ('failed', 'skipped') OR ${isOld}) OVER (PARTITION BY c.subject_id) THEN 1 ELSE 2 END AS rank
    FROM ${SCANS} LEFT JOIN LATERAL (
      SELECT min(opened_at) AS opened_at FROM findings f WHERE f.subject_id = c.subject_id AND f.resolution IS NULL
        AND f.check_id = ${OVERDUE_CHECK} AND f.key = 'scan' AND f.target IN ('', ${RUN_ID})
    ) overdue ON true
    WHERE ${where}`;
  const page = sql`
    SELECT * FROM (${ranked}) ranked
    WHERE ${after ? sql`(${ORDER}) > (${join(after)})` : sql`true`}
    ORDER BY ${ORDER} LIMIT ${limit + 1}`;
  const [rows, count] = await Promise.all([
    rowsOf<Row>(
      db,
      sql`
        SELECT c.key AS subject, c.scope, c.check_id AS "check", c.target, c.labels, c.status, c.message, c.tool,
          c.revision, c.is_old AS "isOld", c.rank, counts.*,
          ${toMillis(sql`c.observed_at`)} AS "observedAt", ${toMillis(sql`c.completed_at`)} AS "completedAt",
          ${toMillis(sql`c.overdue_since`)} AS "overdueSince"
        FROM (${page}) c, LATERAL (
          SELECT count(*) FILTER (WHERE f.resolution IS NULL) AS "openFindings",
            count(*) FILTER (WHERE cardinality(f.entry_ids) > 0) AS "allowlistedFindings",
            count(*) FILTER (WHERE ${CHANGES.new}) AS "newFindings",
            count(*) FILTER (WHERE ${CHANGES.fixed}) AS "fixedFindings"
          FROM findings f WHERE ${SAME_CHECK} AND (${SAME_TARGET} OR ${AWAITS_A_RUN})
        ) counts
        ORDER BY ${ORDER}`,
    ),
    countRows(db, sql`FROM ${SCANS} WHERE ${where}`),
  ]);
  return toPage({ rows, count, limit }, (row) => [row.rank, row.subject, row.scope, row.check, row.target], toScan);
}

function toScan(row: Row): Scan {
  const { subject, scope, check, target, labels, status, message, tool, revision, isOld } = row;
  const { openFindings, allowlistedFindings, newFindings, fixedFindings } = row;
  return {
    ...{ subject, scope, check, target, labels, status, message, tool, revision, isOld },
    ...{ openFindings, allowlistedFindings, newFindings, fixedFindings },
    observedAt: iso(row.observedAt),
    completedAt: isoOrNull(row.completedAt),
    overdueSince: isoOrNull(row.overdueSince),
  };
}

// The latest run of each scan check on each target, as it is loaded and saved.
import { runId } from '@/lib/checks/scan/target';
import type { Labels } from '@/lib/contract/report/labels';
import type { ScanStatus } from '@/lib/contract/report/scan';
import type { RawTx } from '@/lib/db/client';
import { bigintArray, fromMillis, rowsOf, sql, toMillis, writeRows } from '@/lib/db/sql';
import { byId } from '../load';
import { Tracked, type SubjectState } from '../subject';

export interface ScanCheckState {
  check: string;
  target: string;
  labels: Labels;
  status: ScanStatus;
  message: string | null;
  format: string | null;
  tool: string | null;
  revision: string | null;
  passed: string[];
  sample: string[] | null;
  everySeconds: number | null;
  observedAt: number;
  changesAfterMs: number;
  completedAt: number | null;
}

export async function loadScanChecks(tx: RawTx, scanned: Iterable<SubjectState>) {
  const subjects = byId(scanned);
  if (subjects.size === 0) return;
  // The keys that passed are needed only while a scan arrives in shards, when its run counts as skipped.
  const rows = await rowsOf<ScanCheckState & { subjectId: number }>(
    tx,
    sql`
      SELECT subject_id AS "subjectId", check_id AS "check", target, labels, status, message, format, tool, revision,
        CASE WHEN status = 'skipped' THEN passed ELSE '[]' END AS passed, sample, every_seconds AS "everySeconds",
        changes_after_ms AS "changesAfterMs",
        ${toMillis(sql`observed_at`)} AS "observedAt", ${toMillis(sql`completed_at`)} AS "completedAt"
      FROM scan_checks WHERE subject_id = ANY(${bigintArray(subjects.keys())})`,
  );
  for (const { subjectId, ...state } of rows) {
    const subject = subjects.get(subjectId);
    if (subject) (subject.scanChecks ??= new Tracked()).set(runId(state.check, state.target), state);
  }
}

/** `runId` of `scan_checks c`. */
export const RUN_ID = sql`c.target || ' ' || c.check_id`;

export async function saveScanChecks(tx: RawTx, subjects: SubjectState[]) {
  const changed = subjects.flatMap(({ id, scanChecks }) =>
    [...(scanChecks?.changed ?? [])].map(([run, state]) => ({ id, run, state })),
  );
  await writeRows(
    tx,
    changed.filter(({ state }) => !state),
    (rows) => sql`
      DELETE FROM scan_checks c USING ${rows} AS r(id bigint, run text) WHERE c.subject_id = r.id AND ${RUN_ID} = r.run`,
  );
  await writeRows(
    tx,
    changed.flatMap(({ id, state }) => (state ? { id, ...state } : [])),
    (rows) => sql`
      INSERT INTO scan_checks (subject_id, check_id, target, labels, status, message, format, tool, revision, passed,
        sample, every_seconds, changes_after_ms, observed_at, completed_at)
      SELECT id, "check", target, labels, status, message, format, tool, revision, passed, sample, "everySeconds",
        "changesAfterMs", ${fromMillis(sql`"observedAt"`)}, ${fromMillis(sql`"completedAt"`)}
      FROM ${rows} AS r(id bigint, "check" text, target text, labels jsonb, status scan_status, message text,
        format text, tool text, revision text, passed jsonb, sample jsonb, "everySeconds" float8,
        "changesAfterMs" int, "observedAt" bigint, "completedAt" bigint)
      ON CONFLICT (subject_id, check_id, target) DO UPDATE SET status = excluded.status, message = excluded.message,
        format = excluded.format, tool = excluded.tool, revision = excluded.revision, passed = excluded.passed,
        sample = excluded.sample, every_seconds = excluded.every_seconds, observed_at = excluded.observed_at,
        changes_after_ms = excluded.changes_after_ms, completed_at = excluded.completed_at`,
  );
  // A retired subject's findings are gone without a fix, so its old scans must not count as clean ones.
  const retired = subjects.filter(({ retiredAt, tracking }) => retiredAt !== null && tracking.newest?.scan);
  if (retired.length > 0) {
    await tx.$executeRaw`DELETE FROM scan_checks WHERE subject_id = ANY(${bigintArray(retired.map(({ id }) => id))})`;
  }
}

// The latest run of each scan check, as it is loaded and saved.
import type { RawTx } from '@/lib/db/client';
import { bigintArray, fromMillis, rowsOf, sql, toMillis, writeRows } from '@/lib/db/sql';
import type { ScanStatus } from '@/lib/report/scan';
import { byId } from './load';
import { Tracked, type SubjectState } from './state';

export interface ScanCheckState {
  status: ScanStatus;
  message: string | null;
  tool: string | null;
  revision: string | null;
  passed: string[];
  observedAt: number;
  completedAt: number | null;
}

export async function loadScanChecks(tx: RawTx, scanned: Iterable<SubjectState>) {
  const subjects = byId(scanned);
  if (subjects.size === 0) return;
  // The keys that passed are only ever replaced, so they are not read.
  const rows = await rowsOf<ScanCheckState & { subjectId: number; check: string }>(
    tx,
    sql`
      SELECT subject_id AS "subjectId", check_id AS "check", status, message, tool, revision, '[]'::json AS passed,
        ${toMillis(sql`observed_at`)} AS "observedAt", ${toMillis(sql`completed_at`)} AS "completedAt"
      FROM scan_checks WHERE subject_id = ANY(${bigintArray(subjects.keys())})`,
  );
  for (const { subjectId, check, ...state } of rows) {
    const subject = subjects.get(subjectId);
    if (subject) (subject.scanChecks ??= new Tracked()).set(check, state);
  }
}

export async function saveScanChecks(tx: RawTx, subjects: SubjectState[]) {
  await writeRows(
    tx,
    subjects.flatMap(({ id, scanChecks }) =>
      [...(scanChecks?.changed ?? [])].map(([check, state]) => ({ id, check, ...state })),
    ),
    (rows) => sql`
      INSERT INTO scan_checks (subject_id, check_id, status, message, tool, revision, passed, observed_at, completed_at)
      SELECT id, "check", status, message, tool, revision, passed, ${fromMillis(sql`"observedAt"`)},
        ${fromMillis(sql`"completedAt"`)}
      FROM ${rows} AS r(id bigint, "check" text, status scan_status, message text, tool text, revision text,
        passed jsonb, "observedAt" bigint, "completedAt" bigint)
      ON CONFLICT (subject_id, check_id) DO UPDATE SET status = excluded.status, message = excluded.message,
        tool = excluded.tool, revision = excluded.revision, passed = excluded.passed,
        observed_at = excluded.observed_at, completed_at = excluded.completed_at`,
  );
  // A retired subject's findings are gone without a fix, so its old scans must not count as clean ones.
  const retired = subjects.filter(({ retiredAt, tracking }) => retiredAt !== null && tracking.newest?.scan);
  if (retired.length > 0) {
    await tx.$executeRaw`DELETE FROM scan_checks WHERE subject_id = ANY(${bigintArray(retired.map(({ id }) => id))})`;
  }
}

// One transaction: lock and load the subjects, fold the reports into them, and save what changed.
import type { Pool } from 'pg';
import { mapInTurns } from '@/lib/base/turns';
import { controllerMemoryKeys, findingMemoryKey, HOT_LOOP } from '@/lib/checks/controller';
import type { Report } from '@/lib/contract/report';
import type { RawTx } from '@/lib/db/client';
import { rawTxOf } from '@/lib/db/driver';
import { LOCK_ALL_FINDINGS, LOCK_SOME_FINDINGS } from '@/lib/db/locks';
import type { RawWork, Services } from '@/lib/db/services';
import { sql, textArray, writeRows } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { loadStandings } from '@/lib/fleet/clusters/store';
import { Directory, foldName } from '@/lib/fleet/directory';
import { openFindingsOf } from '@/lib/fleet/findings';
import { loadFindings, loadMemories, lockSubjects, readSubjects, worksetOf } from '@/lib/fleet/load';
import { saveWorkset } from '@/lib/fleet/save';
import { noteArrivals } from '@/lib/fleet/save/arrivals';
import { loadScanChecks } from '@/lib/fleet/scans/runs';
import type { SubjectState } from '@/lib/fleet/subject';
import type { Workset } from '@/lib/fleet/workset';
import { loadBootsFor } from './boot';
import type { Arrived } from './delivery';
import { admit, foldReport } from './fold';
import { unknownNameOf } from './identify';

function memoryKeysOf(work: Workset, reports: Report[]) {
  const wanted = new Map<SubjectState, Set<string>>();
  for (const report of reports) {
    if (report.kind !== 'controller') continue;
    for (const cluster of work.subjects.withKey(report.subject)) {
      const keys =
        wanted.get(cluster) ?? new Set(openFindingsOf(cluster, HOT_LOOP).map(({ key }) => findingMemoryKey(key)));
      for (const key of controllerMemoryKeys(report)) keys.add(key);
      wanted.set(cluster, keys);
    }
  }
  return wanted;
}

export const withIds = (ids: string[]) => sql`key = ANY(${textArray(new Set(ids))})`;

export const nodesNamed = (names: string[]) =>
  sql`folded_name = ANY(${textArray(names.map(foldName))}) AND region_id IS NOT NULL`;

/** Locks every subject that the reports may mean, in whatever scope. Which they do mean is decided as they are folded. */
async function loadFor(context: RawWork, batch: Arrived[]): Promise<Workset> {
  const { tx } = context;
  const reports = batch.map(({ report }) => report);
  const known = await readSubjects(tx, withIds(reports.map(({ subject }) => subject)), { locks: true });
  // A slice is alone in its batch.
  await loadFindings(tx, known, batch[0]?.slice?.scan?.findings);

  const directory = new Directory(known);
  const names = reports.flatMap((report) => unknownNameOf(directory, report) ?? []);
  const ids = new Set(known.map(({ id }) => id));
  for (const subject of names.length > 0 ? await lockSubjects(tx, sql`${nodesNamed(names)} AND listed_by_name`) : [])
    if (!ids.has(subject.id)) directory.add(subject);

  const work = await worksetOf(context, directory);
  await loadBootsFor(tx, work, batch);
  const memoryKeys = memoryKeysOf(work, reports);
  await loadMemories(tx, memoryKeys);
  await loadStandings(tx, memoryKeys);
  await loadScanChecks(
    tx,
    reports.flatMap(({ kind, subject }) => (kind === 'scan' ? directory.withKey(subject) : [])),
  );
  return work;
}

async function saveArrivals(tx: RawTx, batch: Arrived[]) {
  const latest = new Map(batch.map(({ report, arrivedAt }) => [report.kind, arrivedAt]));
  await writeRows(
    tx,
    [...latest].map(([kind, at]) => ({ kind, at })),
    (rows) => noteArrivals(sql`SELECT * FROM ${rows} AS r(kind text, at bigint)`),
  );
}

/** What ingest needs from the process. */
export interface IngestServices extends Omit<Services, 'db'> {
  pool: Pool;
}

// The planner takes any batch for 100 rows, and would scan thousands of findings to change two.
const PREFER_INDEXES = 'SET LOCAL random_page_cost = 1';

/** A transaction of ingest. With `alone`, nothing else changes a subject meanwhile, but for the fast path's times. */
export function inIngest<Result>(
  { pool, thresholds, now }: IngestServices,
  work: (context: RawWork) => Promise<Result>,
  { alone = false } = {},
) {
  let attempts = 0;
  return inTransaction({ pool }, async ({ tx }) => {
    // One that lost a race, for a new subject most likely, runs again alone, where it cannot lose another.
    const lock = alone || attempts++ > 0 ? LOCK_ALL_FINDINGS : LOCK_SOME_FINDINGS;
    await tx.query(`${PREFER_INDEXES}; ${lock.text}`);
    return work({ tx: rawTxOf(tx), thresholds, now });
  });
}

/** Applies reports in the order given. Returns each one's outcome, or its refusal, which costs the others nothing. */
export async function applyReports(context: RawWork, batch: Arrived[]) {
  const work = await loadFor(context, batch);
  const outcomes = await mapInTurns(batch, (arrived) => foldReport(work, arrived));
  await saveWorkset(context.tx, work);
  await saveArrivals(
    context.tx,
    batch.filter((_, index) => 'status' in (outcomes[index] ?? {})),
  );
  return outcomes;
}

export const commitReports = (services: IngestServices, batch: Arrived[]) =>
  inIngest(services, (context) => applyReports(context, batch));

export const commitSlice = async (services: IngestServices, slice: Arrived) =>
  (await commitReports(services, [slice]))[0] as ReturnType<typeof foldReport>;

/** The subject that a report would be stored under, or why it would be refused. Stores nothing. */
export const preview = (services: IngestServices, arrived: Arrived) =>
  inIngest(services, async (context) => admit(await loadFor(context, [arrived]), arrived));

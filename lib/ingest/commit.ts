import { controllerMemoryKeys, findingMemoryKey, HOT_LOOP } from '@/lib/checks/controller';
import type { RawTx } from '@/lib/db/client';
import { lockAllFindings, lockSomeFindings } from '@/lib/db/locks';
import type { RawWork } from '@/lib/db/services';
import { sql, textArray, writeRows } from '@/lib/db/sql';
import { foldPermitted } from './binding/commit';
import { openFindingsOf, refileFindings } from './findings';
import type { Arrived } from './fold';
import { loadMemories, lockSubjects, newSubjects, worksetOf } from './load';
import { adoptListedNames, joinListedNames } from './names';
import { saveWorkset } from './save';
import { noteArrivals } from './save/arrivals';
import { loadScanChecks } from './scan-checks';
import type { SubjectState } from './state';
import type { Workset } from './workset';

function memoryKeysOf(work: Workset, batch: Arrived[]) {
  const wanted = new Map<SubjectState, Set<string>>();
  for (const { report } of batch) {
    if (report.kind !== 'controller') continue;
    const cluster = work.subject(report.subject);
    const keys =
      wanted.get(cluster) ?? new Set(openFindingsOf(cluster, HOT_LOOP).map(({ key }) => findingMemoryKey(key)));
    for (const key of controllerMemoryKeys(report)) keys.add(key);
    wanted.set(cluster, keys);
  }
  return wanted;
}

const named = (keys: Iterable<string>) => sql`key = ANY(${textArray(keys)})`;

async function loadFor(context: RawWork, batch: Arrived[]): Promise<Workset> {
  const reports = batch.map(({ report }) => report);
  const inventories = reports.filter((report) => report.kind === 'inventory');
  const keys = new Set([...reports, ...inventories.flatMap(({ nodes }) => nodes)].map(({ subject }) => subject));

  const complete = inventories.filter((report) => report.complete).map(({ subject }) => subject);
  const where = complete.length > 0 ? sql`${named(keys)} OR listed_by && ${textArray(complete)}` : named(keys);
  const known = await lockSubjects(context.tx, where);
  for (const { key } of known) keys.delete(key);

  const adopted = keys.size > 0 ? await adoptListedNames(context.tx, batch, keys) : [];
  const renamed = adopted.length > 0 ? await lockSubjects(context.tx, named(adopted)) : [];
  for (const { key } of renamed) keys.delete(key);
  // A list in this batch may have locked a subject under the name that it has just lost.
  const renamedIds = new Set(renamed.map(({ id }) => id));
  const subjects = [
    ...known.filter(({ id }) => !renamedIds.has(id)),
    ...renamed,
    ...(await newSubjects(context.tx, [...keys])),
  ];

  const work = await worksetOf(context, subjects, { withDowntimes: inventories.length > 0 });
  await loadMemories(context.tx, memoryKeysOf(work, batch));
  await loadScanChecks(
    context.tx,
    reports.filter(({ kind }) => kind === 'scan').map(({ subject }) => work.subject(subject)),
  );

  work.beginStep(context.now);
  for (const subject of renamed) refileFindings(work, subject);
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

/** Applies reports in the order given, inside the caller's transaction. Returns each one's outcome. */
export async function commitReports(context: RawWork, arrived: Arrived[], { alone = false } = {}) {
  // An inventory touches nodes that it finds by a query, which only holds while nothing else runs.
  await (alone || arrived.some(({ report }) => report.kind === 'inventory') ? lockAllFindings : lockSomeFindings)(
    context.tx,
  );
  const batch = await joinListedNames(context.tx, arrived);
  const work = await loadFor(context, batch);
  const outcomes = await foldPermitted(work, batch);
  await saveWorkset(context.tx, work);
  await saveArrivals(context.tx, batch);
  return outcomes;
}

// Stores a large scan in slices: first what it found, then what it no longer finds, and last that its checks have run.
import { chunksOf, mapInTurns } from '@/lib/base/turns';
import { CLOCK_CHECK } from '@/lib/checks/clock';
import { NODE_ISSUE_TITLES } from '@/lib/checks/node-titles';
import { OVERDUE_CHECK } from '@/lib/checks/overdue';
import { scanCheckId } from '@/lib/checks/scan';
import type { FieldError } from '@/lib/contract/problem';
import type { ScanFinding, ScanReport } from '@/lib/contract/report/scan';
import { jsonb, rowsOf, sql, textArray, toMillis, tuplesOf, type Sql } from '@/lib/db/sql';
import { allOpenFindingsOf } from '@/lib/fleet/findings';
import type { SubjectState } from '@/lib/fleet/subject';
import { commitSlice, inIngest, preview, withIds } from '../commit';
import type { Arrived, Folded } from '../delivery';
import { digestOf, type Slicer } from '../slicer';
import type { ScanSlice } from './fold';

const FINDINGS_PER_TURN = 5000;
const KEYS_READ_PER_SLICE = 10;

/** Every commit works out a subject's verdict and its deadlines, so each slice needs the findings of these. */
const ALWAYS_LOADED = [...Object.keys(NODE_ISSUE_TITLES), OVERDUE_CHECK, CLOCK_CHECK];

type Key = [check: string, key: string];

const idOf = ([check, key]: Key) => `${check}\0${key}`;

/** The scans that have many findings, or whose subjects have, since a commit loads all of those. */
export async function largeScansAmong({ read, size }: Slicer, request: Arrived[]): Promise<Set<Arrived>> {
  const scans = request.filter(({ report }) => report.kind === 'scan');
  if (scans.length === 0) return new Set();
  const hasMany = sql`EXISTS (SELECT FROM findings WHERE subject_id = s.id AND resolution IS NULL OFFSET ${size}::int)`;
  const from = sql`FROM subjects s WHERE ${withIds(scans.map(({ report }) => report.subject))} AND ${hasMany}`;
  const large = new Set((await read((db) => tuplesOf<[string]>(db, sql`key`, from))).flat());
  for (const { report } of scans)
    if (report.kind === 'scan' && (report.findings?.length ?? 0) > size) large.add(report.subject);
  return new Set(scans.filter(({ report }) => large.has(report.subject)));
}

const findingsWith = (keys: Key[]) => sql`LATERAL (
  SELECT * FROM findings WHERE subject_id = wanted AND check_id = ANY(${textArray(ALWAYS_LOADED)})
  UNION ALL SELECT f.* FROM jsonb_array_elements(${jsonb(keys)}) k, LATERAL (
    SELECT * FROM findings WHERE subject_id = wanted AND check_id = k ->> 0 AND key = k ->> 1 OFFSET 0) f)`;

type OpenFinding = NonNullable<ScanSlice['whole']['earlier']>[number];

/** Enough of a subject's open findings to tell how each ends, without those that every slice loads. */
async function openFindings(slicer: Slicer, subjectId: number): Promise<OpenFinding[]> {
  const all: OpenFinding[][] = [];
  const limit = slicer.size * KEYS_READ_PER_SLICE;
  for (
    let after: Pick<OpenFinding, 'check' | 'key' | 'target'> | undefined = { check: '', key: '', target: '' };
    after;
  ) {
    const select: Sql = sql`
      SELECT check_id AS "check", key, target, ${toMillis(sql`opened_at`)} AS "openedAt", ${toMillis(sql`last_seen`)} AS "lastSeen",
        json_strip_nulls(json_build_object('rule', own_labels -> 'rule', 'file', own_labels -> 'file')) AS "ownLabels"
      FROM findings WHERE subject_id = ${subjectId}::bigint AND resolution IS NULL
        AND (check_id, key, target) > (${after.check}, ${after.key}, ${after.target})
      ORDER BY check_id, key, target LIMIT ${limit}`;
    const rows: OpenFinding[] = await slicer.run((services) =>
      inIngest(services, ({ tx }) => rowsOf<OpenFinding>(tx, select)),
    );
    all.push(rows.filter(({ check }) => !ALWAYS_LOADED.includes(check)));
    after = rows[limit - 1];
  }
  return all.flat();
}

async function countOpen({ read }: Slicer, subjectId: number) {
  const from = sql`FROM findings WHERE subject_id = ${subjectId}::bigint AND resolution IS NULL
    AND check_id <> ALL(${textArray(ALWAYS_LOADED)})`;
  return (await read((db) => tuplesOf<[number]>(db, sql`count(*)`, from)))[0]?.[0];
}

const countLoaded = (subject?: SubjectState) =>
  (subject ? allOpenFindingsOf(subject) : []).filter(({ check }) => !ALWAYS_LOADED.includes(check)).length;

const keysOf = (findings: OpenFinding[]) => [
  ...new Map(findings.map(({ check, key }): [string, Key] => [idOf([check, key]), [check, key]])).values(),
];

export async function commitScan(slicer: Slicer, scan: Arrived<ScanReport>): Promise<Folded | FieldError> {
  const { findings: all, ...head } = scan.report;
  const digest = digestOf([head, await mapInTurns(chunksOf(all ?? [], 1000), digestOf, 1)]);
  // A key that a tool lists twice must stay in one slice, where the more severe stands.
  const found = new Map<string, { key: Key; findings: ScanFinding[] }>();
  function add(finding: ScanFinding) {
    const key: Key = [scanCheckId(finding.check), finding.key];
    if (!found.get(idOf(key))?.findings.push(finding)) found.set(idOf(key), { key, findings: [finding] });
  }
  await mapInTurns(all ?? [], add, FINDINGS_PER_TURN);

  const whole: ScanSlice['whole'] = { failures: new Map(), endings: new Map(), progress: new Map() };
  const sliceOf = (keys: Key[], findings: ScanFinding[] = [], isLast = false): Arrived => ({
    ...scan,
    report: { ...head, findings },
    slice: { digest, isLast, scan: { findings: findingsWith(keys), whole } },
  });
  const commit = (slice: Arrived) => slicer.run((services) => commitSlice(services, slice));

  // A scan that is refused must change nothing, and a bound token may be refused for any finding that is stored.
  if (scan.sender.binding?.labels) {
    const subject = await slicer.run((services) => preview(services, sliceOf([])));
    if ('message' in subject) return subject;
    for (const keys of chunksOf(keysOf(await openFindings(slicer, subject.id)), slicer.size)) {
      const admitted = await slicer.run((services) => preview(services, sliceOf(keys)));
      if ('message' in admitted) return admitted;
    }
  }

  // Store an empty slice first, so that older scans are stale from now on.
  let outcome = await commit(sliceOf([]));
  const goesOn = () => ('message' in outcome ? undefined : outcome.goesOnIn);
  let loaded = 0;
  for (const chunk of chunksOf([...found.values()], slicer.size)) {
    if (!goesOn()) return outcome;
    outcome = await commit(
      sliceOf(
        chunk.map(({ key }) => key),
        chunk.flatMap(({ findings }) => findings),
      ),
    );
    loaded += countLoaded(goesOn());
  }
  const subject = goesOn();
  if (!subject) return outcome;
  const hasOthers = (await countOpen(slicer, subject.id)) !== loaded;
  whole.earlier = hasOthers ? await openFindings(slicer, subject.id) : [];
  const isOther = (each: OpenFinding) => (found.has(idOf([each.check, each.key])) ? [] : each);
  const others = (await mapInTurns(whole.earlier, isOther, FINDINGS_PER_TURN)).flat();
  for (const keys of chunksOf(keysOf(others), slicer.size)) {
    if (goesOn()) outcome = await commit(sliceOf(keys));
  }
  return goesOn() ? commit(sliceOf([], [], true)) : outcome;
}

// Which open findings a file's changes would cover and uncover. It only reads.
import { chunksOf } from '@/lib/base/turns';
import type { FileDiff, FileReach } from '@/lib/contract/allowlist-files';
import type { Matchable } from '@/lib/contract/match';
import type { Tx } from '@/lib/db/client';
import { bigintArray, rowsOf, sql, tuplesOf, type Sql } from '@/lib/db/sql';
import { FINDINGS } from '@/lib/fleet/list-findings';
import { groupingFor, lookupOf } from './coverage';
import { forEachYielding } from './pacing';

const FINDINGS_A_PAGE = 2000;
const EXAMPLES = 3;

type Sample = Matchable & { id: number; entryIds: number[]; size: number };

/** One finding of each group, with the group's size. There is no cursor, whose transaction would hold others up. */
async function* samplesOf(db: Tx, where: Sql, groupBy: Sql) {
  const from = sql`FROM ${FINDINGS} WHERE ${where} GROUP BY ${groupBy} ORDER BY min(f.id)`;
  for (const page of chunksOf(await tuplesOf<[number, number]>(db, sql`min(f.id), count(*)`, from), FINDINGS_A_PAGE)) {
    const sizes = new Map(page);
    const rows = await rowsOf<Omit<Sample, 'size'>>(
      db,
      sql`SELECT f.id, f.check_id AS "check", f.cause, s.key AS subject, f.key, f.labels,
          coalesce(f.entry_ids, '{}') AS "entryIds"
        FROM ${FINDINGS} WHERE f.id = ANY(${bigintArray(sizes.keys())}) ORDER BY f.id`,
    );
    yield rows.map((row): Sample => ({ ...row, size: sizes.get(row.id) ?? 0 }));
  }
}

const nothing = (): FileReach => ({ findings: 0, examples: [] });

function add(reach: FileReach | undefined, { subject, check, key, size }: Sample) {
  if (!reach) return;
  reach.findings += size;
  if (reach.examples.length < EXAMPLES) reach.examples.push({ subject, check, key });
}

export async function withReach(db: Tx, diff: FileDiff, now: number): Promise<FileDiff> {
  const findings = { covered: 0, uncovered: 0 };
  if (diff.changes.length === 0) return { ...diff, findings };
  const changes = diff.changes.map((change) => ({
    ...change,
    covers: change.after ? nothing() : undefined,
    uncovers: change.before ? nothing() : undefined,
  }));
  // Each change stands for the entry that it leaves, with its place in the list as that entry's id.
  const added = changes.flatMap(({ after }, id) =>
    after && (after.expiresAt === null || Date.parse(after.expiresAt) > now) ? { id, match: after.match } : [],
  );
  const replaced = new Map(changes.flatMap(({ entryId, uncovers }) => (entryId ? [[Number(entryId), uncovers]] : [])));

  const { filter, group } = await groupingFor(added);
  const mayGain = added.length > 0 ? sql`(${filter})` : sql`f.id IS NULL`;
  const mayLose = sql`cardinality(f.entry_ids) > 0
    AND EXISTS (SELECT FROM unnest(f.entry_ids) AS id WHERE id = ANY(${bigintArray(replaced.keys())}))`;
  const where = replaced.size > 0 ? sql`${mayGain} OR (${mayLose})` : mayGain;
  const coverersOf = await lookupOf(added);
  for await (const page of samplesOf(db, where, sql`f.issue_id, f.entry_ids, ${mayGain}, ${group}`)) {
    await forEachYielding(page, (sample) => {
      const gained = coverersOf(sample);
      for (const id of gained) add(changes[id]?.covers, sample);
      if (sample.entryIds.length === 0) findings.covered += gained.length > 0 ? sample.size : 0;
      else if (gained.length === 0 && sample.entryIds.every((id) => replaced.has(id))) {
        findings.uncovered += sample.size;
        for (const id of sample.entryIds) add(replaced.get(id), sample);
      }
    });
  }
  return { ...diff, changes, findings };
}

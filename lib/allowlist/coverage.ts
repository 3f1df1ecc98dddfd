// Applies changes of the allowlist to the open findings and their issues. The caller holds `lockAllFindings`.
import { chunksOf } from '@/lib/base/turns';
import type { Match } from '@/lib/contract/allowlist';
import { isFindingField, type Matchable, normalizeMatch, patternsOf } from '@/lib/contract/match';
import { compileLookup } from '@/lib/contract/match/lookup';
import type { Severity } from '@/lib/contract/report/fields';
import type { Work } from '@/lib/db/services';
import { bigintArray, join, sql, writeRows, type Sql } from '@/lib/db/sql';
import { FINDINGS } from '@/lib/fleet/list-findings';
import { coversOpenFinding } from '@/lib/fleet/match';
import { settle } from '@/lib/issues/lifecycle';
import { changeIssues } from '@/lib/issues/store';
import { addToTally } from '@/lib/issues/tally';
import { forEachYielding, mapYielding } from './pacing';

const GROUPS_A_STATEMENT = 20_000;
const ENTRIES_A_LOOKUP = 500;
const MAX_FILTER_PATTERNS = 100;

interface Added {
  id: number;
  match: Match;
}

interface Affected {
  issueId: number;
  severity: Severity;
  /** The findings that gained their first entry, or lost their last. */
  flipped: number;
}

const updateFindings = ({ tx }: Work, update: Sql, flipped: Sql) => tx.$queryRaw<Affected[]>`
  WITH changed AS (${update} RETURNING f.issue_id, f.severity, ${flipped} AS flipped)
  SELECT issue_id AS "issueId", severity::text, (count(*) FILTER (WHERE flipped))::int AS flipped
  FROM changed GROUP BY 1, 2`;

async function uncover(work: Work, ids: number[]) {
  if (ids.length === 0) return [];
  const gone = sql`${bigintArray(ids)}::int[]`;
  await work.tx.$executeRaw`UPDATE allowlist_entries SET matches = 0 WHERE id = ANY(${gone}) AND matches <> 0`;
  // `= ANY` looks an id up in a hash table, where `&&` would compare it with each of thousands.
  return updateFindings(
    work,
    sql`UPDATE findings f SET entry_ids = ARRAY(SELECT id FROM unnest(entry_ids) AS id WHERE id <> ALL(${gone}) ORDER BY id)
      WHERE cardinality(entry_ids) > 0 AND EXISTS (SELECT FROM unnest(entry_ids) AS id WHERE id = ANY(${gone}))`,
    sql`cardinality(f.entry_ids) = 0`,
  );
}

const COLUMNS = { check: sql`f.check_id`, cause: sql`f.cause`, subject: sql`s.key`, key: sql`f.key` };

/**
 * `filter` keeps the open findings that any of the entries may cover. `group` is the text of the fields in which the
 * entries differ, so findings with the same text are covered by the same entries. One entry makes one group.
 */
export async function groupingFor(entries: Added[]): Promise<{ filter: Sql; group: Sql }> {
  const fields = new Map<string, { entries: number; patterns: Set<string>; fewest: number }>();
  await forEachYielding(entries, ({ match }) => {
    for (const [name, value] of Object.entries(normalizeMatch(match))) {
      const field = fields.get(name) ?? { entries: 0, patterns: new Set(), fewest: Infinity };
      fields.set(name, field);
      field.entries++;
      field.fewest = Math.min(field.fewest, patternsOf(value).length);
      for (const pattern of patternsOf(value)) field.patterns.add(pattern);
    }
  });
  const inAll = [...fields].filter(
    ([, field]) => field.entries === entries.length && field.patterns.size <= MAX_FILTER_PATTERNS,
  );
  const match: Match = Object.fromEntries(inAll.map(([name, { patterns }]) => [name, [...patterns]]));
  const filtered = new Map(Object.entries(normalizeMatch(match)));
  const differing = [...fields].filter(([name, { fewest }]) => patternsOf(filtered.get(name)).length !== fewest);
  const names = differing.map(([name]) => name);
  const columns = names.filter(isFindingField).map((name) => COLUMNS[name]);
  if (!names.every(isFindingField)) columns.push(sql`f.labels::text`);
  return {
    filter: coversOpenFinding(match),
    group: columns.length > 0 ? sql`ARRAY[${join(columns)}]::text` : sql`''::text`,
  };
}

/** Each group with its size and one of its findings, a page at a time. */
async function* groupsOf({ tx }: Work, filter: Sql, group: Sql) {
  await tx.$executeRaw`
    DECLARE finding_groups NO SCROLL CURSOR FOR
    SELECT json_build_object('name', g.name, 'size', g.size, 'check', f.check_id, 'cause', f.cause, 'subject', s.key,
      'key', f.key, 'labels', f.labels)::text AS json
    FROM ${FINDINGS} JOIN (
      SELECT ${group} AS name, count(*) AS size, min(f.id) AS id FROM ${FINDINGS} WHERE ${filter} GROUP BY 1
    ) g ON g.id = f.id`;
  for (;;) {
    const rows = await tx.$queryRaw<{ json: string }[]>`FETCH 2000 FROM finding_groups`;
    if (rows.length === 0) break;
    yield await mapYielding(rows, ({ json }) => JSON.parse(json) as Matchable & { name: string; size: number });
  }
  await tx.$executeRaw`CLOSE finding_groups`;
}

/** `gains` are the members of a JSON object, which maps a group to the entries that its findings gain. */
function addEntries(work: Work, filter: Sql, group: Sql, gains: string[]) {
  const gained = sql`(r.gains ->> ${group})::int[]`;
  // New entries have the highest ids, so the list seldom needs sorting, which would take a fifth of the time.
  const update = sql`
    UPDATE findings f SET entry_ids = CASE WHEN (${gained})[1] > ALL(f.entry_ids) THEN f.entry_ids || ${gained}
      ELSE ARRAY(SELECT unnest(f.entry_ids || ${gained}) ORDER BY 1) END
    FROM subjects s, (SELECT ${`{${gains.join()}}`}::jsonb AS gains) r
    WHERE s.id = f.subject_id AND ${filter} AND r.gains ->> ${group} IS NOT NULL`;
  return updateFindings(work, update, sql`cardinality(f.entry_ids) = cardinality(${gained})`);
}

/** Finds the entries that cover a finding, lowest id first. */
export async function lookupOf(entries: Added[]) {
  const byId = entries.toSorted((one, other) => one.id - other.id);
  const lookups = await mapYielding(chunksOf(byId, ENTRIES_A_LOOKUP), compileLookup);
  return (finding: Matchable) => lookups.flatMap((lookUp) => lookUp(finding));
}

/** Adds the entries to the findings that they cover, and counts those by entry. It tests one finding a group. */
async function cover(work: Work, entries: Added[]) {
  let affected: Affected[] = [];
  const matches = new Map<number, number>();
  if (entries.length === 0) return { affected, matches };
  const { filter, group } = await groupingFor(entries);
  const coverersOf = await lookupOf(entries);
  const gains: string[] = [];
  const flush = async () => (affected = affected.concat(await addEntries(work, filter, group, gains.splice(0))));
  for await (const page of groupsOf(work, filter, group)) {
    await forEachYielding(page, (finding) => {
      const ids = coverersOf(finding);
      for (const id of ids) matches.set(id, (matches.get(id) ?? 0) + finding.size);
      if (ids.length > 0) gains.push(`${JSON.stringify(finding.name)}:"{${ids.join()}}"`);
    });
    if (gains.length >= GROUPS_A_STATEMENT) await flush();
  }
  if (gains.length > 0) await flush();
  await writeRows(
    work.tx,
    [...matches].map(([id, count]) => ({ id, count })),
    (rows) =>
      sql`UPDATE allowlist_entries e SET matches = r.count FROM ${rows} AS r(id int, count int) WHERE e.id = r.id`,
  );
  return { affected, matches };
}

/** Records the scanned subjects that an entry has covered. A finding loses its entries when it resolves. */
const noteCoveredSubjects = ({ tx }: Work, ids: number[]) => tx.$executeRaw`
  UPDATE allowlist_entries e SET covered_subjects = ARRAY(SELECT DISTINCT unnest(e.covered_subjects || r.subjects))
  FROM (
    SELECT entry, array_agg(DISTINCT f.subject_id) AS subjects FROM findings f, unnest(f.entry_ids) AS entry
    WHERE (f.subject_id, f.check_id) IN (SELECT subject_id, check_id FROM scan_checks) GROUP BY 1) r
  WHERE e.id = r.entry AND e.id = ANY(${bigintArray(ids)})`;

/**
 * An entry whose match changed is in both lists. Issues are updated once, after both, so none reopens in between.
 * Returns, by id, how many findings each added entry covers, if any.
 */
export async function changeCoverage(
  work: Work,
  { removed = [], added = [] }: { removed?: number[]; added?: { id: number; match: unknown }[] },
) {
  const losses = (await uncover(work, removed)).map((each) => ({ ...each, flipped: -each.flipped }));
  const { affected, matches } = await cover(work, added as Added[]);
  const gains = [...losses, ...affected];
  if (matches.size > 0) await noteCoveredSubjects(work, [...matches.keys()]);

  await changeIssues(work.tx, sql`id = ANY(${bigintArray(new Set(gains.map(({ issueId }) => issueId)))})`, (issues) => {
    const tallies = new Map(issues.map(({ id, tally }) => [id, tally]));
    for (const { issueId, severity, flipped } of gains) {
      const tally = tallies.get(issueId) ?? {};
      addToTally(tally, { severity, allowlisted: true }, flipped);
      addToTally(tally, { severity, allowlisted: false }, -flipped);
    }
    for (const issue of issues) settle(issue, work.now, work.thresholds);
  });
  return matches;
}

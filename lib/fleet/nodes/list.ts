import { z } from 'zod';
import { clip } from '@/lib/base/text/wording';
import { iso, isoOrNull } from '@/lib/base/time';
import type { FleetNode, NodeDetail, NodePage, NodesQuery } from '@/lib/contract/nodes';
import { invalidFields, notFound } from '@/lib/contract/problem';
import type { NodeKind, Report } from '@/lib/contract/report';
import { spellingsOf, withPlace, type Labels } from '@/lib/contract/report/labels';
import type { Tx } from '@/lib/db/client';
import { COUNT_LIMIT, readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { allOf, bigintArray, join, rowsOf, sql, toMillis, type Sql } from '@/lib/db/sql';
import { findSubjectId } from '../find-subject';
import { lifetimeMs } from '../lifetime';
import { placeFilters, subjectLabel } from '../match';
import { inBootState } from '../regions/boots';
import { ofFault } from '../regions/cohorts';
import { nodeHealth, regionsNow, type NodeHealth } from '../regions/health';
import { inPlace } from '../regions/list';
import { SUBJECT_COLUMNS, toSubject, type SubjectRow } from '../row';
import type { Tracking } from '../subject';
import { periodFilter } from './in-period';
import { foundBy } from './search';
import { unpackSnapshot } from './snapshot';

type Row = Omit<FleetNode, 'lastSeen' | 'retiredAt'> & { id: number } & Record<'lastSeen' | 'retiredAt', number | null>;

const columnsOf = (health: NodeHealth) => sql`s.id, s.key AS subject, s.name, s.labels, ${health.verdict} AS verdict,
  ${health.isSilent} AS silent, ${health.regionIsSilent} AS "regionIsSilent",
  CASE WHEN s.retired_at IS NOT NULL THEN NULL
    WHEN ${inBootState('stuck', health)} THEN 'stuck' WHEN ${inBootState('booted', health)} THEN 'booted'
    ELSE 'unknown' END AS "bootState",
  coalesce(s.passing, '{}') AS passing,
  coalesce(s.failing, '{}') AS failing, ${toMillis(sql`s.last_seen`)} AS "lastSeen",
  ${toMillis(sql`s.retired_at`)} AS "retiredAt", s.retired_as AS "retiredAs"`;

const toNode = ({ subject, name, labels, verdict, passing, failing, ...row }: Row): FleetNode => ({
  subject,
  name,
  labels: withPlace(labels),
  verdict,
  passing,
  failing,
  lastSeen: isoOrNull(row.lastSeen),
  retiredAt: isoOrNull(row.retiredAt),
  retiredAs: row.retiredAs,
  silent: row.silent,
  ...(row.regionIsSilent && { regionIsSilent: true }),
  bootState: row.bootState,
});

const hasLabel = ([name, values]: readonly [string, string[]]) => sql`${subjectLabel(name)} IN (${join(values)})`;

function inPresentPlace(query: NodesQuery): Sql {
  const place = placeFilters(query);
  if (query.retired === 'true' || query.retired === 'any') return allOf([sql`s.is_node`, ...place.map(hasLabel)]);
  return place.length > 0
    ? sql`s.region_id IN (SELECT id FROM regions WHERE ${inPlace(query)})`
    : sql`s.region_id IS NOT NULL`;
}

const hasFinding = (check: string, { cause, facet }: NodesQuery) => sql`EXISTS (
  SELECT FROM findings WHERE subject_id = s.id AND ${ofFault({ check, cause, facet })} AND resolution IS NULL)`;

/** As in attribution, a node passes for one cause or unit if it fails only for others. */
const passes = (check: string, query: NodesQuery) =>
  query.cause || query.facet
    ? sql`${check} = ANY(s.passing || s.failing) AND NOT ${hasFinding(check, query)}`
    : sql`${check} = ANY(s.passing)`;

function conditionsOf(query: NodesQuery, labels: Labels, health: NodeHealth): Sql[] {
  const { verdict, boot, passing, failing, cause, facet, retired } = query;
  if ((cause || facet) && !passing && !failing)
    throw invalidFields([{ path: 'passing', message: `or failing is required with ${facet ? 'facet' : 'cause'}` }]);
  return [
    verdict && sql`${health.verdict} IN (${join(verdict)})`,
    boot && inBootState(boot, health),
    !!passing && passes(passing, query),
    !!failing && hasFinding(failing, query),
    retired === 'true' && sql`s.retired_at IS NOT NULL`,
    retired === 'false' && sql`s.retired_at IS NULL`,
    ...Object.entries(labels).map(([name, value]) => hasLabel([name, spellingsOf(name, value)])),
  ].filter((condition) => !!condition);
}

/**
 * Counts the matches, and selects the newest of them `beyond` the cursor. A few matches may all be old, and reading back
 * from the newest node would then read the whole fleet, so the count keeps their ids.
 */
async function findPage(db: Tx, where: Sql, beyond: Sql, size: number) {
  const [{ count, ids } = { count: 0, ids: null }] = await rowsOf<{ count: number; ids: number[] | null }>(
    db,
    sql`SELECT count(*), (array_agg(s.id ORDER BY s.id DESC) FILTER (WHERE ${beyond}))[:${size}::int] AS ids
      FROM (SELECT s.id FROM subjects s WHERE ${where} LIMIT ${COUNT_LIMIT}) s`,
  );
  const among = count < COUNT_LIMIT ? sql`s.id = ANY(${bigintArray(ids ?? [])})` : allOf([where, beyond]);
  // Planned alone: beside what the columns are thought to cost, reading every match would seem as good as stopping early.
  return { count, onPage: sql`SELECT * FROM subjects s WHERE ${among} ORDER BY s.id DESC LIMIT ${size}` };
}

/** Newest first. */
export async function listNodes(services: Services, query: NodesQuery, labels: Labels): Promise<NodePage> {
  const { db, now } = services;
  const period = periodFilter(query, now);
  const q = query.q?.trim();
  const [health, found] = await Promise.all([
    regionsNow(services).then(nodeHealth),
    q ? foundBy(db, q, { isExact: query.exact === 'true' }) : sql`true`,
  ]);
  const where = allOf([found, period?.where ?? inPresentPlace(query), ...conditionsOf(query, labels, health)]);
  const before = readCursor(query.cursor, z.int());
  const beyond = before === undefined ? sql`true` : sql`s.id < ${before}::bigint`;
  const { count, onPage } = await findPage(db, where, beyond, query.limit + 1);
  const rows = await rowsOf<Row>(db, sql`SELECT ${columnsOf(health)} FROM (${onPage}) s ORDER BY s.id DESC`);
  const page = toPage({ rows, count, limit: query.limit }, ({ id }) => id, toNode);
  return period?.isTooOld ? { ...page, periodIsTooOld: true } : page;
}

const snapshot = (kind: NodeKind) =>
  sql`(SELECT encode(packed, 'base64') FROM snapshots WHERE subject_id = s.id AND kind = ${kind})`;

interface DetailRow extends Row, Record<NodeKind, string | null> {
  state: SubjectRow;
  listedBy: string[];
  notes: string[];
}

function newestReport<Kind extends NodeKind>(row: DetailRow, { newest: all }: Tracking, kind: Kind) {
  const [packed, newest] = [row[kind], all?.[kind]];
  if (!packed || !newest) return null;
  const report = { kind, subject: row.subject, ...(unpackSnapshot(packed) as object), observedAt: iso(newest.at) };
  return report as Extract<Report, { kind: Kind }>;
}

export async function getNode(services: Services, subject: string, scope?: string): Promise<NodeDetail> {
  const { db } = services;
  const health = nodeHealth(await regionsNow(services));
  const id = await findSubjectId(db, subject, scope);
  const select = sql`
    SELECT ${columnsOf(health)}, json_build_array(${SUBJECT_COLUMNS}) AS state, ${snapshot('metadata')} AS metadata,
      ${snapshot('boot')} AS boot, ARRAY(SELECT key FROM subjects WHERE id = ANY(s.listed_by) ORDER BY id) AS "listedBy",
      ARRAY(SELECT unnest(notes) FROM subjects WHERE id = ANY(s.listed_by) ORDER BY id) AS notes
    FROM subjects s WHERE s.id = ${id} AND s.is_node`;
  const [row] = id === undefined ? [] : await rowsOf<DetailRow>(db, select);
  if (!row) throw notFound('node', clip(subject, 256));

  const state = toSubject(row.state);
  const { tracking, lastArrival } = state;
  const { listing, lastSignOfLife = null } = tracking;
  const livesMs = lifetimeMs(state, services.thresholds);
  return {
    ...toNode(row),
    lastSignOfLife: isoOrNull(lastSignOfLife),
    expiresAt: livesMs && lastArrival !== null ? iso(lastArrival + livesMs) : null,
    listedBy: row.listedBy,
    listing: listing
      ? {
          by: listing.by,
          at: iso(listing.at),
          state: listing.state,
          createdAt: iso(listing.createdAt),
          expectsAgent: listing.expectsAgent,
          notes: [...new Set(row.notes)],
        }
      : null,
    metadata: newestReport(row, tracking, 'metadata'),
    boot: newestReport(row, tracking, 'boot'),
  };
}

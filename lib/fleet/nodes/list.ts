import { z } from 'zod';
import { clip } from '@/lib/base/text/wording';
import { iso, isoOrNull } from '@/lib/base/time';
import type { FleetNode, NodeDetail, NodePage, NodesQuery } from '@/lib/contract/nodes';
import { invalidFields, notFound } from '@/lib/contract/problem';
import type { NodeKind, Report } from '@/lib/contract/report';
import { spellingsOf, withPlace, type Labels } from '@/lib/contract/report/labels';
import { countRows, readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { allOf, join, rowsOf, sql, toMillis, type Sql } from '@/lib/db/sql';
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
  const onPage = sql`SELECT * FROM subjects s WHERE ${where} AND ${beyond} ORDER BY s.id DESC LIMIT ${query.limit + 1}`;
  // Planned alone: beside what the columns are thought to cost, reading the whole fleet would seem as good as an index.
  const select = sql`WITH page AS MATERIALIZED (${onPage}) SELECT ${columnsOf(health)} FROM page s ORDER BY s.id DESC`;
  const [rows, count] = await Promise.all([
    rowsOf<Row>(db, select),
    countRows(db, sql`FROM subjects s WHERE ${where}`),
  ]);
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

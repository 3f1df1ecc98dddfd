import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import type { ListedFacts } from '@/lib/checks/controller/memory';
import { wayBackIn } from '@/lib/checks/controller/opt-out';
import { actionsText } from '@/lib/checks/controller/remedy';
import { CLUSTER_STATES } from '@/lib/contract/clusters';
import type { Cluster, ClusterField, ClusterFilters, ClustersQuery, ClusterSummary } from '@/lib/contract/clusters';
import type { Page } from '@/lib/contract/page';
import { notFound } from '@/lib/contract/problem';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import { exactText } from '@/lib/contract/report/fields';
import { withPlace } from '@/lib/contract/report/labels';
import { readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { join, rowsOf, sql, toMillis, type Sql } from '@/lib/db/sql';
import { findSubjectId } from '../find-subject';
import { isInState, matching, withListed } from './rows';

const MAX_CHOICES = 500;

const OF_CLUSTER = sql`subject, scope, name, facts ->> 'version' AS version, ${toMillis(sql`last_seen`)} AS "lastSeen",
  is_stale AS "isStale"`;

const countOf = (state: ClusterField['state']) => sql`count(*) FILTER (WHERE ${isInState(state)})`;

/** One page of `select`, in the order of its columns `keys`, of which the first is a rank. */
async function readPage<Row, Item>(
  { db }: Services,
  { select, keys, query }: { select: Sql; keys: Record<string, Sql>; query: ClustersQuery },
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const [names, order] = [Object.keys(keys), join(Object.values(keys))];
  const after = readCursor(
    query.cursor,
    z.tuple([z.int32()], exactText(600)).refine(({ length }) => length === names.length),
  );
  const [{ count = 0, rows = null } = {}] = await rowsOf<{
    count: number;
    rows: (Row & Record<string, unknown>)[] | null;
  }>(
    db,
    sql`
      WITH found AS (${select})
      SELECT (SELECT count(*) FROM found), (SELECT json_agg(page ORDER BY ${order}) FROM (
        SELECT * FROM found WHERE ${after ? sql`(${order}) > (${join(after)})` : sql`true`}
        ORDER BY ${order} LIMIT ${query.limit + 1}) page) AS rows`,
  );
  return toPage(
    { rows: rows ?? [], count, limit: query.limit },
    (row) => names.map((name) => row[name]),
    (row) => toItem({ ...row, rank: undefined }),
  );
}

type ClusterRow = Omit<Cluster, 'lastSeen' | 'optedOutSince'> & {
  lastSeen: number;
  optedOutSince: number | null;
};

/** The worst first. A filter on fields picks the clusters that have such a field, and leaves their counts whole. */
export function listClusters(services: Services, query: ClustersQuery): Promise<Page<Cluster>> {
  const select = sql`${withListed(services, query)}
    SELECT ${OF_CLUSTER}, labels, is_incomplete AS "isIncomplete", is_skewed AS "isSkewed",
      facts ->> 'skewMode' AS "skewMode", count(resource) AS fields, ${countOf('fighting')} AS fighting,
      ${countOf('off-target')} AS "offTarget", ${countOf('opted-out')} AS "optedOut", ${countOf('skipped')} AS skipped,
      ${countOf('unknown')} AS unknown,
      ${toMillis(sql`min(since) FILTER (WHERE ${isInState('opted-out')})`)} AS "optedOutSince",
      min(CASE WHEN state = 'fighting' THEN 0 WHEN state = 'off-target' OR is_skewed THEN 1 WHEN is_stale THEN 2
        WHEN state = 'opted-out' THEN 3 ELSE 4 END) AS rank
    FROM listed GROUP BY subject, scope, name, facts, last_seen, labels, is_stale, is_incomplete, is_skewed
    HAVING bool_or(${matching(query)})`;
  const keys = { rank: sql`rank`, subject: sql`subject`, scope: sql`scope` };
  return readPage(services, { select, keys, query }, (row: ClusterRow) => ({
    ...row,
    labels: withPlace(row.labels),
    lastSeen: iso(row.lastSeen),
    optedOutSince: isoOrNull(row.optedOutSince),
  }));
}

type FieldRow = Omit<ClusterField, 'lastSeen' | 'since' | 'reportedAt' | 'optBackIn'> &
  Record<'lastSeen' | 'reportedAt', number> & { since: number | null; facts: ListedFacts | null };

/** The worst first, and then by cluster. */
export function listFields(services: Services, query: ClustersQuery): Promise<Page<ClusterField>> {
  const select = sql`${withListed(services, query)}
    SELECT ${OF_CLUSTER}, resource, field, state, value, target, managed, skipped, ${toMillis(sql`since`)} AS since,
      ${toMillis(sql`reported_at`)} AS "reportedAt", issue_id::text AS "issueId",
      CASE WHEN state = 'opted-out' AND field = ${BOOT_IMAGE} THEN facts END AS facts,
      array_position('{fighting,off-target,opted-out,unknown,skipped,on-target}', state) AS rank
    FROM listed WHERE resource IS NOT NULL AND ${matching(query)}`;
  const keys = {
    rank: sql`rank`,
    subject: sql`subject`,
    scope: sql`scope`,
    resource: sql`resource`,
    field: sql`field`,
  };
  return readPage(services, { select, keys, query }, ({ facts, ...row }: FieldRow) => ({
    ...row,
    lastSeen: iso(row.lastSeen),
    since: isoOrNull(row.since),
    reportedAt: iso(row.reportedAt),
    optBackIn: facts && actionsText(wayBackIn(row.resource, facts)),
  }));
}

export async function listFieldsOf(services: Services, subject: string, query: ClustersQuery) {
  const subjectId = await findSubjectId(services.db, subject, query.scope);
  const found =
    subjectId &&
    (await services.db.cluster.findUnique({ where: { subjectId }, select: { subject: { select: { scope: true } } } }));
  if (!found) throw notFound('cluster', subject);
  return listFields(services, { ...query, subject, scope: found.subject.scope });
}

export async function summariseClusters(services: Services, filters: ClusterFilters): Promise<ClusterSummary> {
  const counts = (where: Sql) =>
    sql`json_build_object('clusters', count(DISTINCT id) FILTER (WHERE ${where}), 'fields', count(resource) FILTER (WHERE ${where}))`;
  const byState = join(CLUSTER_STATES.map((state) => sql`${state}::text, ${counts(isInState(state))}`));
  const valuesOf = (column: Sql) =>
    sql`ARRAY(SELECT DISTINCT ${column} FROM listed WHERE ${column} IS NOT NULL ORDER BY 1 LIMIT ${MAX_CHOICES})`;
  const [[totals], [choices]] = await Promise.all([
    rowsOf<Omit<ClusterSummary, 'choices'>>(
      services.db,
      sql`${withListed(services, filters)}
        SELECT ${counts(sql`true`)} AS "all", json_build_object(${byState}) AS "byState" FROM listed WHERE ${matching(filters)}`,
    ),
    rowsOf<ClusterSummary['choices']>(
      services.db,
      sql`${withListed(services, {})}
        SELECT ${valuesOf(sql`scope`)} AS scope, ${valuesOf(sql`labels ->> 'platform'`)} AS platform,
          ${valuesOf(sql`labels ->> 'region'`)} AS region, ${valuesOf(sql`facts ->> 'version'`)} AS version,
          ${valuesOf(sql`skipped`)} AS skipped`,
    ),
  ]);
  return { ...totals, choices } as ClusterSummary;
}

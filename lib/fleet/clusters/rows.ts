// The one query behind every view of clusters: a row for each field of each cluster, or one for a cluster with none.
import { HOT_LOOP, OFF_TARGET, SKEW } from '@/lib/checks/controller';
import { OVERDUE_CHECK } from '@/lib/checks/overdue';
import type { ClusterFilters, ClusterState } from '@/lib/contract/clusters';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import type { Services } from '@/lib/db/services';
import { allOf, escapeLike, instant, join, sql, type Sql } from '@/lib/db/sql';
import { placeFilters, subjectLabel } from '../match';

const given = (conditions: (Sql | false | undefined)[]) => allOf(conditions.filter((condition) => !!condition));

/** Through the issues, which are few and whose findings are indexed. */
const openFindings = (check: string) => sql`
  findings WHERE resolution IS NULL AND subject_id IN (SELECT id FROM chosen)
    AND issue_id IN (SELECT id FROM issues WHERE check_id = ${check} AND status <> 'resolved')`;

/** A condition on `listed`. */
export function isInState(state: ClusterState): Sql {
  if (state === 'stale') return sql`is_stale`;
  return state === 'skewed' ? sql`is_skewed` : sql`state = ${state}`;
}

type Moment = Pick<Services, 'now' | 'thresholds'>;

function chosenClusters({ now, thresholds }: Moment, filters: ClusterFilters) {
  const { subject, version } = filters;
  const has = (where: Sql) =>
    sql`EXISTS (SELECT FROM findings WHERE subject_id = s.id AND resolution IS NULL AND ${where})`;
  const isIncomplete = sql`jsonb_path_exists(s.tracking, '$.parts.*.missing[*]')`;
  const isOld = sql`s.tracking #> '{promises,controller}' IS NULL
    AND s.last_seen < ${instant(now - thresholds.gateMaxAgeSeconds * 1000)}`;
  const where = given([
    subject !== undefined && sql`s.key = ${subject}`,
    version !== undefined && sql`c.facts ->> 'version' = ${version}`,
    ...placeFilters(filters).map(([name, values]) => sql`${subjectLabel(name)} IN (${join(values)})`),
  ]);
  return sql`
    SELECT s.id, s.key AS subject, s.scope, s.name, s.labels, s.last_seen, c.facts, ${isIncomplete} AS is_incomplete,
      ${isIncomplete} OR (${isOld}) OR ${has(sql`check_id = ${OVERDUE_CHECK} AND key = 'controller'`)} AS is_stale,
      ${has(sql`check_id = ${SKEW}`)} AS is_skewed
    FROM clusters c JOIN subjects s ON s.id = c.subject_id
    WHERE s.retired_at IS NULL AND s.last_seen IS NOT NULL AND ${where}`;
}

/** A `WITH` clause that defines `listed`. Only the filters on whole clusters apply: see `matching` for the others. */
export function withListed(moment: Moment, filters: ClusterFilters): Sql {
  const isAskedFor = filters.resource !== undefined && filters.field !== undefined;
  // As `hasIntent`.
  const isListed = sql`c.field = ${BOOT_IMAGE} OR c.target IS NOT NULL OR c.managed IS NOT NULL OR f.issue_id IS NOT NULL`;
  return sql`
    WITH chosen AS MATERIALIZED (${chosenClusters(moment, filters)}),
    fights AS (
      SELECT DISTINCT ON (1, 2, 3) subject_id, evidence ->> 'resource' AS resource, facet AS field, issue_id, opened_at,
        last_seen, evidence ->> 'value' AS value, evidence ->> 'target' AS target
      FROM ${openFindings(HOT_LOOP)} AND cause <> 'oscillation' ORDER BY 1, 2, 3, id),
    fields AS (
      SELECT subject_id, resource, field, coalesce(f.issue_id, o.issue_id) AS issue_id, c.managed, c.skipped,
        CASE WHEN c.key IS NULL THEN f.value ELSE c.value END AS value, coalesce(c.target, f.target) AS target,
        coalesce(f.opened_at, c.opted_out_since, c.off_target_since) AS since,
        greatest(c.reported_at, f.last_seen) AS reported_at,
        CASE WHEN f.issue_id IS NOT NULL THEN 'fighting' WHEN c.skipped IS NOT NULL THEN 'skipped'
          WHEN NOT c.managed THEN 'opted-out' WHEN c.value = c.target THEN 'on-target'
          WHEN c.managed AND c.target IS NOT NULL THEN 'off-target' ELSE 'unknown' END AS state
      FROM (SELECT * FROM cluster_fields WHERE subject_id IN (SELECT id FROM chosen)) c
        LEFT JOIN (SELECT subject_id, key, issue_id FROM ${openFindings(OFF_TARGET)}) o USING (subject_id, key)
        FULL JOIN fights f USING (subject_id, resource, field)
      WHERE ${isAskedFor ? sql`true` : isListed}),
    listed AS (SELECT * FROM chosen LEFT JOIN fields ON fields.subject_id = chosen.id)`;
}

/** The filters on fields, as a condition on `listed`. */
export function matching({ state, q, resource, field, value, target, skipped }: ClusterFilters): Sql {
  const pattern = q && `%${escapeLike(q.trim())}%`;
  const searched = [sql`subject`, sql`name`, sql`resource`, sql`value`, sql`target`];
  return given([
    state && sql`(${join(state.map(isInState), ' OR ')})`,
    !!pattern &&
      sql`(${join(
        searched.map((column) => sql`${column} ILIKE ${pattern}`),
        ' OR ',
      )})`,
    resource !== undefined && sql`resource = ${resource}`,
    field !== undefined && sql`field = ${field}`,
    value !== undefined && sql`value = ${value}`,
    target !== undefined && sql`target = ${target}`,
    skipped !== undefined && sql`skipped = ${skipped}`,
  ]);
}

import { iso } from '@/lib/base/time';
import type { Fault, Faults, FaultsQuery } from '@/lib/contract/faults';
import type { Issue } from '@/lib/contract/issues';
import { spellingsOf } from '@/lib/contract/report/labels';
import type { Tx } from '@/lib/db/client';
import { bigintArray, join, rowsOf, sql, toMillis, tuplesOf } from '@/lib/db/sql';
import { getIssues } from './list';

const REGIONS_NAMED = 6;
const KINDS_NAMED = 12;

type FaultRow = Fault['issues'] & { ids: number[]; findings: number; since: number };

interface Chosen {
  shown: FaultRow[] | null;
  kinds: { id: number; isAlone: boolean }[] | null;
  moreOpenIssues: number;
}

const WORST_FIRST = sql`ORDER BY severity, findings DESC, ids[1] DESC`;

/**
 * Picks the faults to show. The worst of each area comes first, so that a flood in one area hides no other. At equal
 * severity, the areas take turns.
 */
const chooseFaults = ({ scope, limit }: FaultsQuery) => sql`
  WITH faults AS (
    SELECT check_id, cause, CASE WHEN subject IS NULL THEN facet ELSE '' END AS unit,
      min(severity) FILTER (WHERE status = 'open') AS severity,
      (array_agg(id ORDER BY status <> 'open', severity, open_findings DESC, id DESC))[1:${REGIONS_NAMED}::int] AS ids,
      count(*) AS total, count(*) FILTER (WHERE status = 'open') AS open,
      count(*) FILTER (WHERE status = 'acknowledged') AS acknowledged,
      sum(open_findings) AS findings, ${toMillis(sql`min(opened_at)`)} AS since
    FROM issues
    WHERE status <> 'resolved' AND ${scope === undefined ? sql`true` : sql`scope IN (${join(spellingsOf('scope', scope))})`}
    GROUP BY check_id, cause, unit, scope, platform, CASE WHEN subject IS NOT NULL THEN id END
    HAVING bool_or(status = 'open')
  ), ranked AS (
    SELECT *, row_number() OVER (${WORST_FIRST}) AS place,
      row_number() OVER (PARTITION BY split_part(check_id, '.', 1) ${WORST_FIRST}) AS turn
    FROM faults
  ), shown AS (
    SELECT * FROM ranked ORDER BY turn > 1, severity, turn, place LIMIT ${limit}
  ), kinds AS (
    SELECT min(place) AS place, (array_agg(ids[1] ORDER BY place))[1] AS id, sum(total) = 1 AS "isAlone"
    FROM ranked WHERE (check_id, cause, unit) NOT IN (SELECT check_id, cause, unit FROM shown)
    GROUP BY check_id, cause, unit ORDER BY 1 LIMIT ${KINDS_NAMED}
  )
  SELECT (SELECT json_agg(shown ORDER BY place) FROM shown) AS shown,
    (SELECT json_agg(kinds ORDER BY place) FROM kinds) AS kinds,
    coalesce((SELECT sum(open) FROM faults) - (SELECT sum(open) FROM shown), 0) AS "moreOpenIssues"`;

function toFault({ total, open, acknowledged, findings, since }: FaultRow, worst: Issue[]): Fault | [] {
  const [lead] = worst;
  if (!lead) return [];
  return {
    id:
      lead.subject === null ? JSON.stringify([lead.check, lead.cause, lead.facet, lead.scope, lead.platform]) : lead.id,
    lead,
    issues: { total, open, acknowledged },
    regions: worst.map(({ id, region, status, openFindings }) => ({ id, region, status, openFindings })),
    findings,
    since: iso(since),
  };
}

/** The faults with an issue that needs a decision, worst first. */
export async function getFaults(db: Tx, query: FaultsQuery): Promise<Faults> {
  const [chosen] = await rowsOf<Chosen>(db, chooseFaults(query));
  const shown = chosen?.shown ?? [];
  const kinds = chosen?.kinds ?? [];
  const named = await getIssues(db, [...shown.flatMap(({ ids }) => ids), ...kinds.map(({ id }) => id)].map(String));
  const issuesOf = (ids: number[]) => named.filter(({ id }) => ids.includes(Number(id)));
  return {
    items: shown.flatMap((row) => toFault(row, issuesOf(row.ids))),
    otherKinds: kinds.flatMap(({ id, isAlone }) =>
      issuesOf([id]).map(({ id, check, cause, facet, subject, title, severity }) => ({
        id,
        check,
        cause,
        facet: subject === null ? facet : null,
        title,
        severity,
        isAlone,
      })),
    ),
    moreOpenIssues: chosen?.moreOpenIssues ?? 0,
  };
}

/** By each issue's id, how many regions an action on its whole fault would reach. */
export async function countFaultRegions(db: Tx, issues: Issue[]): Promise<Record<string, number>> {
  const ids = issues.flatMap(({ id, subject }) => (subject === null ? Number(id) : []));
  if (ids.length === 0) return {};
  const fault = sql`check_id, cause, facet, scope, platform`;
  const from = sql`FROM issues JOIN (
      SELECT ${fault}, count(*) AS regions FROM issues
      WHERE subject IS NULL AND status IN ('open', 'acknowledged') GROUP BY ${fault}
    ) faults USING (${fault}) WHERE id = ANY(${bigintArray(ids)})`;
  return Object.fromEntries(await tuplesOf<[number, number]>(db, sql`id, regions`, from));
}

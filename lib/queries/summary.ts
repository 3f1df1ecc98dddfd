import { AREAS } from '@/lib/contract/findings';
import { ISSUE_STATUSES } from '@/lib/contract/issues';
import type { Summary } from '@/lib/contract/summary';
import type { Services } from '@/lib/db/services';
import { rowsOf, sql, type Sql } from '@/lib/db/sql';
import { SEVERITIES } from '@/lib/report/fields';
import { iso } from '@/lib/time';
import { inState } from './entries';
import { regionsAsOfNow, silentRegion } from './silence';

type IssueGroup = Record<'status' | 'severity' | 'area', string> & { count: number };
type PlatformRow = Summary['platforms'][number] & Omit<Summary['nodes'], 'total'>;

const sumOf = <Row>(rows: Row[], valueOf: (row: Row) => number) => rows.reduce((sum, row) => sum + valueOf(row), 0);

const countsBy = <Key extends string>(groups: IssueGroup[], column: keyof IssueGroup, keys: readonly Key[]) =>
  Object.fromEntries(
    keys.map((key) => [key, sumOf(groups, (group) => (group[column] === key ? group.count : 0))]),
  ) as Record<Key, number>;

async function countSilent({ db }: Services, isSilent: Sql): Promise<Summary['silent']> {
  const [counts] = await rowsOf<Summary['silent']>(
    db,
    sql`SELECT count(*) AS regions, sum(correct) AS correct, sum(wrong) AS wrong, sum(unknown) AS unknown
      FROM regions WHERE ${isSilent} HAVING count(*) > 0`,
  );
  return counts ?? { regions: 0, correct: 0, wrong: 0, unknown: 0 };
}

export async function getSummary(services: Services): Promise<Summary> {
  const { db } = services;
  const isSilent = await silentRegion(services);
  const [arrivals, issues, platforms, staleEntries, silent] = await Promise.all([
    db.arrival.findMany({ orderBy: { at: 'desc' } }),
    rowsOf<IssueGroup>(
      db,
      sql`SELECT status, severity, split_part(check_id, '.', 1) AS area, count(*) FROM issues GROUP BY 1, 2, 3`,
    ),
    rowsOf<PlatformRow>(
      db,
      sql`
        SELECT scope, platform, count(*) AS regions, count(*) FILTER (WHERE wrong > 0) AS "wrongRegions",
          sum(correct) AS correct, sum(wrong) AS wrong, sum(unknown) AS unknown
        FROM ${regionsAsOfNow(isSilent)} GROUP BY scope, platform ORDER BY scope, platform`,
    ),
    db.allowlistEntry.count({ where: inState('stale', services) }),
    countSilent(services, isSilent),
  ]);
  const open = issues.filter(({ status }) => status === 'open');
  const nodes = (verdict: 'correct' | 'wrong' | 'unknown') => sumOf(platforms, (row) => row[verdict]);
  const [correct, wrong, unknown] = [nodes('correct'), nodes('wrong'), nodes('unknown')];
  return {
    lastReportAt: arrivals[0] ? iso(arrivals[0].at) : null,
    lastReportByKind: Object.fromEntries(arrivals.map(({ kind, at }) => [kind, iso(at)])),
    issuesByStatus: countsBy(issues, 'status', ISSUE_STATUSES),
    openBySeverity: countsBy(open, 'severity', SEVERITIES),
    openByArea: countsBy(open, 'area', AREAS),
    nodes: { total: correct + wrong + unknown, correct, wrong, unknown },
    silent,
    platforms: platforms.map(({ scope, platform, regions, wrongRegions }) => ({
      scope,
      platform,
      regions,
      wrongRegions,
    })),
    staleEntries,
  };
}

import type { Services } from '@/lib/db/services';
import { rowsOf, sql, toMillis } from '@/lib/db/sql';
import { regionsAsOfNow, silentRegion } from '@/lib/queries/silence';
import type { Place } from '@/lib/report/labels';
import type { Sample } from './gauges';

/** The largest are kept, so that regions which a broken sender invents cannot displace the real ones. */
export const MAX_REGIONS = 500;

const VERDICTS = ['correct', 'wrong', 'unknown'] as const;

type Counts = Record<(typeof VERDICTS)[number], number>;
type Row = Place & Counts & { silent: boolean; lastReportAt: number | null };

const placeOf = ({ scope, platform, region }: Place) => ({ scope, platform, region });

export async function regionSamples(services: Services) {
  const regions = regionsAsOfNow(await silentRegion(services));
  const [totals] = await rowsOf<Counts & { regions: number; silent: number }>(
    services.db,
    sql`SELECT count(*) AS regions, count(*) FILTER (WHERE silent) AS silent,
      sum(correct) AS correct, sum(wrong) AS wrong, sum(unknown) AS unknown FROM ${regions}`,
  );
  const rows = await rowsOf<Row>(
    services.db,
    sql`SELECT scope, platform, region, correct, wrong, unknown, silent, ${toMillis(sql`last_report_at`)} AS "lastReportAt"
      FROM ${regions} ORDER BY correct + wrong + unknown DESC, id LIMIT ${MAX_REGIONS}`,
  );
  const each = (valueOf: (row: Row) => number | null) =>
    rows.flatMap((row): Sample[] => {
      const value = valueOf(row);
      return value === null ? [] : [[placeOf(row), value]];
    });
  const [all, silentRegions] = [totals?.regions ?? 0, totals?.silent ?? 0];

  return {
    nodes: VERDICTS.map((verdict): Sample => [{ verdict }, totals?.[verdict] ?? 0]),
    byState: [
      [{ state: 'reporting' }, all - silentRegions],
      [{ state: 'silent' }, silentRegions],
    ] as Sample[],
    omitted: Math.max(0, all - MAX_REGIONS),
    nodesByRegion: rows.flatMap((row) =>
      VERDICTS.map((verdict): Sample => [{ ...placeOf(row), verdict }, row[verdict]]),
    ),
    correctness: each(({ silent, correct, wrong }) =>
      silent || correct + wrong === 0 ? null : correct / (correct + wrong),
    ),
    silent: each(({ silent }) => Number(silent)),
    lastReport: each(({ lastReportAt }) => lastReportAt && lastReportAt / 1000),
  };
}

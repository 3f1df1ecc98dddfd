import { DAY_MS, floorTo, HOUR_MS } from '@/lib/base/time';
import { DEFAULT_THRESHOLDS } from '@/lib/checks/thresholds';
import { KEY_LIFETIME_HOURS } from '@/lib/contract/idempotency';
import type { Step } from '@/lib/contract/regions';
import type { RetentionResult } from '@/lib/contract/upkeep';
import { instant } from '@/lib/db/sql';
import { beforeUptime, downtimeBetween, downtimesUpTo } from '@/lib/fleet/downtime';
import { deleteRows, type Pass, type Rows } from '../batches';
import { expireSilentNodes } from '../silent-nodes';
import * as old from './old-rows';

/** In days. Each is a setting: `resolvedFindings` is `BOOTWATCH_KEEP_RESOLVED_FINDINGS_DAYS`. */
export const DEFAULT_RETENTION = {
  silentNodes: 14,
  retiredNodes: 3,
  resolvedFindings: 30,
  resolvedIssues: 90,
  writes: 30,
  boots: 30,
  bootHistory: 730,
  hourlyHistory: 30,
  dailyHistory: DEFAULT_THRESHOLDS.keepDailyHistoryDays,
};

export type Retention = typeof DEFAULT_RETENTION;

/** A downtime is needed until the deadlines that it moved have passed, and hardly any deadline is this far off. */
const DOWNTIME_DAYS = 730;
/** A downtime may really be a clock that jumped ahead, so it ages no data until Bootwatch has been up this long. */
const PROVEN_AFTER_MS = 7 * DAY_MS;

/** Applies the retention settings once. Any number of passes may overlap, and one may be cut short anywhere. */
export async function runRetention(pass: Pass, keep: Retention): Promise<RetentionResult> {
  const { db, now, thresholds } = pass;
  const remove = (rows: Rows) => deleteRows(pass, rows);

  const downtimes = await downtimesUpTo(db, now);
  const silentSince = beforeUptime(downtimes, now, keep.silentNodes * DAY_MS);
  const proven = now - downtimeBetween(downtimes, beforeUptime(downtimes, now, PROVEN_AFTER_MS), now);
  const daysAgo = (days: number) => proven - Math.ceil(days * DAY_MS);
  const roundsCountFrom = now - Math.max(thresholds.hotLoopWindowSeconds, thresholds.oscillationWindowSeconds) * 1000;

  async function removeHistory(step: Step, cutoff: number) {
    await remove(old.turnsBefore(step, cutoff));
    if (step === 'day') await remove(old.cohortDaysBefore(cutoff));
    return remove(old.periodsEndedBefore(step, cutoff));
  }

  async function removeBoots() {
    const cutoff = Math.max(0, floorTo(HOUR_MS, daysAgo(keep.boots)));
    // First, so that nothing takes a boot that is deleted for one that never was.
    await db.$executeRaw`
      INSERT INTO boot_horizon (id, at) VALUES (1, ${instant(cutoff)})
      ON CONFLICT (id) DO UPDATE SET at = greatest(boot_horizon.at, excluded.at)`;
    const boots = await remove(old.bootsBefore(cutoff));
    const historyCutoff = Math.max(0, floorTo(DAY_MS, Math.min(cutoff, daysAgo(keep.bootHistory))));
    let bootHistory = 0;
    for (const rows of old.bootHistoryBefore(historyCutoff, cutoff)) bootHistory += await remove(rows);
    return { boots, bootHistory };
  }

  // The order matters: findings refer to their subjects and issues, and history to its region.
  return {
    expiredNodes: await expireSilentNodes(pass, silentSince),
    deleted: {
      findings: await remove(old.findingsResolvedBefore(daysAgo(keep.resolvedFindings))),
      subjects: await remove(old.subjectsRetiredBefore(daysAgo(keep.retiredNodes))),
      issues: await remove(old.issuesResolvedBefore(daysAgo(keep.resolvedIssues))),
      issueEvents: await remove(old.eventsBefore(daysAgo(keep.resolvedIssues))),
      controllerFields: await remove(old.fieldsQuietSince(Math.min(daysAgo(keep.writes), roundsCountFrom))),
      listedFields: await remove(old.fieldsUnreportedSince(Math.min(daysAgo(keep.writes), roundsCountFrom))),
      hourlyHistory: await removeHistory('hour', daysAgo(keep.hourlyHistory)),
      dailyHistory: await removeHistory('day', daysAgo(keep.dailyHistory)),
      ...(await removeBoots()),
      cohorts: await remove(old.emptyCohorts),
      regions: await remove(old.regionsEmptySince(daysAgo(keep.dailyHistory))),
      downtimes: await remove(old.downtimesEndedBefore(Math.min(daysAgo(DOWNTIME_DAYS), silentSince))),
      sessions: await remove(old.sessionsEndedBefore(proven)),
      links: await remove(old.linksEndedBefore(proven)),
      rateLimits: await remove(old.rateLimitsIdleSince(daysAgo(1))),
      idempotencyKeys: await remove(old.idempotencyKeysBefore(now - KEY_LIFETIME_HOURS * HOUR_MS)),
    },
  };
}

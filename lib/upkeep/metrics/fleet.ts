// The state of the fleet, read afresh for each scrape. Every replica gives the same values.
import { Registry } from 'prom-client';
import { inState } from '@/lib/allowlist/list';
import { DAY_MS } from '@/lib/base/time';
import type { Services } from '@/lib/db/services';
import { instant, rowsOf, sql, toMillis } from '@/lib/db/sql';
import { countDeliveries } from '@/lib/notify/health';
import { bootSamples } from './boots';
import { clusterGauges } from './clusters';
import { gaugesIn, type Sample } from './gauges';
import { hotLoopSamples, issueSamples } from './issues';
import { regionSamples } from './regions';

function textOf(isDatabaseUp: boolean, fill?: (gauge: ReturnType<typeof gaugesIn>) => void) {
  const registry = new Registry();
  const gauge = gaugesIn(registry);
  gauge('database_up', 'Whether the database answered. If not, the gauges of the fleet are left out.', +isDatabaseUp);
  fill?.(gauge);
  return registry.metrics();
}

export const fleetUnknown = () => textOf(false);

export async function fleetMetrics(services: Services): Promise<string> {
  const { db } = services;
  // One query at a time, so that a scrape takes only one connection away from ingest.
  const regions = await regionSamples(services);
  const issues = await issueSamples(db);
  const hotLoops = await hotLoopSamples(db);
  const addClusters = await clusterGauges(services);
  const staleEntries = await db.allowlistEntry.count({ where: inState('stale', services) });
  const arrivals = (await db.arrival.findMany()).map(({ kind, at }): Sample => [{ kind }, at.getTime() / 1000]);
  const notifications = await countDeliveries(db);
  const tokens = await tokenExpirySamples(services);
  const boots = await bootSamples(services);

  const gauges = await textOf(true, (gauge) => {
    gauge('nodes', 'Nodes by verdict on their metadata. No node of a silent region counts as correct.', regions.nodes);
    gauge('regions', 'Regions that have nodes, by whether they are reporting.', regions.byState);
    gauge('regions_omitted', 'Regions too small to be among those with series of their own.', regions.omitted);
    gauge('region_nodes', 'The same as bootwatch_nodes, by region.', regions.nodesByRegion);
    gauge('region_correctness_ratio', 'Correct nodes over judged nodes. Absent with no data.', regions.correctness);
    gauge('region_silent', 'Whether the region has stopped reporting.', regions.silent);
    gauge('region_last_report_timestamp_seconds', 'When its newest metadata report was made.', regions.lastReport);
    gauge('boots', 'Boots that began in the last 24 hours, by image and outcome.', boots.boots);
    gauge('issues', 'Issues that are not resolved.', issues);
    gauge('hot_loops', 'Fields that are being fought over, by the status of their issue.', hotLoops.byStatus);
    gauge('hot_loop_rounds', 'The most rounds that a fight over this field of a cluster has gone.', hotLoops.rounds);
    addClusters(gauge);
    gauge('allowlist_stale_entries', 'Allowlist entries that no longer match anything.', staleEntries);
    gauge('last_report_timestamp_seconds', 'When a report of this kind last arrived.', arrivals);
    gauge('notifications_waiting', 'Notifications that are still to be sent.', notifications.waiting);
    gauge('notifications_failing', 'Notifications whose last attempt failed.', notifications.failing);
    gauge('token_expiry_timestamp_seconds', 'When a token stops working.', tokens);
  });
  return gauges + boots.durations;
}

const MAX_TOKENS = 100;
/** How long an expired token stays in the metrics: its alert outlasts a holiday, but does not fire for ever. */
const SHOWN_AFTER_EXPIRY_MS = 7 * DAY_MS;

/** Tokens' expiry times, soonest first. Tokens that share a name and role show the earliest. */
export async function tokenExpirySamples({ db, now }: Services): Promise<Sample[]> {
  const rows = await rowsOf<{ token: string; role: string; at: number }>(
    db,
    sql`SELECT name AS token, role, ${toMillis(sql`min(expires_at)`)} AS at FROM api_tokens
      WHERE expires_at > ${instant(now - SHOWN_AFTER_EXPIRY_MS)} GROUP BY name, role ORDER BY at LIMIT ${MAX_TOKENS}`,
  );
  return rows.map(({ at, ...labels }) => [labels, at / 1000]);
}

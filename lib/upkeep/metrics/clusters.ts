import { CLUSTER_STATES, type Cluster } from '@/lib/contract/clusters';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import type { Services } from '@/lib/db/services';
import { rowsOf, sql } from '@/lib/db/sql';
import { listClusters, summariseClusters } from '@/lib/fleet/clusters/list';
import { withListed } from '@/lib/fleet/clusters/rows';
import type { gaugesIn, Sample } from './gauges';

/** The worst come first, so healthy ones are the first to be left out. */
const MAX_CLUSTERS = 500;
const MAX_IMAGES = 2000;

const seconds = (time: string) => Date.parse(time) / 1000;

const fieldsByState = ({ fields, fighting, offTarget, optedOut, skipped, unknown }: Cluster) => ({
  fighting,
  skipped,
  'opted-out': optedOut,
  'off-target': offTarget,
  'on-target': fields - fighting - skipped - optedOut - offTarget - unknown,
  unknown,
});

/** One series for each image of a cluster, not for each machine set, whose names come and go. */
async function imageSamples(services: Services): Promise<Sample[]> {
  const rows = await rowsOf<
    Record<'scope' | 'cluster' | 'image' | 'target' | 'state' | 'skipped', string> & { count: number }
  >(
    services.db,
    sql`${withListed(services, {})}
      SELECT scope, subject AS cluster, coalesce(value, '') AS image, coalesce(target, '') AS target, state,
        coalesce(skipped, '') AS skipped, count(*)
      FROM listed WHERE field = ${BOOT_IMAGE} GROUP BY 1, 2, 3, 4, 5, 6
      ORDER BY state = 'on-target', 1, 2, 3, 4, 5, 6 LIMIT ${MAX_IMAGES}`,
  );
  return rows.map(({ count, ...labels }) => [labels, count]);
}

/** Reads the clusters, and returns the function that adds their gauges. */
export async function clusterGauges(services: Services) {
  const { all, byState } = await summariseClusters(services, {});
  const clusters = (await listClusters(services, { limit: MAX_CLUSTERS })).items;
  const images = await imageSamples(services);
  const each = (samplesOf: (cluster: Cluster) => Sample[]) =>
    clusters.flatMap((cluster) =>
      samplesOf(cluster).map(([labels, value]): Sample => [
        { scope: cluster.scope, cluster: cluster.subject, ...labels },
        value,
      ]),
    );

  return (gauge: ReturnType<typeof gaugesIn>) => {
    gauge('clusters', 'Clusters that have reported, and are not retired.', all.clusters);
    gauge(
      'clusters_in_state',
      'Clusters that are stale, or skewed, or have a field in this state. One may be in several.',
      CLUSTER_STATES.map((state) => [{ state }, byState[state].clusters]),
    );
    gauge(
      'cluster_fields',
      "A cluster's boot images and other listed fields, by state.",
      each((cluster) => Object.entries(fieldsByState(cluster)).map(([state, count]) => [{ state }, count])),
    );
    gauge(
      'cluster_last_report_timestamp_seconds',
      'When its newest report was made.',
      each(({ lastSeen }) => [[{}, seconds(lastSeen)]]),
    );
    gauge(
      'cluster_stale',
      'Whether its reports are overdue, old or incomplete.',
      each(({ isStale }) => [[{}, +isStale]]),
    );
    gauge(
      'cluster_skewed',
      'Whether skew enforcement blocks its upgrade.',
      each(({ isSkewed }) => [[{}, +isSkewed]]),
    );
    gauge(
      'cluster_opted_out_timestamp_seconds',
      'Since when its longest opt-out has stood. Absent with none.',
      each(({ optedOutSince }) => (optedOutSince ? [[{}, seconds(optedOutSince)]] : [])),
    );
    gauge('cluster_machine_sets', 'Machine sets by boot image, target and state.', images);
  };
}

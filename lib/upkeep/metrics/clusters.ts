import { CLUSTER_STATES, type Cluster } from '@/lib/contract/clusters';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import type { Services } from '@/lib/db/services';
import { listClusters, listFields, summariseClusters } from '@/lib/fleet/clusters/list';
import type { gaugesIn, Sample } from './gauges';

/** Both lists have the worst first, so only healthy ones are left out. */
const MAX_CLUSTERS = 500;
const MAX_MACHINE_SETS = 2000;

const seconds = (time: string) => Date.parse(time) / 1000;

const fieldsByState = ({ fields, fighting, offTarget, optedOut, skipped, unknown }: Cluster) => ({
  fighting,
  skipped,
  'opted-out': optedOut,
  'off-target': offTarget,
  'on-target': fields - fighting - skipped - optedOut - offTarget - unknown,
  unknown,
});

/** Reads the clusters, and returns the function that adds their gauges. */
export async function clusterGauges(services: Services) {
  const { all, byState } = await summariseClusters(services, {});
  const clusters = (await listClusters(services, { limit: MAX_CLUSTERS })).items;
  const sets = (await listFields(services, { field: BOOT_IMAGE, limit: MAX_MACHINE_SETS })).items;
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
    gauge(
      'machine_set_info',
      "A machine set's boot image, its target and its state.",
      sets.map(({ scope, subject, resource, value, target, state, skipped }) => [
        { scope, cluster: subject, resource, image: value ?? '', target: target ?? '', state, skipped: skipped ?? '' },
        1,
      ]),
    );
  };
}

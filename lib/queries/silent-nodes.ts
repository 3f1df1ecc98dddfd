import type { FleetNode } from '@/lib/contract/nodes';
import type { Services } from '@/lib/db/services';
import { join, rowsOf, sql } from '@/lib/db/sql';
import { withPlace, type Place } from '@/lib/report/labels';
import { regionsNow } from './region-health';

const keyOf = ({ scope, platform, region }: Place) => JSON.stringify([scope, platform, region]);

/** Marks the nodes of silent regions, so that an old verdict is not taken for today's. */
export async function markSilent<Node extends FleetNode>(services: Services, nodes: Node[]): Promise<Node[]> {
  if (nodes.length === 0) return nodes;
  const regions = [...new Set(nodes.map(({ labels }) => withPlace(labels).region))];
  const places = await rowsOf<Place>(
    services.db,
    sql`SELECT scope, platform, region FROM ${await regionsNow(services)} WHERE region IN (${join(regions)}) AND silent`,
  );
  const silent = new Set(places.map(keyOf));
  const isSilent = ({ retiredAt, labels }: Node) => !retiredAt && silent.has(keyOf(withPlace(labels)));
  return nodes.map((node) => (isSilent(node) ? { ...node, regionIsSilent: true } : node));
}

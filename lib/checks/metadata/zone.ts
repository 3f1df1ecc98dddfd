// Holds the zone that inventories give a node against the one that its own sources give.
import type { MetadataEvidence } from '@/lib/checks/evidence';
import type { NodeCheck } from '@/lib/checks/node-check';
import { PASS, UNKNOWN, fail } from '@/lib/checks/result';
import type { MetadataReport } from '@/lib/contract/report/metadata';
import { listSome, placeName } from './sources';

const id = 'metadata.zone';

export interface ListedZone {
  /** The inventory's subject, and its row's id. */
  by: string;
  inventoryId: number;
  zone: string;
  /** After a move, one side knows first. Until the other has spoken at this time or later, nothing is wrong. */
  awaits?: { from: 'node' | 'list'; at: number };
}

/** Nothing for text that is no zone's name, such as a proxy's error page. */
export function zoneName(text: string | null | undefined): string | undefined {
  const name = placeName(text ?? '');
  return /^[\p{L}\p{N}_.:-]{1,64}$/u.test(name) ? name : undefined;
}

/** Nothing if the sources disagree, which `metadata.identity` reports. */
export function ownZoneOf({ sources }: MetadataReport): string | undefined {
  let own: string | undefined;
  for (const { zone } of sources) {
    const name = zone ? zoneName(zone) : undefined;
    if (name && own && name !== own) return undefined;
    own ??= name;
  }
  return own;
}

/** `use1-az4`, which only the account can map to a name. */
const AWS_ZONE_ID = /^[a-z]+\d+(?:-[a-z]+\d+)?-az\d+$/;

const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '');

/** Kubernetes writes Azure's zone `1` as `westus2-1`, and the portal as `Zone 1`. */
function withinRegion(zone: string, region = '') {
  const [all, prefix] = [letters(zone), letters(region)];
  return (all.startsWith(prefix) ? all.slice(prefix.length) : all).replace(/^zone(?=.)/, '');
}

export function compareZones(one: string, other: string, { platform, region }: Record<string, string | undefined>) {
  if (one === other) return 'agree';
  if (platform === 'aws' && AWS_ZONE_ID.test(one) !== AWS_ZONE_ID.test(other)) return 'unknown';
  const [first, second] = [withinRegion(one, region), withinRegion(other, region)];
  // One of them names only the region.
  if (!first || !second) return 'unknown';
  return first === second ? 'agree' : 'differ';
}

export const zone: NodeCheck<{ own: string; lists: ListedZone[] }> = {
  id,
  titles: { 'listed-elsewhere': 'An inventory puts the node in another zone than its metadata does' },
  judge({ own, lists }, { labels, openFindings }) {
    const that = (outcome: string) => lists.filter((list) => compareZones(own, list.zone, labels) === outcome);
    const [agreeing, differing] = [that('agree'), that('differ')];
    const wrong = differing.filter(({ awaits }) => !awaits);
    if (wrong.length > 0) {
      const claims = wrong.map(({ by, zone }) => `${by} lists it in ${zone}`);
      return fail<MetadataEvidence>({
        cause: 'listed-elsewhere',
        severity: 'warning',
        summary: `The node's metadata gives the zone ${own}, but ${listSome(claims)}.`,
        evidence: {
          field: 'zone',
          of: 'inventories',
          host: [own],
          sources: lists.map((list) => ({
            name: list.by,
            effective: false,
            value: list.zone,
            wrong: wrong.includes(list),
          })),
        },
        remediation:
          "Look up the zone in the cloud's own API. Kubernetes sets `topology.kubernetes.io/zone` when a node " +
          'joins and keeps it after a migration: correct the label, or delete the Node and let it join again. Until ' +
          'then, replicas and volumes are placed by the wrong zone. If the inventory is right, the node reads old ' +
          'metadata, as from a config drive.',
      });
    }
    if (differing.length > 0) return UNKNOWN;
    const blamed = openFindings(id).flatMap(({ evidence }) => (evidence as MetadataEvidence).sources);
    if (blamed.some(({ name, wrong }) => wrong && !agreeing.some(({ by }) => by === name)))
      return { ...PASS, endsAs: 'unreported' };
    return agreeing.length > 0 ? PASS : UNKNOWN;
  },
};

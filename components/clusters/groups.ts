import { evidenceOf } from '@/components/issues/evidence/checks';
import type { HotLoopEvidence } from '@/lib/checks/evidence';
import type { Finding } from '@/lib/contract/findings';
import { scopeOf } from '@/lib/contract/report/scope';

export const GROUPINGS = ['cluster', 'rival'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Group {
  /** The cluster's key or the rival's name; empty for fights whose rival has none. */
  key: string;
  fights: [Finding, ...Finding[]];
}

const RANKS = { critical: 0, warning: 1, info: 2 };

export const loopOf = (finding: Finding) => evidenceOf<HotLoopEvidence>(finding);

export const rivalsOf = (finding: Finding) => loopOf(finding).rivals ?? [];

/** Includes the scope, since the same id in two scopes is two clusters. */
export const clusterKeyOf = (finding: Finding) => JSON.stringify([finding.subject, scopeOf(finding)]);

const urgency = ({ severity, allowlistedBy }: Finding) => RANKS[severity] + (allowlistedBy ? 3 : 0);

// Never sorted by time, so that a new write moves no row under the pointer.
const inReadingOrder = (a: Finding, b: Finding) =>
  urgency(a) - urgency(b) ||
  Number(loopOf(b).gaveUp) - Number(loopOf(a).gaveUp) ||
  a.subject.localeCompare(b.subject) ||
  scopeOf(a).localeCompare(scopeOf(b)) ||
  rivalsOf(a).join().localeCompare(rivalsOf(b).join()) ||
  a.key.localeCompare(b.key);

/**
 * A fight with the keys of its groups. They are part of its id, so that `StableList` keeps the fight in its old group.
 */
export interface PlacedFight {
  id: string;
  keys: string[];
  finding: Finding;
}

/** Sorts fights, the worst first, and gives each its groups. A fight with two rivals is in both groups. */
export const placeFights = (findings: Finding[], by: Grouping): PlacedFight[] =>
  findings.toSorted(inReadingOrder).map((finding) => {
    const keys = by === 'cluster' ? [clusterKeyOf(finding)] : rivalsOf(finding);
    return { id: JSON.stringify([finding.id, keys]), keys, finding };
  });

/** Groups fights without changing their order. */
export function groupFights(fights: PlacedFight[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { keys, finding } of fights) {
    for (const key of keys.length > 0 ? keys : ['']) {
      const group = groups.get(key);
      if (group) group.fights.push(finding);
      else groups.set(key, { key, fights: [finding] });
    }
  }
  return [...groups.values()];
}

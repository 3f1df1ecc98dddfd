import type { ClusterFacts, ControllerGap, FieldLocation, MachineManager } from '@/lib/contract/report/controller';

export interface Memory {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  delete(key: string): void;
}

export interface Write {
  id: string;
  at: number;
  /** The sender's own time, where that was in the future. */
  claimedAt?: number;
  actor: string;
  from: string | null;
  to: string | null;
  client?: string;
  coarse?: boolean;
}

/** One actor's consecutive writes of one value. */
export interface Streak {
  actor: string;
  value: string | null;
  rounds: number;
  since: number;
  /** When the newest rounds were. */
  times: number[];
}

/** A summary of the writes that are too old to keep one by one. */
export interface Folded {
  /** A write at or before this time has been counted, or comes too late to be. */
  through: number;
  streaks: Streak[];
  last?: Pick<Write, 'actor' | 'to'>;
}

export interface FieldMemory {
  /** The newest writes, oldest first. */
  writes: Write[];
  folded?: Folded;
  /** Digests of recent batches dated in the future. Their times get clamped, so only a digest shows a repeat. */
  futureBatches?: string[];
  /** The value in the newest `states` entry, and since when entries have said so. */
  seen?: { value: string | null; at: number };
  owner?: string;
  target?: string | null;
  location?: FieldLocation;
  /** Opted out or deleted. */
  released?: 'opted-out' | 'deleted';
  /** While there is a loop: the last time at which it went on, or may have. */
  stirredAt?: number;
  /** Rounds up to this time belong to a finding that was resolved. */
  settledThrough?: number;
  /** Its values are digests: see erased.ts. */
  isErased?: boolean;
}

export interface ClusterMemory {
  facts?: ClusterFacts;
  /** For each kind of machine set, the last manager that enrolled any: what an opt-out replaced. */
  lastEnrolled?: MachineManager[];
  gaps?: ControllerGap[];
  /** By condition, the finding keys that it calls a hot loop. */
  naming?: Record<string, string[]>;
}

/** What the list of clusters needs to know of one. */
export type ListedFacts = ClusterFacts & Pick<ClusterMemory, 'lastEnrolled'>;

export const CLUSTER_MEMORY_KEY = 'controller:cluster';

export const findingMemoryKey = (findingKey: string) => `controller:field:${findingKey}`;

export const fieldKey = ({ resource, field }: { resource: string; field: string }) => `${resource}#${field}`;

// The evidence of each check, as the API returns it and the dashboard draws it.
import type { BootOutcome, Comparison } from '@/lib/contract/boots';
import type { BootFetch, BootReport } from '@/lib/contract/report/boot';
import type { ClusterFacts, FieldLocation } from '@/lib/contract/report/controller';
import type { ScanFinding } from '@/lib/contract/report/scan';

/** `metadata.*`: one field, as each source gives it and as the host has it. */
export interface MetadataEvidence {
  field: 'privateIpv4' | 'privateIpv6' | 'mac' | 'instanceId' | 'region' | 'zone' | 'hostname' | 'error';
  /** What `sources` lists, if not metadata sources: hosts by address, other nodes by id, or inventories. */
  of?: 'hosts' | 'nodes' | 'inventories';
  /** The host's addresses, MACs or name. Empty where the check compares no host value. */
  host: string[];
  /** How many values the host has, where `host` lists only the first. */
  hostCount?: number;
  /** One that is `wrong` and has an `error` may have stopped answering: `value` is then the last that it gave. */
  sources: {
    name: string;
    effective: boolean;
    value: string | null;
    wrong: boolean;
    error?: string;
    /** Where the value is of another field. */
    field?: MetadataEvidence['field'];
  }[];
}

const ROW_NAMES = { hosts: 'Host', nodes: 'Other node', inventories: 'Inventory' };

export const rowNameOf = ({ of }: MetadataEvidence) => (of ? ROW_NAMES[of] : 'Source');

/** A hostname that was not applied is the one case in which the sources are right and the host is wrong. */
export const blamesHost = ({ field, sources }: MetadataEvidence) =>
  field === 'hostname' && !sources.some(({ wrong }) => wrong);

/** `boot.completed`, `boot.user-data` and `boot.metadata-delay`. */
export interface BootEvidence extends Pick<BootReport, 'outcome' | 'provisioner' | 'elapsedMs' | 'userData' | 'error'> {
  /** Oldest first. */
  fetches: BootFetch[];
  /** The total, where `fetches` has been shortened. */
  fetchCount?: number;
  delayMs?: number;
}

/** `boot.units`. */
export interface UnitEvidence {
  unit: string;
  message: string | null;
}

/** `boot.reported`. */
export interface ReportedEvidence {
  listedBy: string;
  createdAt: string;
  lastSignOfLife: string | null;
}

/** `boot.loop`. */
export interface LoopEvidence {
  /** Oldest first. */
  boots: { startedAt: string; outcome: BootOutcome; cause: string | null }[];
}

/** `boot.failure-rate`. */
export interface FailureRateEvidence {
  windowSeconds: number;
  boots: number;
  failed: number;
  /** The commonest first. */
  causes: { cause: string; boots: number }[];
}

/** `boot.rollout`. */
export type RolloutEvidence = Comparison;

/** How a fight ended. `quiet`: with no proof of a fix. `closed`: with nothing seen, as when it was retired by hand. */
export interface FightEnd {
  how: 'fixed' | 'quiet' | 'opted-out' | 'skipped' | 'deleted' | 'closed';
  skipped?: string;
}

/** `controller.hot-loop`. */
export interface HotLoopEvidence {
  resource: string;
  field: string;
  actors: string[];
  rounds: number;
  /** The number of rounds at which it is critical. */
  limit: number;
  /** The newest writes, oldest first. */
  writes: { at: string; actor: string; from: string | null; to: string | null; client?: string; coarse?: boolean }[];
  value: string | null;
  target: string | null;
  /** The controller has stopped writing, with the wrong value in place. */
  gaveUp: boolean;
  /** The actors other than the field's own controller. */
  rivals?: string[];
  /** The conditions that call it a hot loop, as `RESOURCE#TYPE`. */
  namedBy?: string[];
  /** Times since the first of `writes` in which some may have been missed. */
  gaps?: { from: string; to: string; reason: string | null }[];
  location?: FieldLocation;
  /** For a boot image. */
  cluster?: ClusterFacts;
  /** Once it is set, `value` and `target` are those at the end. */
  ended?: FightEnd;
}

/** `controller.off-target`. */
export interface OffTargetEvidence {
  resource: string;
  field: string;
  value: string | null;
  target: string;
  since: string;
  /** The actor that set the value. */
  owner?: string;
}

/** `controller.degraded` and `controller.skew`. */
export interface DegradedEvidence {
  resource: string;
  type: string;
  reason: string | null;
  message: string | null;
}

/** `drift.*`. */
export interface DriftEvidence extends Pick<ScanFinding, 'expected' | 'found' | 'location' | 'ignoring'> {
  /** The labels of the run that found it. */
  run?: Record<string, string>;
  tool?: string;
  /** The revision in which the finding appeared. */
  firstRevision?: string;
}

/** `source.clock`. */
export interface ClockEvidence {
  /** How far the sender's clock is ahead of the server's, to the minute. Negative where it is behind. */
  offsetSeconds: number;
}

/** `source.collection`. */
export interface CollectionEvidence {
  /** What the cloud's command said. */
  message?: string;
  /** Of a sample of consoles. */
  read?: number;
  skipped?: number;
}

/** `source.overdue`. */
export interface OverdueEvidence {
  lastArrivedAt: string;
  expectEverySeconds: number;
}

// A subject as a transaction holds it in memory. Times are epoch milliseconds.
import { DAY_MS } from '@/lib/base/time';
import type { Claim } from '@/lib/checks/metadata/shared-address';
import type { HostTurn } from '@/lib/checks/metadata/shared-id';
import type { ListedZone } from '@/lib/checks/metadata/zone';
import type { Resolution } from '@/lib/contract/findings';
import type { NodeKind, ReportKind } from '@/lib/contract/report';
import type { Severity } from '@/lib/contract/report/fields';
import type { BootReport } from '@/lib/contract/report/boot';
import type { ListedNode } from '@/lib/contract/report/inventory';
import type { Labels, Place } from '@/lib/contract/report/labels';
import type { BootLog, BootMemory } from './boots/state';
import type { ReportsInParts } from './clusters/parts';
import type { ClusterState } from './clusters/store';
import type { HistoryMarks } from './regions/history-marks';
import type { ResultDays } from './regions/result-days';
import type { ScanCheckState } from './scans/runs';

export type Verdict = 'correct' | 'wrong' | 'unknown';

/** How long after its start a node without the agent has its console read. An older console cannot date its boot. */
export const WATCHED_FOR_MS = DAY_MS;

/** What the newest inventory said of a node. */
export interface Listing {
  by: string;
  at: number;
  state: ListedNode['state'];
  createdAt: number;
  /** When it was first listed as running after a stop or a failure. */
  startedAt?: number;
  /** When its being listed as failed went on record as a boot. */
  failedAt?: number;
  expectsAgent: boolean;
  /** A collector lists it, and reads its console until it has booted. */
  isWatched?: true;
  /** The labels that came from a list. The rest are the node's own, and a list does not overrule them. */
  labelNames: string[];
  /** The subject is only a name, until the node reports with its instance id. */
  byName?: boolean;
  /** The inventory that last listed it. While this is set, `at` is read from that inventory's row. */
  inventoryId?: number;
  /** Of its entry in that list. It is saved but not loaded, so any other change to the node drops it. */
  fingerprint?: string;
}

export interface Promised {
  arrivedAt: number;
  everySeconds: number;
  /** Of a scan: no other check or target speaks for this one. */
  run?: { id: string; name: string };
}

/** The last retirement. It outlasts the subject's return, since reports from before it may still be on their way. */
export interface Retirement {
  at: number;
  /** The inventories that had listed it, and the one among them that no longer did. */
  listedBy: number[];
  droppedBy?: number;
  /** The same inventory has dropped it twice. If it reports again, that inventory does not get it back. */
  isRepeat?: boolean;
}

/** A node's last report of one kind, whose repeats may take the fast path: see lib/ingest/fast-path. */
export interface Fingerprint {
  hash: string;
  /** A repeat that is dated later is judged again. */
  until: number;
  /** Of metadata: whether it showed the node wrong, or null if it could not tell. Of a boot: whether it was a sign of life. */
  outcome: boolean | null;
}

/** Dropped whenever one of the node's findings changes in anything but `lastSeen`. */
export interface Fingerprints extends Partial<Record<NodeKind, Fingerprint>> {
  /** A hash of the node's name and labels as those reports left them. */
  basis: string;
}

/** A report that is being stored in slices. */
export interface InProgress {
  digest: string;
  at: number;
  /** It began while another was in progress. */
  interrupts?: boolean;
  /** Of a list, and of those that it interrupted: by its time, the times of the lists that had its nodes before. */
  follows?: Record<number, number[]>;
}

export interface SenderClock {
  /** What was added to the times of its last reports. */
  shiftMs?: number;
  /** The requests in a row that were stale by `lagMs`, and the times of the last. */
  stale?: { requests: number; lagMs: number; at: number; arrivedAt: number };
}

/** The time at which a report counted, and how much later it was dated. Oldest first. */
export type DatedAhead = [at: number, aheadMs: number][];

/** What ingest remembers, to judge the next report. The parts that SQL reads are columns, the rest JSON: see row.ts. */
export interface Tracking {
  newest?: Partial<Record<ReportKind, { at: number; digest: string }>>;
  /** When a new metadata report last arrived, or a boot report if the node sends no others. */
  lastHeard?: number;
  lastSignOfLife?: number;
  history?: HistoryMarks;
  results?: ResultDays;
  boots?: BootMemory;
  listing?: Listing;
  /** The hosts that sent its metadata, the zone that it last gave, and its addresses: see lib/ingest/facts.ts. */
  hosts?: HostTurn[];
  zone?: string;
  listedZones?: ListedZone[];
  claims?: Claim[];
  /** Its newest console shows a boot under way, which is a hang if a list shows that the node was old by then. */
  openConsole?: { at: number; report: BootReport };
  /** It had not reported in time when it was stopped or retired, so if it is deleted, its boot has vanished. */
  wasMissed?: true;
  /** It stands for a region's or an image's boots: see lib/upkeep/boot-reviews.ts. */
  isReviewed?: true;
  /** Of an inventory: those of its newest list. */
  notes?: string[];
  /** Of a collector's inventory: when half of its running nodes had first reported. Newer nodes must report. */
  agentsSince?: number;
  /** By an inventory's id: the time of its list that left the node out, while the next has yet to agree. */
  missedBy?: Record<number, number>;
  retirement?: Retirement;
  clock?: SenderClock;
  datedAhead?: Partial<Record<ReportKind, DatedAhead>>;
  /** When each retired run of a scan check was retired, by its id. */
  retiredChecks?: Record<string, number>;
  /** Counted from `lastArrival`. */
  ttlSeconds?: number;
  fingerprints?: Fingerprints;
  inProgress?: Partial<Record<ReportKind, InProgress>>;
  /** Of a cluster. */
  parts?: ReportsInParts;
  /** Promises that are neither kept nor overdue yet. */
  promises?: Partial<Record<string, Promised>>;
}

/** Never altered once filed, apart from `entryIds`: a change makes a new one, so that the changes can be replayed. */
export interface FindingState {
  subject: string;
  check: string;
  key: string;
  /** Of the run that found it: see lib/checks/scan/target.ts. Empty for most. */
  target: string;
  cause: string;
  facet: string;
  severity: Severity;
  resolution: Resolution | null;
  groupKey: string;
  /** Undefined until it has been held against the allowlist. */
  entryIds: number[] | undefined;
  labels: Labels & Place;
  ownLabels: Labels;
  summary: string;
  evidence: object;
  remediation: string;
  firstSeen: number;
  openedAt: number;
  lastSeen: number;
  resolvedAt: number | null;
}

/** The columns of a subject that a repeat report leaves alone. */
export interface SubjectProfile {
  key: string;
  name: string | null;
  /** Only the labels that were given: see `withPlace`. */
  labels: Labels;
  regionId: string | null;
  verdict: Verdict | null;
  /** Its reports have stopped: see `markSilentNodes`. */
  silent: boolean;
  /** The node checks that its newest reports passed, and those of which it has an open finding. */
  passing: string[];
  failing: string[];
  /** The ids of inventories. */
  listedBy: number[];
  dueAt: number | null;
  retiredAt: number | null;
  retiredAs: Resolution | null;
}

export interface SubjectState extends SubjectProfile {
  /** Of a new one, 0 until it is saved. */
  id: number;
  /** The newest `observedAt` of its own reports. */
  lastSeen: number | null;
  lastArrival: number | null;
  tracking: Tracking;
  /** By check, then target and key. Holds the open and the retired ones. */
  findings: Map<string, Map<string, FindingState>>;
  /** As loaded, to tell what changed. */
  stored: SubjectProfile;
  /** It has no row yet. */
  isNew: boolean;
  /** The reports to keep for its page, packed. They are only ever replaced, so they are not loaded. */
  snapshots?: Map<NodeKind, { packed: string; identifiers?: number[] }>;
  /** What `basisOf` last gave, since each report asks for it, and so does the save. */
  basis?: { of: unknown[]; hash: string };
  /** The rest is loaded only for the kinds of report that need it. Values are JSON; null is a deletion. */
  bootLog?: BootLog;
  memory?: Tracked<string | null>;
  cluster?: ClusterState;
  scanChecks?: Tracked<ScanCheckState | null>;
}

type Row = Pick<SubjectState, 'id' | 'lastSeen' | 'lastArrival' | 'tracking' | 'isNew'>;

// Spelt out, with every field present, so that all subjects have one shape: spreading them made ingest a third slower.
export function subjectOf(stored: SubjectProfile, { id, lastSeen, lastArrival, tracking, isNew }: Row): SubjectState {
  const { key, name, labels, regionId, verdict, silent, passing, failing, listedBy, dueAt, retiredAt, retiredAs } =
    stored;
  // prettier-ignore
  return {
    key, name, labels, regionId, verdict, silent, passing, failing, listedBy, dueAt, retiredAt, retiredAs,
    id, lastSeen, lastArrival, tracking, stored, isNew, findings: new Map(),
    snapshots: undefined, basis: undefined, bootLog: undefined, memory: undefined, cluster: undefined, scanChecks: undefined,
  };
}

// prettier-ignore
export const newSubject = (key: string, scope?: string) =>
  subjectOf(
    {
      key, name: null, labels: scope ? { scope } : {}, regionId: null, verdict: null, silent: false, passing: [], failing: [],
      listedBy: [], dueAt: null, retiredAt: null, retiredAs: null,
    },
    { id: 0, lastSeen: null, lastArrival: null, tracking: {}, isNew: true },
  );

/** It has reported as a node, or a list has had it. Clusters, repositories and inventories are not nodes. */
export const isNode = ({ tracking: { newest, listing } }: Pick<SubjectState, 'tracking'>) =>
  (newest?.metadata ?? newest?.boot ?? listing) !== undefined;

/** The image of a listed node that should report, while nothing is known of its boot. */
export function awaitedImageOf({ tracking: { listing, lastSignOfLife, boots }, labels, retiredAt }: SubjectState) {
  const isAwaited = listing?.expectsAgent && listing.state === 'running' && retiredAt === null;
  return isAwaited && lastSignOfLife === undefined && !boots ? (labels.image ?? labels.cloudImage) : undefined;
}

/** A map that knows which keys have been put since it was loaded. */
export class Tracked<Value> extends Map<string, Value> {
  readonly changed = new Map<string, Value>();

  put(key: string, value: Value) {
    if (this.get(key) === value) return;
    this.set(key, value);
    this.changed.set(key, value);
  }
}

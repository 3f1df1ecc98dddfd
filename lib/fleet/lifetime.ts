// Subjects that go away, and senders that go quiet.
import { NEVER_REPORTED } from '@/lib/checks/boot/causes';
import type { Thresholds } from '@/lib/checks/thresholds';
import { afterUptime } from './downtime';
import { allOpenFindingsOf, resolveFinding } from './findings';
import { breakPromise } from './promises';
import type { SubjectState } from './subject';
import type { Workset } from './workset';

const lastHeardOf = ({ tracking: { newest = {}, listing } }: SubjectState) =>
  Math.max(listing?.at ?? 0, ...Object.values(newest).map(({ at }) => at));

/** Resolves its findings and takes it out of the counts. Its history stays. Returns how many findings were open. */
export function retire(
  work: Workset,
  subject: SubjectState,
  as: 'retired' | 'expired',
  at: number,
  droppedBy?: number,
): number {
  const open = allOpenFindingsOf(subject);
  const isRepeat = droppedBy !== undefined && droppedBy === subject.tracking.retirement?.droppedBy;
  // Nobody said that an expired one is gone, so any word newer than its last brings it back, however late that arrives.
  subject.tracking.retirement = {
    at: as === 'expired' ? lastHeardOf(subject) : at,
    listedBy: subject.listedBy,
    droppedBy,
    isRepeat,
  };
  if (open.some(({ cause }) => cause === NEVER_REPORTED)) subject.tracking.wasMissed = true;
  for (const finding of open) resolveFinding(work, subject, finding, as, at);
  Object.assign(subject, { retiredAt: at, retiredAs: as, listedBy: [], passing: [] });
  Object.assign(subject.tracking, {
    ttlSeconds: undefined,
    promises: undefined,
    missedBy: undefined,
    parts: undefined,
  });
  if (subject.tracking.listing) subject.tracking.listing.inventoryId = undefined;
  work.touched.add(subject);
  return open.length;
}

/**
 * Ends a retirement, and gives the node back to its inventories, so that they can retire it again: its report may be a
 * deleted node's last. The one that dropped it is left out if another list brought it back.
 */
export function bringBack(subject: SubjectState, by: 'report' | 'listing') {
  if (subject.retiredAt === null) return;
  const { listedBy = [], droppedBy, isRepeat } = subject.tracking.retirement ?? {};
  const lists = by === 'report' && !isRepeat ? listedBy : listedBy.filter((inventory) => inventory !== droppedBy);
  Object.assign(subject, { retiredAt: null, retiredAs: null, listedBy: lists });
}

interface Deadline {
  at: number;
  apply(): void;
}

/** How long after `lastArrival` its `ttlSeconds` retires it. A node waits for the metadata report that it promised. */
export function lifetimeMs({ tracking: { ttlSeconds, promises } }: SubjectState, { overdueFactor }: Thresholds) {
  return ttlSeconds && Math.max(ttlSeconds, (promises?.metadata?.everySeconds ?? 0) * overdueFactor) * 1000;
}

function deadlinesOf(work: Workset, subject: SubjectState): Deadline[] {
  const { promises } = subject.tracking;
  const deadlines: Deadline[] = [];
  for (const [id, promised] of Object.entries(promises ?? {})) {
    if (!promised) continue;
    const { arrivedAt, everySeconds } = promised;
    const at = afterUptime(work.downtimes, arrivedAt, everySeconds * work.thresholds.overdueFactor * 1000);
    deadlines.push({ at, apply: () => breakPromise(work, subject, id, promised, at) });
  }
  const livesMs = lifetimeMs(subject, work.thresholds);
  if (livesMs && subject.lastArrival !== null) {
    const at = afterUptime(work.downtimes, subject.lastArrival, livesMs);
    deadlines.push({ at, apply: () => retire(work, subject, 'expired', at) });
  }
  return deadlines.sort((one, other) => one.at - other.at);
}

/** May be too early, if downtimes were not loaded or one comes later: `applyDeadlines` then only moves it. */
export const nextDeadline = (work: Workset, subject: SubjectState) => deadlinesOf(work, subject)[0]?.at ?? null;

export function applyDeadlines(work: Workset, subject: SubjectState) {
  work.touched.add(subject);
  for (const { at, apply } of deadlinesOf(work, subject)) {
    if (at > work.now || subject.retiredAt !== null) return;
    work.beginChangeSet(at);
    apply();
  }
}

// Folds one report into the subjects in memory. No database here: see commit.ts.
import { hash } from 'node:crypto';
import { COLLECTION_CHECK, judgeConsoles, judgeList } from '@/lib/checks/collection';
import type { FieldError } from '@/lib/contract/problem';
import type { Report } from '@/lib/contract/report';
import { isNoList, type InventoryReport } from '@/lib/contract/report/inventory';
import { normalizeLabels } from '@/lib/contract/report/labels';
import { applyResult } from '@/lib/fleet/findings';
import { relabel } from '@/lib/fleet/labels';
import { bringBack } from '@/lib/fleet/lifetime';
import { identifiersOfNode } from '@/lib/fleet/nodes/search/identifiers';
import { packSnapshot } from '@/lib/fleet/nodes/snapshot';
import { keepPromise } from '@/lib/fleet/promises';
import type { SubjectState } from '@/lib/fleet/subject';
import type { Workset } from '@/lib/fleet/workset';
import { refusalOf } from './authorise/subject';
import { beginRecording } from './boot';
import { applyController } from './controller';
import { placeAmongDatedAhead } from './dated-ahead';
import { ACCEPTED, isFromConsole, isFromNode, STALE } from './delivery';
import type { Arrived, Delivery, Folded, NodeDelivery, Slice } from './delivery';
import { noteFacts } from './facts';
import { isRepeatable, keepFingerprint } from './fast-path/fingerprint';
import { tooOldNote } from './history';
import { adopt, identify } from './identify';
import { applyBootBeforeConsole, applyMisdatedReport, applyNodeReport, applyStaleMetadata } from './node';
import { applyScan, currentChecksOf } from './scan/fold';
import { judgeClock, settleTime } from './sender-clock';

/** Only the subject's newest report, of whatever kind, may change what is known of it; an older one fills gaps. */
function applyEnvelope({ work, subject, report, at }: Delivery) {
  const isNewest = at >= (subject.lastSeen ?? at);
  const given = normalizeLabels(report.labels, subject.labels.platform);
  relabel(work, subject, isNewest ? given : { ...given, ...subject.labels });
  if (report.name && (isNewest || !subject.name)) work.rename(subject, report.name);
  bringBack(subject, 'report');
  if (!isNewest) return;

  const { tracking } = subject;
  if (isFromConsole(report)) tracking.ttlSeconds = report.ttlSeconds ?? tracking.ttlSeconds;
  else [subject.lastSeen, tracking.ttlSeconds] = [at, report.ttlSeconds ?? undefined];
  if (tracking.listing)
    tracking.listing.labelNames = tracking.listing.labelNames.filter((name) => !Object.hasOwn(given, name));
}

function isCurrent(delivery: Delivery) {
  const { subject, report, at } = delivery;
  if (report.kind === 'scan' && report.checks.length > 0) return currentChecksOf({ ...delivery, report }).length > 0;
  const { newest, inProgress } = subject.tracking;
  return at >= (newest?.[report.kind]?.at ?? at) && at >= (inProgress?.[report.kind]?.at ?? at);
}

const NO_ENVELOPE = Object.fromEntries(
  ['kind', 'subject', 'observedAt', 'name', 'labels', 'ttlSeconds'].map((name) => [name, undefined]),
);

/** What it says besides its envelope, as JSON, and a hash of all that it says. A node's leaves out the time. */
function contentOf(report: Report) {
  const body = JSON.stringify({ ...report, ...NO_ENVELOPE });
  const dated = isFromNode(report) ? [] : [report.observedAt];
  const envelope = JSON.stringify([report.name, report.labels, report.ttlSeconds, ...dated]);
  return { body, digest: hash('sha256', envelope + body, 'base64url').slice(0, 12) };
}

function noteNewest({ subject: { tracking }, report, at }: Delivery, digest: string) {
  if (at >= (tracking.newest?.[report.kind]?.at ?? at)) (tracking.newest ??= {})[report.kind] = { at, digest };
}

function keepSnapshot({ subject, report }: NodeDelivery, body: string) {
  const identifiers = report.kind === 'metadata' ? identifiersOfNode(subject, report) : undefined;
  (subject.snapshots ??= new Map()).set(report.kind, { packed: packSnapshot(body), identifiers });
}

function applyFromNode(delivery: NodeDelivery, { fingerprint, arrivedAt }: Arrived): Folded {
  const { work, subject, report, at } = delivery;
  const newest = subject.tracking.newest?.[report.kind];
  const { body, digest } = contentOf(report);
  if (digest === newest?.digest && at === newest.at) return ACCEPTED;

  applyEnvelope(delivery);
  if (report.kind === 'metadata') noteFacts({ ...delivery, report });
  noteNewest(delivery, digest);
  // A collector reads a good console once, so a node that has no agent has not fallen silent an hour later.
  const isOnlyWatched = isFromConsole(report) && subject.tracking.listing?.isWatched && subject.lastSeen === null;
  // Boot reports must not keep old metadata looking fresh.
  if (report.kind === 'metadata' || !(subject.tracking.newest?.metadata || isOnlyWatched)) {
    subject.tracking.lastHeard = Math.max(arrivedAt, subject.tracking.lastHeard ?? 0);
    subject.silent = false;
  }
  if (report.kind === 'metadata')
    keepPromise(work, subject, 'metadata', { at, arrivedAt, everySeconds: report.expectEverySeconds });
  // The fast path finds a report's findings by their `last_seen`, so two reports of one time leave no fingerprint.
  const mayRepeat = at !== newest?.at && isRepeatable(delivery);
  keepFingerprint(delivery, mayRepeat ? fingerprint : undefined, applyNodeReport(delivery));
  if (digest !== newest?.digest) keepSnapshot(delivery, body);
  return ACCEPTED;
}

/** A report counts as the newest only with its last slice, so that a retry of one that was cut short is not skipped. */
function noteProgress({ subject: { tracking }, report: { kind }, at }: Delivery, { digest, isLast }: Slice) {
  const earlier = tracking.inProgress?.[kind];
  const current = isLast ? undefined : { ...earlier, digest, at, interrupts: earlier !== undefined };
  const byKind = { ...tracking.inProgress, [kind]: current };
  tracking.inProgress = Object.values(byKind).some(Boolean) ? byKind : undefined;
}

/** What a list's sender says of its own work. */
function applyCollection({ work, subject, report, at }: Delivery<InventoryReport>, isList: boolean) {
  if (isList || report.failure) applyResult(work, subject, COLLECTION_CHECK, judgeList(report), at);
  if (report.consoles) applyResult(work, subject, COLLECTION_CHECK, judgeConsoles(report.consoles), at);
}

function applyCurrent(delivery: Delivery, arrived: Arrived): Folded {
  const { work, subject, report, at } = delivery;
  if (isFromNode(report)) return applyFromNode({ work, subject, report, at }, arrived);
  const { slice } = arrived;
  if (report.kind === 'inventory' && !slice && isNoList(report)) {
    applyEnvelope(delivery);
    keepPromise(work, subject, report.kind, { ...arrived, everySeconds: report.expectEverySeconds });
    applyCollection({ work, subject, report, at }, false);
    return ACCEPTED;
  }
  const digest = slice?.digest ?? contentOf(report).digest;
  // A list from a fast clock gets a later time when it is sent again, and must not count as the second list that
  // confirms a shrink.
  if (digest === subject.tracking.newest?.[report.kind]?.digest) return ACCEPTED;

  applyEnvelope(delivery);
  if (slice) noteProgress(delivery, slice);
  if (report.kind === 'scan') applyScan({ work, subject, report, at }, arrived);
  if (slice && !slice.isLast) return { status: 'accepted', goesOnIn: subject };

  noteNewest(delivery, digest);
  if (report.kind === 'scan') return ACCEPTED;
  const everySeconds = report.expectEverySeconds;
  // An audit log, or a controller's own writes, is no sign that anyone still watches the cluster.
  const isOnlyWrites = report.kind === 'controller' && !everySeconds && !report.states?.length;
  if (!isOnlyWrites) keepPromise(work, subject, report.kind, { ...arrived, everySeconds });
  if (report.kind === 'inventory') {
    subject.tracking.notes = report.notes ?? undefined;
    applyCollection({ work, subject, report, at }, true);
  } else applyController({ work, subject, report, at });
  return ACCEPTED;
}

const staleScan = ({ subject }: Report): Folded => ({
  status: 'stale',
  note:
    `The scan of ${subject} is dated before the one that is stored, or before a retirement, so it changed nothing. ` +
    "If it is in fact newer, check its observedAt and its sender's clock.",
});

/** A stale report changes no current state, but may still add to history, or to a controller's writes. */
function applyStale(delivery: Delivery, isFromBeforeRetirement: boolean): Folded {
  const { report } = delivery;
  if (report.kind === 'metadata') applyStaleMetadata({ ...delivery, report });
  if (report.kind === 'metadata' && !isFromBeforeRetirement) noteFacts({ ...delivery, report });
  if (report.kind === 'controller' && !isFromBeforeRetirement) applyController({ ...delivery, report });
  return report.kind === 'scan' ? staleScan(report) : STALE;
}

function apply(work: Workset, subject: SubjectState, arrived: Arrived, isTimeGuessed = false): Folded {
  const { report, at, arrivedAt } = arrived;
  const delivery = { work, subject, report, at };
  const isFromBeforeRetirement = at <= (subject.tracking.retirement?.at ?? -1);
  const isStale = isFromBeforeRetirement || !isCurrent(delivery);
  const record = report.kind === 'boot' ? beginRecording({ ...delivery, report }, arrived) : undefined;
  const applied = isStale ? applyStale(delivery, isFromBeforeRetirement) : applyCurrent(delivery, arrived);
  const note = tooOldNote(delivery);
  const folded = note ? { ...applied, note } : applied;
  record?.(isStale);
  if (subject.retiredAt !== null) return folded;

  subject.lastArrival = Math.max(arrivedAt, subject.lastArrival ?? arrivedAt);
  work.touched.add(subject);
  // A console's report comes from whoever fetched the log, and says nothing of the node's clock.
  if (isFromConsole(report)) return folded;
  const isMisdated = judgeClock(work, subject, arrived, isStale) || (isStale && isTimeGuessed);
  if (isMisdated && isFromNode(report)) applyMisdatedReport({ work, subject, report, at: arrivedAt });
  else if (isStale && !isFromBeforeRetirement && report.kind === 'boot')
    applyBootBeforeConsole({ ...delivery, report });
  return folded;
}

/** The time at which the report counts. All slices of one report, and of its retries, count at the time of the first. */
function timeOf(subject: SubjectState, arrived: Arrived): { at: number; isGuess?: boolean } {
  const begun = subject.tracking.inProgress?.[arrived.report.kind];
  if (begun && begun.digest === arrived.slice?.digest) return begun;
  const at = settleTime(subject, arrived);
  return placeAmongDatedAhead(subject, at === arrived.at ? arrived : { ...arrived, at });
}

/** The subject that the report is about, or why it is refused. Changes nothing. */
export function admit(work: Workset, { report, sender: { binding } }: Arrived): SubjectState | FieldError {
  const subject = identify(work, report, binding?.labels);
  return ('message' in subject ? subject : binding && refusalOf(subject, report, binding)) ?? subject;
}

/** Returns what became of the report, or why it was refused, in which case nothing has changed. */
export function foldReport(work: Workset, arrived: Arrived): Folded | FieldError {
  const subject = admit(work, arrived);
  if ('message' in subject) return subject;
  const { at, isGuess } = timeOf(subject, arrived);
  work.beginChangeSet(at);
  adopt(work, arrived.report, subject);
  return apply(work, subject, at === arrived.at ? arrived : { ...arrived, at }, isGuess);
}

// Folds one report into the subjects in memory. No database here: see load.ts and save.ts.
import { hash } from 'node:crypto';
import type { Binding } from '@/lib/contract/binding';
import { normalizeLabels } from '@/lib/report/labels';
import { applyController } from './kinds/controller';
import type { Delivery } from './kinds/delivery';
import { applyInventory } from './kinds/inventory';
import { applyNodeReport, applyStaleMetadata } from './kinds/node';
import { applyScan, currentChecksOf } from './kinds/scan';
import { relabel } from './labels';
import { bringBack, keepPromise } from './lifetime';
import type { Printed } from './repeats/glance';
import { noteSteady, speaksForItself } from './repeats/steady';
import { packSnapshot } from './snapshot';
import type { Workset } from './workset';

export interface Arrived {
  report: Printed;
  arrivedAt: number;
  /** `observedAt`, but never later than the arrival. */
  at: number;
  /** That of the sender's token. */
  binding?: Binding;
}

/** Only the subject's newest report, of whatever kind, may change what is known of it; an older one fills gaps. */
function applyEnvelope({ work, subject, report, at }: Delivery) {
  const isNewest = at >= (subject.lastSeen ?? at);
  const given = normalizeLabels(report.labels, subject.labels.platform);
  relabel(work, subject, isNewest ? given : { ...given, ...subject.labels });
  if (report.name && (isNewest || !subject.name)) subject.name = report.name;
  bringBack(subject, 'report');
  work.touched.add(subject);
  if (!isNewest) return;

  const { tracking } = subject;
  subject.lastSeen = at;
  tracking.ttlSeconds = report.ttlSeconds ?? undefined;
  if (tracking.listing)
    tracking.listing.labelNames = tracking.listing.labelNames.filter((name) => !Object.hasOwn(given, name));
}

function isCurrent(delivery: Delivery) {
  const { subject, report, at } = delivery;
  if (report.kind === 'scan' && report.checks.length > 0) return currentChecksOf({ ...delivery, report }).length > 0;
  return at >= (subject.tracking.newest?.[report.kind]?.at ?? at);
}

const ENVELOPE = new Set(['kind', 'subject', 'observedAt', 'name', 'labels', 'ttlSeconds', 'print']);

/** What it says besides its envelope, as JSON, and a hash of all that it says but its time. */
function contentOf(report: Printed) {
  const body = JSON.stringify(Object.fromEntries(Object.entries(report).filter(([name]) => !ENVELOPE.has(name))));
  const envelope = JSON.stringify([report.name, report.labels, report.ttlSeconds]);
  return { body, digest: hash('sha256', envelope + body, 'base64url').slice(0, 12) };
}

export function foldReport(work: Workset, arrived: Arrived): 'accepted' | 'stale' {
  const { report, at } = arrived;
  const subject = work.subject(report.subject);
  const delivery = { work, subject, report, at };
  work.beginStep(at);

  const isFromBeforeRetirement = at <= (subject.tracking.retirement?.at ?? -1);
  if (isFromBeforeRetirement || !isCurrent(delivery)) {
    if (report.kind === 'metadata') applyStaleMetadata({ ...delivery, report });
    if (report.kind === 'controller' && !isFromBeforeRetirement) applyController({ ...delivery, report });
    return 'stale';
  }

  const newest = subject.tracking.newest?.[report.kind];
  const { body, digest } = contentOf(report);
  if (at === newest?.at && digest === newest.digest) return 'accepted';

  applyEnvelope(delivery);
  if (at >= (newest?.at ?? at)) (subject.tracking.newest ??= {})[report.kind] = { at, digest };
  if (report.kind === 'metadata' || report.kind === 'boot') {
    if (digest !== newest?.digest) (subject.snapshots ??= new Map()).set(report.kind, packSnapshot(body));
    const fromNode = { work, subject, report, at };
    // A repeat knows its findings by their time, which another report of the same moment would share.
    const print = at !== newest?.at && speaksForItself(fromNode) ? report.print : undefined;
    noteSteady(fromNode, print, applyNodeReport(fromNode));
    return 'accepted';
  }

  keepPromise(work, subject, report, arrived);
  if (report.kind === 'inventory') applyInventory({ ...delivery, report });
  else if (report.kind === 'controller') applyController({ ...delivery, report });
  else applyScan({ ...delivery, report });
  return 'accepted';
}

// A healthy node that sends the very same text again, with a later time, changes nothing but times. So after judging a
// report, ingest notes its print on the node. absorb.ts then stores its repeats without parsing or judging them.
import { hash } from 'node:crypto';
import type { NodeKind } from '@/lib/report';
import { STEP_MS } from '@/lib/time';
import type { SubjectState } from '../state';

/** All that a repeat would put back, had another report or a list changed it. */
function basisOf({ name, labels, tracking }: SubjectState) {
  // The database returns labels in an order of its own.
  const names = Object.keys(labels).sort();
  const facts = [name, names, names.map((each) => labels[each]), tracking.ttlSeconds, tracking.listing?.labelNames];
  return hash('sha256', JSON.stringify(facts), 'base64url').slice(0, 11);
}

function hasOpenFinding({ findings }: SubjectState) {
  for (const byKey of findings.values()) for (const { resolution } of byKey.values()) if (!resolution) return true;
  return false;
}

export const canBeSteady = (subject: SubjectState) => subject.retiredAt === null && !hasOpenFinding(subject);

/** After any change to a subject: its prints stay only if it is still what their reports made it. */
export function reviewSteady(subject: SubjectState) {
  const { tracking } = subject;
  if (tracking.steady && !(canBeSteady(subject) && tracking.steady.basis === basisOf(subject)))
    tracking.steady = undefined;
}

/** After a node's report has been judged. It takes the place of the last one of its kind, print or no print. */
export function noteSteady(subject: SubjectState, kind: NodeKind, at: number, print: string | undefined) {
  const { tracking } = subject;
  if (tracking.steady) tracking.steady[kind] = undefined;
  if (!print || at !== subject.lastSeen || !canBeSteady(subject)) return;

  const basis = basisOf(subject);
  if (tracking.steady?.basis !== basis) tracking.steady = { basis };
  // The next hour's history must count the node, and its `due_at` must move on before it comes.
  const endOfHour = at - (at % STEP_MS.hour) + STEP_MS.hour;
  tracking.steady[kind] = [print, Math.min(endOfHour, at + Math.floor((tracking.ttlSeconds ?? Infinity) * 500))];
}

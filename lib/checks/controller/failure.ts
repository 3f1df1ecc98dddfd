import { clip, listOf, plural } from '@/lib/base/text/wording';
import { BOOT_IMAGE, describeSkip, UNKNOWN_ACTOR } from '@/lib/contract/report/controller';
import type { FightEnd, HotLoopEvidence } from '../evidence';
import type { Failure } from '../result';
import { rivalsIn } from './actors';
import { gapsAmong } from './cluster';
import type { FieldReport, Loop } from './hot-loop';
import { type ClusterMemory, type FieldMemory, fieldKey } from './memory';
import { remedyFor, remedyText } from './remedy';
import { partsOf } from './step';

const SHOWN_WRITES = 40;

export const fieldName = (field: string) => (field === BOOT_IMAGE ? 'the boot image' : field);

const actorNames = (actors: string[]) =>
  listOf(actors.map((actor) => (actor === UNKNOWN_ACTOR ? 'an unknown actor' : actor)));

const ENDS: Record<FightEnd['how'], string> = {
  fixed: 'was fixed',
  quiet: 'went quiet, but the reports cannot show a fix',
  'opted-out': 'stopped only because updates were opted out',
  skipped: 'stopped because the controller now skips it',
  deleted: 'ended when the object was deleted',
  closed: 'is closed, and its end was not seen',
};

function summariseEnd({ resource, field, value, target }: HotLoopEvidence, { how, skipped }: FightEnd) {
  const why = skipped ? ` (${describeSkip(skipped).replace(/^./, (first) => first.toLowerCase())})` : '';
  const miss = target !== null && value !== target ? `, where the target was ${clip(target, 80)}` : '';
  const left = value === null ? '' : ` It ended on ${clip(value, 80)}${miss}.`;
  return `The fight over ${fieldName(field)} of ${resource} ${ENDS[how]}${why}.${left}`;
}

export function summarise(cause: string, evidence: HotLoopEvidence): string {
  const { resource, field, actors, rivals = [], rounds, limit, value, gaveUp } = evidence;
  if (evidence.ended) return summariseEnd(evidence, evidence.ended);
  const what = `${fieldName(field)} of ${resource}`;
  if (cause === 'autoscalers')
    return `The autoscalers ${listOf(actors.map((actor) => partsOf(actor).name))} have the same target, ${resource}.`;
  if (cause === 'oscillation') return `One name, ${actorNames(actors)}, keeps changing ${what} back and forth.`;
  if (gaveUp) {
    const against = rivals.length > 0 ? `a fight with ${actorNames(rivals)}` : 'a hot loop';
    return `The controller has given up on ${what} after ${against}${value === null ? '' : `; ${clip(value, 80)} is in place`}.`;
  }
  if (actors.length < 2) return `The controller reported a hot loop on ${what}.`;
  const next = field === BOOT_IMAGE && rounds === limit - 1 ? ', and one more degrades the cluster' : '';
  return `A fight between ${actorNames(actors)} over ${what} has gone ${plural(rounds, 'round')}${next}.`;
}

export function hotLoopFailure(
  { cause, severity, ...loop }: Loop,
  { resource, field }: FieldReport,
  known: { field: FieldMemory; cluster: ClusterMemory; namedBy: string[]; limit: number },
): Failure<HotLoopEvidence> {
  const shown = known.field.writes.slice(-SHOWN_WRITES);
  const writes = shown.map(({ at, actor, from, to, client, coarse }) => ({
    at: new Date(at).toISOString(),
    actor,
    from,
    to,
    ...(client && { client }),
    ...(coarse && { coarse }),
  }));
  const evidence: HotLoopEvidence = {
    resource,
    field,
    ...loop,
    limit: known.limit,
    writes,
    rivals: cause === 'oscillation' ? [] : rivalsIn({ ...loop, field, writes }),
    namedBy: known.namedBy,
    gaps: gapsAmong(shown, resource, known.cluster),
    ...(known.field.location && { location: known.field.location }),
    ...(field === BOOT_IMAGE && known.cluster.facts && { cluster: known.cluster.facts }),
  };
  return {
    key: fieldKey(evidence),
    cause,
    severity,
    facet: field,
    summary: summarise(cause, evidence),
    evidence,
    remediation: remedyText(remedyFor(cause, evidence)),
  };
}

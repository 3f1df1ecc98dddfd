// `controller.off-target`: a managed field that stays wrong, though nobody fights over it.
import { isDeepStrictEqual } from 'node:util';
import { clip } from '@/lib/base/text/wording';
import { iso } from '@/lib/base/time';
import { BOOT_IMAGE, type ControllerReport, type ControllerState } from '@/lib/contract/report/controller';
import type { OffTargetEvidence } from '../evidence';
import type { Ending, Failure, Verdicts } from '../result';
import { type ControllerContext, HOT_LOOP, OFF_TARGET, resultsOf, usableIn } from './index';
import { CLUSTER_MEMORY_KEY, type ClusterMemory, type FieldMemory, fieldKey, findingMemoryKey } from './memory';
import { CONTROLLER_LOG, remedyText } from './remedy';
import { hasIntent, nextStanding, type Standing } from './standing';
import { type RemedyStep, showOwners } from './step';

export interface Standings {
  get(key: string): Standing | null | undefined;
  /** Null deletes it. */
  put(key: string, standing: Standing | null): void;
}

export function summariseOffTarget({ resource, field, value, target }: OffTargetEvidence, withValues = true) {
  const values = `: it is ${value === null ? 'not set' : clip(value, 120)}, and should be ${clip(target, 120)}`;
  return `${field === BOOT_IMAGE ? 'The boot image' : `The field ${field}`} of ${resource} is off its target${withValues ? values : ''}.`;
}

function remedyOf({ resource, field }: OffTargetEvidence): RemedyStep[] {
  const findWriter = {
    title: 'See who set it',
    actions: [{ text: 'The manager that owns the field made the last change.', command: showOwners(resource) }],
  };
  if (field !== BOOT_IMAGE) {
    const text = 'It has not put the target back. Check that it runs, and read its log.';
    return [findWriter, { title: "Check the field's controller", actions: [{ text }] }];
  }
  const ask = [
    {
      text: 'It should have replaced this image within seconds. Its conditions count the machine sets that it updated, skipped and failed on.',
      command: "oc get machineconfiguration cluster -o 'jsonpath={.status.conditions}'",
    },
    { text: 'Its log gives the reason for each.', command: CONTROLLER_LOG },
  ];
  const text = 'If the image is meant to stay, opt the machine set out of updates, or allowlist this finding.';
  return [
    { title: 'Ask the controller', actions: ask },
    findWriter,
    { title: 'Or keep the image', actions: [{ text }] },
  ];
}

function failureOf(evidence: OffTargetEvidence): Failure<OffTargetEvidence> {
  return {
    key: fieldKey(evidence),
    cause: 'off-target',
    severity: 'warning',
    facet: evidence.field,
    summary: summariseOffTarget(evidence),
    evidence,
    remediation: remedyText(remedyOf(evidence)),
  };
}

function endingOf({ value, target, managed }: Standing, state: ControllerState): Ending | undefined {
  if (state.value !== undefined && target !== null && value === target) return 'fixed';
  return managed === false ? 'unreported' : undefined;
}

/** Brings the standings up to date and judges them. Call it once the report's hot loops have been applied. */
export function judgeTargets(sent: ControllerReport, context: ControllerContext, standings: Standings) {
  // A stale report's writes can change a standing, but must not date it back.
  const { memory, newestObservedAt: at, thresholds } = context;
  const report = usableIn(sent, context);
  const { facts } = (memory.get(CLUSTER_MEMORY_KEY) ?? {}) as ClusterMemory;
  const loops = context.openFindings(HOT_LOOP);
  const contested = new Set(loops.map(({ key }) => key));
  const fights = new Set(loops.filter(({ cause }) => cause === 'fight').map(({ key }) => key));
  const open = new Set(context.openFindings(OFF_TARGET).map(({ key }) => key));
  const verdicts: Verdicts<OffTargetEvidence> = { failures: [], endings: new Map() };
  for (const key of open) if (fights.has(key)) verdicts.endings.set(key, 'superseded');

  const states = new Map(report.states?.map((state) => [fieldKey(state), state]));
  const places = new Map([...(report.writes ?? []), ...states.values()].map((place) => [fieldKey(place), place]));
  for (const [key, { resource, field }] of places) {
    const [before, state] = [standings.get(key) ?? undefined, states.get(key)];
    if (state?.deleted) {
      if (before) standings.put(key, null);
      if (open.has(key)) verdicts.endings.set(key, 'retired');
      continue;
    }
    const isKept = before || contested.has(key) || (state && hasIntent(state));
    const known = isKept && (memory.get(findingMemoryKey(key)) as FieldMemory | undefined);
    if (!known) continue;

    const isPaused = field === BOOT_IMAGE && facts?.isUpgrading === true;
    const news = { resource, field, state, memory: known, at, fromFile: report.fromFile === true, isPaused };
    const standing = nextStanding(before, news);
    if (!isDeepStrictEqual(standing, before)) standings.put(key, standing);
    if (!state || fights.has(key)) continue;

    const { value, target, offTargetSince: since } = standing;
    const isDue = since !== null && (open.has(key) || at - since >= thresholds.offTargetSeconds * 1000);
    if (isDue && target !== null && state.value !== undefined) {
      verdicts.failures.push(failureOf({ resource, field, value, target, since: iso(since), owner: known.owner }));
    }
    const ending = open.has(key) && endingOf(standing, state);
    if (ending) verdicts.endings.set(key, ending);
  }
  return resultsOf(verdicts);
}

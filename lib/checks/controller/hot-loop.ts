// Judges one field: whether actors fight over it, and whether a fight has been quiet for long enough to end.
import {
  BOOT_IMAGE,
  type ControllerGap,
  type ControllerState,
  type ControllerWrite,
} from '@/lib/contract/report/controller';
import type { Severity } from '@/lib/contract/report/fields';
import type { HotLoopEvidence } from '../evidence';
import type { Ending, OpenFinding } from '../result';
import type { Thresholds } from '../thresholds';
import { isReplicaCount } from './actors';
import { gapConcerns } from './cluster';
import {
  actorsIn,
  compacted,
  countRounds,
  currentValue,
  oscillatingActor,
  valueText,
  withoutRounds,
  withWrites,
} from './history';
import type { FieldMemory } from './memory';

const KEPT_ACTORS = 20;
const NEVER = -1;

/** What one report says about one field. */
export interface FieldReport {
  resource: string;
  field: string;
  writes: ControllerWrite[];
  state?: ControllerState;
  /** The state was not sent, and repeats the last known value: see compared.ts. */
  isImplied?: boolean;
  /** A condition in this report calls it a hot loop: for the first time, or as it did before. */
  named?: 'newly' | 'again';
  /** The cluster's facts, gaps or conditions changed, so its finding's evidence must be rebuilt. */
  isAffected?: boolean;
}

export interface FieldContext {
  thresholds: Thresholds;
  observedAt: number;
  newestObservedAt: number;
  now: number;
  open: OpenFinding | undefined;
  /** A standing condition calls it a hot loop. */
  isNamed: boolean;
  fromFile: boolean;
  /** The cluster's, this report's included. */
  gaps: ControllerGap[];
}

export interface Loop extends Pick<HotLoopEvidence, 'actors' | 'rounds' | 'value' | 'target' | 'gaveUp'> {
  cause: 'fight' | 'oscillation';
  severity: Severity;
}

function releaseAfter(before: FieldMemory['released'], state: ControllerState): FieldMemory['released'] {
  if (state.deleted) return 'deleted';
  if (state.managed === false) return 'opted-out';
  return state.managed || before === 'deleted' ? undefined : before;
}

/** Merges a reported state into the memory. Fields that it omits keep their values, and a repeat changes nothing. */
function withState(before: FieldMemory, state: ControllerState, at: number): FieldMemory {
  const field = { ...before, released: releaseAfter(before.released, state) };
  if (!field.released) delete field.released;
  if (state.target !== undefined) field.target = valueText(state.target) || null;
  if (state.location) field.location = state.location;
  if (state.value !== undefined) {
    if (state.owner) field.owner = state.owner;
    else delete field.owner;
    const value = valueText(state.value);
    const lastWriteAt = field.writes.at(-1)?.at ?? -1;
    const isOvertaken = field.seen && field.seen.at < lastWriteAt && lastWriteAt <= at;
    if (field.seen?.value !== value || isOvertaken) field.seen = { value, at };
  }
  return field;
}

function findLoop(
  field: FieldMemory,
  reported: FieldReport,
  windowStart: number,
  context: FieldContext,
): Loop | undefined {
  const { thresholds, open } = context;
  const earlier = open?.evidence as HotLoopEvidence | undefined;
  const { current, unsettled } = countRounds(field, windowStart);
  const value = currentValue(field);
  const target = field.target ?? null;
  const isOffTarget = target !== null && value !== undefined && value !== target;
  const isOnTarget = target !== null && value === target;

  // A controller that is one round short of its limit refuses the next, which leaves the wrong value in place.
  const spent = current.filter(
    (streak) => isOffTarget && streak.value === target && streak.rounds >= thresholds.hotLoopCriticalRounds - 1,
  );
  const fights = [...unsettled.filter(({ rounds }) => rounds >= thresholds.hotLoopWarningRounds), ...spent];
  // OpenShift can leave its condition true after an opt-out, so then only a new condition counts.
  const isNamedNow = reported.named === 'newly' || (reported.named === 'again' && !field.released);
  const isFight = fights.length > 0 || isNamedNow || open?.cause === 'fight';

  const counted = field.writes.filter(({ at }) => at >= windowStart && at > (field.settledThrough ?? -1));
  const oscillating = isReplicaCount(reported.field)
    ? undefined
    : oscillatingActor(counted, thresholds.oscillationReturns, thresholds.oscillationWindowSeconds * 1000);
  if (!isFight && !oscillating && !open) return undefined;

  const rounds = [...unsettled, ...spent].reduce((most, each) => Math.max(most, each.rounds), earlier?.rounds ?? 0);
  const isCritical =
    rounds >= thresholds.hotLoopCriticalRounds || spent.length > 0 || isNamedNow || open?.severity === 'critical';
  const actors = fights.length > 0 ? actorsIn(fights, field.writes) : [];
  if (!isFight && oscillating) actors.push(oscillating);
  if (fights.length === 0 && (isNamedNow || context.isNamed)) {
    // Only a condition shows this fight, so the actors are the recent writers and the owner of the wrong value.
    actors.push(...counted.map(({ actor }) => actor), ...(field.owner && !isOnTarget ? [field.owner] : []));
  }
  return {
    cause: isFight ? 'fight' : 'oscillation',
    severity: !isFight ? 'info' : isCritical ? 'critical' : 'warning',
    actors: [...new Set([...(earlier?.actors ?? []), ...actors])].slice(0, KEPT_ACTORS),
    rounds,
    value: value ?? null,
    target,
    gaveUp: spent.length > 0 || (context.isNamed && !isOnTarget) || (isOffTarget && earlier?.gaveUp === true),
  };
}

/** Whether to date new writes by their report. Otherwise a slow clock could make a fight look as if it had ended. */
function areWritesLive(before: FieldMemory, { state }: FieldReport, { open, fromFile }: FieldContext): boolean {
  // A file, or a field's first report, tells of the past.
  if (fromFile) return open !== undefined && state !== undefined;
  return open !== undefined || before.writes.length > 0 || before.seen !== undefined;
}

/** When the field got the value in its reported state, if no known write explains that value. */
function valueSetAt(written: FieldMemory, { state }: FieldReport, observedAt: number): number {
  if (state?.value === undefined) return NEVER;
  const since = state.since ? Math.min(Date.parse(state.since), observedAt) : undefined;
  if (valueText(state.value) === currentValue(written)) return since ?? NEVER;
  const otherValueAt = Math.max(written.seen?.at ?? NEVER, written.writes.at(-1)?.at ?? NEVER);
  return since !== undefined && since >= otherValueAt ? since : observedAt;
}

/** When the field was last fought over, or may have been. `written` is `before` with the reported writes. */
function lastActiveAt(before: FieldMemory, written: FieldMemory, reported: FieldReport, context: FieldContext) {
  const { observedAt } = context;
  const isActiveNow = reported.named === 'newly' || (written !== before && areWritesLive(before, reported, context));
  const gapEnds = context.gaps.filter((gap) => gapConcerns(gap, reported.resource)).map(({ to }) => Date.parse(to));
  return Math.max(
    before.stirredAt ?? NEVER,
    isActiveNow ? observedAt : NEVER,
    valueSetAt(written, reported, observedAt),
    ...gapEnds.map((end) => Math.min(end, observedAt)),
  );
}

/** Whether the state shows a right value. A boot image always has a target, even if nobody has told it. */
function holdsTarget({ target }: FieldMemory, { field, state }: FieldReport): boolean {
  if (state?.value === undefined) return false;
  return target ? valueText(state.value) === target : !state.targetUnknown && field !== BOOT_IMAGE;
}

/** Whether the silence proves a fix: a fight that had gone on would have been reported. */
function provesFix({ writes, location }: FieldMemory, { field, state }: FieldReport, context: FieldContext) {
  // Two snapshots with one value say nothing of the time between them.
  if (context.fromFile && !state?.since) return false;
  // A vSphere template can be replaced under its name, which only a condition shows.
  const isUnseen = writes.length === 0 && location?.pointer.endsWith('/providerSpec/value/template');
  return field !== BOOT_IMAGE || (state?.managed === true && !isUnseen);
}

/** `controller.hot-loop` for one field. With no verdict, an open finding stays as it is. */
export function judgeField(
  before: FieldMemory,
  reported: FieldReport,
  context: FieldContext,
): { field: FieldMemory; verdict?: Loop | Ending } {
  const { thresholds, observedAt } = context;
  const { state } = reported;
  const written = withWrites(before, reported.writes, context.now);
  if (written === before && !state && !reported.named && !reported.isAffected) return { field: before };

  const field = state ? withState(written, state, observedAt) : written;
  if (state?.deleted || state?.managed === false) {
    // The field is deleted or opted out. That ends the fight, but does not show that the rival was fixed.
    return { field: withoutRounds(field, observedAt), verdict: state.deleted ? 'retired' : 'unreported' };
  }

  const windowStart =
    reported.field === BOOT_IMAGE ? 0 : context.newestObservedAt - thresholds.hotLoopWindowSeconds * 1000;
  const loop = findLoop(field, reported, windowStart, context);
  if (!loop) return { field: compacted(field, windowStart) };

  const stirredAt = lastActiveAt(before, written, reported, context);
  // A watcher that has restarted needs two rounds to find the fight again.
  const quietSpells = reported.isImplied && !context.fromFile ? 2 : 1;
  const quietSince = observedAt - quietSpells * thresholds.hotLoopQuietSeconds * 1000;
  const isQuiet = !context.isNamed && Math.max(stirredAt, field.writes.at(-1)?.at ?? -1) <= quietSince;
  if (!isQuiet || !holdsTarget(field, reported)) {
    return { field: compacted({ ...field, stirredAt }, windowStart), verdict: loop };
  }
  const seen = field.seen && { seen: { ...field.seen, at: observedAt } };
  return {
    field: compacted({ ...field, ...seen, settledThrough: quietSince }, windowStart),
    verdict: provesFix(field, reported, context) ? 'fixed' : 'unreported',
  };
}

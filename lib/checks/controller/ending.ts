// What a hot loop's finding says once it has ended.
import type { Resolution } from '@/lib/contract/findings';
import type { ControllerState } from '@/lib/contract/report/controller';
import type { FightEnd, HotLoopEvidence } from '../evidence';
import type { Closing } from '../result';
import { summarise } from './failure';
import { currentValue } from './history';
import type { FieldMemory } from './memory';
import { remedyFor, remedyText } from './remedy';

function remedyAfter(cause: string, evidence: HotLoopEvidence, { how }: FightEnd): string {
  if (how === 'fixed' || how === 'deleted') return 'Nothing is left to do.';
  if (how === 'skipped') return 'The controller no longer updates this, so it is yours to keep current.';
  const steps = remedyFor(cause, evidence);
  if (how === 'opted-out') return remedyText(steps.filter(({ title }) => title !== 'Opt out'));
  return 'No fix was seen. If the fight goes on, a new report of it opens this finding again.';
}

function endOf(resolution: Resolution, state?: ControllerState): FightEnd {
  if (state?.deleted) return { how: 'deleted' };
  if (state?.skipped) return { how: 'skipped', skipped: state.skipped };
  if (state?.managed === false) return { how: 'opted-out' };
  return { how: resolution === 'fixed' ? 'fixed' : 'quiet' };
}

/** For a fight that a report ends. `memory` has that report in it. */
export function closingOf(
  { cause, evidence }: { cause: string; evidence: object },
  resolution: Resolution,
  state?: ControllerState,
  memory?: FieldMemory,
): Closing {
  const loop = evidence as HotLoopEvidence;
  // A discovered fight can end with no word of its value, and the winner may have written since.
  const value = memory && state?.value !== undefined ? (currentValue(memory) ?? null) : null;
  const now = { value: value, target: memory?.target ?? loop.target };
  const ended = endOf(resolution, state);
  // The cluster's facts stay as they were, so the way back in has the selection from before the opt-out.
  const last = { ...loop, ...now, gaveUp: false, ended };
  return { summary: summarise(cause, last), evidence: last, remediation: remedyAfter(cause, last, ended) };
}

/** For one whose end was not recorded, as when it was retired by hand. Its last value is from the middle of the fight. */
export function closingUnseen({ cause, evidence }: { cause: string; evidence: object }) {
  const loop = evidence as HotLoopEvidence;
  if (loop.ended) return undefined;
  const last = { ...loop, value: null, gaveUp: false, ended: { how: 'closed' as const } };
  return { summary: summarise(cause, last), evidence: last };
}

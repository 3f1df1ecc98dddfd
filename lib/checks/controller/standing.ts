// How a field stands: its value, its target, and who looks after it. The list of clusters is made of these.
import { MINUTE_MS } from '@/lib/base/time';
import { BOOT_IMAGE, type ControllerState } from '@/lib/contract/report/controller';
import { currentValue } from './history';
import type { FieldMemory } from './memory';

/** A watcher repeats every state each minute, and a repeat should seldom cost a write. */
const REPORTED_AT_STEP_MS = 10 * MINUTE_MS;

/** Times are epoch milliseconds. */
export interface Standing {
  resource: string;
  field: string;
  value: string | null;
  target: string | null;
  managed: boolean | null;
  skipped: string | null;
  optedOutSince: number | null;
  offTargetSince: number | null;
  reportedAt: number;
}

export interface FieldNews {
  resource: string;
  field: string;
  state?: ControllerState;
  /** With this report in it. */
  memory: FieldMemory;
  at: number;
  fromFile: boolean;
  /** The controller is not expected to write now. */
  isPaused: boolean;
}

/** Whether anybody means the field to have a certain value. Others are of interest only while they are fought over. */
export const hasIntent = ({ field, target, managed }: ControllerState) =>
  field === BOOT_IMAGE || (target ?? managed) != null;

const earliest = (at: number, ...times: (number | string | null | undefined)[]) =>
  Math.min(at, ...times.flatMap((time) => (typeof time === 'string' ? Date.parse(time) : (time ?? []))));

/** What the report omits keeps its value. */
export function nextStanding(before: Standing | undefined, news: FieldNews): Standing {
  const { resource, field, state, memory, at } = news;
  const known = currentValue(memory);
  const value = known === undefined ? (before?.value ?? null) : known;
  const remembered = memory.target === undefined ? (before?.target ?? null) : memory.target;
  // An old target says nothing of a new value: the release may have moved on.
  const isLost = state?.targetUnknown
    ? value !== before?.value || before.target === null
    : before?.target === null && state?.target === undefined;
  const target = isLost ? null : remembered;

  const managed = state?.managed ?? before?.managed ?? null;
  const skipped = (state?.managed == null ? before?.skipped : state.skipped) ?? null;
  const isOptedOut = managed === false && skipped === null;

  const hasValue = known !== undefined || before?.offTargetSince != null;
  const isOff = managed === true && hasValue && target !== null && value !== target && !news.isPaused;
  const offBefore = before?.offTargetSince ?? undefined;
  const wasOnTarget = memory.writes.some((write) => write.to === target && write.at > (offBefore ?? at));
  const toldOff = news.fromFile ? state?.offTargetSince : undefined;

  const isFresh = before && at - before.reportedAt < REPORTED_AT_STEP_MS && value === before.value;
  return {
    ...{ resource, field, value, target, managed, skipped },
    optedOutSince: isOptedOut ? earliest(at, before?.optedOutSince, state?.optedOutSince) : null,
    offTargetSince: isOff ? earliest(at, wasOnTarget ? undefined : offBefore, toldOff) : null,
    reportedAt: isFresh ? before.reportedAt : Math.max(at, before?.reportedAt ?? at),
  };
}

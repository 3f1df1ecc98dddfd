// What to tell a destination of an issue: the difference between what it knows and what is true now. Pure.
import type { IssueStatus } from '@/lib/contract/issues';
import type { DeliveryEvent } from '@/lib/contract/notification-events';
import { isWorse, type Severity } from '@/lib/contract/report/fields';

/** What a destination knows of an issue. */
export interface Thread {
  status: IssueStatus;
  severity: Severity;
  /** The issue was routed here while open, so its changes concern the destination. */
  following: boolean;
  /** A message that the issue is open may have arrived, and none of its end has. See heard.ts. */
  heard: boolean;
  /** The id of the issue's `cause` when it was last checked. */
  causeId: number;
  /** When it was last told that the issue had got better. */
  easedAt: number | null;
  /** Good news waits until then. Each change extends it. */
  flappingUntil: number | null;
  /** When to look again. */
  dueAt: number | null;
}

/** The events of a timeline that leave an issue open, and the notification for each. */
export const CAUSES = {
  opened: 'issue.opened',
  reopened: 'issue.reopened',
  uncovered: 'issue.uncovered',
  'ack-lapsed': 'issue.ack-lapsed',
  unacknowledged: 'issue.ack-lapsed',
} as const;

export interface IssueState {
  status: IssueStatus;
  severity: Severity;
  isRouted: boolean;
  /** The latest of its `CAUSES`. */
  cause: { id: number; type: keyof typeof CAUSES } | null;
}

interface Circumstances {
  now: number;
  flapMs: number;
  /** True for an Alertmanager, which mirrors the current state. The others get a message for each change. */
  mirrors: boolean;
  wanted: readonly string[];
  /** The event of a message about this issue that has not got through yet. */
  unsent?: DeliveryEvent;
}

interface News {
  thread: Thread;
  event?: DeliveryEvent;
  /** Whether the unsent message is no longer the one to send. */
  supersedes: boolean;
}

export const isFiring = ({ following, status }: Pick<Thread, 'following' | 'status'>) => following && status === 'open';

export const differs = (one: Pick<Thread, 'status' | 'severity'>, other: typeof one) =>
  one.status !== other.status || one.severity !== other.severity;

const isOpening = (event?: DeliveryEvent) => Object.values(CAUSES).some((each) => each === event);

export function newsOf(
  known: Thread,
  issue: IssueState,
  { now, flapMs, mirrors, wanted, unsent }: Circumstances,
): News {
  const { status, severity, cause } = issue;
  const hasChanged = differs(known, issue);
  const isOwedEnd = known.following || (hasChanged && !mirrors && unsent === 'issue.resolved');
  const fired = isFiring(known);
  const fires = status === 'open' && (issue.isRouted || (isOwedEnd && !mirrors));
  const began = cause ? CAUSES[cause.type] : 'issue.opened';
  // An ack that was taken back before anyone looked is no news, but one that ran out is.
  const hasLapsed = fires && cause?.type === 'ack-lapsed' && cause.id !== known.causeId;
  const isHigher = isWorse(severity, known.severity);
  const worsens = fires && (!fired || isHigher);
  const eases = fired && status !== 'acknowledged' && !hasLapsed && (!fires || isWorse(known.severity, severity));

  // Bad news never waits. Holding back the good news alone is what keeps a flapping issue quiet.
  if (eases && !unsent && now < (known.flappingUntil ?? 0)) {
    return { thread: { ...known, dueAt: known.flappingUntil }, supersedes: false };
  }

  // Good news means nothing to whoever missed the bad, unless they have chosen not to hear of openings.
  const mayEase = mirrors || known.heard || !wanted.includes('issue.opened');

  /** The events that apply, the most informative first. */
  function candidates(): (DeliveryEvent | false)[] {
    const hasEnded = status === 'resolved' && isOwedEnd && mayEase;
    if (!fires) return [hasEnded && 'issue.resolved', mirrors && fired && 'alerts.ended'];
    const escalated = isHigher && known.status !== 'resolved' && 'issue.escalated';
    if (!fired) return known.status === 'open' ? [escalated, 'issue.opened'] : [began, escalated];
    const neverHeard = hasChanged && unsent !== undefined && isOpening(unsent) && unsent;
    return [neverHeard, hasLapsed && began, escalated, eases && mayEase && 'issue.deescalated'];
  }
  const event = candidates().find((each) => each && (each === 'alerts.ended' || wanted.includes(each))) || undefined;

  const isRelapse = worsens && known.easedAt !== null && now < known.easedAt + flapMs;
  return {
    thread: {
      status,
      severity,
      following: fires || (isOwedEnd && !mirrors && status !== 'resolved'),
      heard: known.heard,
      causeId: cause?.id ?? 0,
      easedAt: eases ? now : known.easedAt,
      flappingUntil: isRelapse ? now + flapMs : known.flappingUntil,
      dueAt: null,
    },
    event,
    // An Alertmanager must still get the end of an alert, whatever happens to the issue afterwards.
    supersedes: event !== undefined || (hasChanged && !mirrors),
  };
}

// The words of each message, as plain text. Each channel escapes them in its own way. Pure.
import { affectedNoun, capitalise, clip, formatCount, formatMinute, plural } from '@/lib/base/text/wording';
import { ROLLOUT_CHECK } from '@/lib/checks/rollout/finding';
import { SCAN_PREFIX } from '@/lib/checks/scan';
import type { Entry } from '@/lib/contract/allowlist';
import { endingOf } from '@/lib/contract/endings';
import type { Issue, LapseReason } from '@/lib/contract/issues';
import { describeMatch } from '@/lib/contract/match';
import type { DeliveryEvent } from '@/lib/contract/notification-events';
import type { Severity } from '@/lib/contract/report/fields';
import { UNKNOWN } from '@/lib/contract/report/labels';
import type { IssueFacts } from './facts';

export interface Message {
  summary: string;
  /** A line each. */
  details: string[];
  remediation: string | null;
  url: string;
}

export type ExpiringEntry = Pick<Entry, 'id' | 'match' | 'reason' | 'owner' | 'matches'> & { expiresAt: string };

const ENTRIES_LISTED = 10;

const OPENINGS: Partial<Record<DeliveryEvent, string>> = {
  'issue.opened': 'Opened as',
  'issue.reopened': 'Came back as',
  'issue.escalated': 'Escalated to',
  'issue.deescalated': 'Eased to',
  'issue.ack-lapsed': 'Ack lapsed, still',
  'issue.uncovered': 'No longer allowlisted,',
};

const LAPSES: Record<LapseReason, string> = {
  until: 'its time was up',
  resolved: 'the issue closed',
  severity: 'the issue became more severe',
  growth: 'the issue grew well past the size that was acknowledged',
  'other-unit': 'it was given for another unit',
};

const timeOf = (at: string) => `${formatMinute(at)} UTC`;

export function titleOf(issue: Pick<Issue, 'title' | 'scope' | 'platform' | 'region' | 'subject'>) {
  const { title, scope, platform, region, subject } = issue;
  // A rollout's title names its image already.
  const place =
    subject && !subject.startsWith('image:') ? [subject] : [platform, region].filter((part) => part !== UNKNOWN);
  const where = [...(scope === 'default' ? [] : [scope]), ...place].join(' / ');
  return where ? `${title} (${where})` : title;
}

function extentOf({ subject, check, openFindings, allowlistedFindings, openedAt }: Issue) {
  const noun = affectedNoun({ subject, check });
  const others = allowlistedFindings > 0 ? `, and ${formatCount(allowlistedFindings)} allowlisted` : '';
  return `${plural(openFindings - allowlistedFindings, noun)}${others}, since ${timeOf(openedAt)}.`;
}

const lapseOf = (lapse: IssueFacts['lapse']) =>
  lapse?.reason ? `The ack by ${lapse.by} lapsed, because ${LAPSES[lapse.reason]}.` : 'Its ack was taken back.';

/** Only a scan's finding does not name its own key. */
function introOf({ subject, check }: Issue, example: NonNullable<IssueFacts['example']>) {
  if (!subject || check === ROLLOUT_CHECK) return example.subject;
  return check.startsWith(SCAN_PREFIX) ? `For example, ${example.key}` : 'For example';
}

/** Without an `event`, it tells the issue's state. */
export function wordIssue(
  { issue, example, attribution, lapse }: IssueFacts,
  { event, isFlapping, origin }: { event?: DeliveryEvent; isFlapping: boolean; origin: string },
): Message {
  const [title, url] = [titleOf(issue), `${origin}/issues/${issue.id}`];
  const flapping = isFlapping && 'It is flapping, so its end will be told only once it has lasted.';
  if (issue.resolution && issue.resolvedAt) {
    const { heading, how } = endingOf({ ...issue, resolution: issue.resolution });
    const span = `Open from ${timeOf(issue.openedAt)} to ${timeOf(issue.resolvedAt)}.`;
    return { summary: `${heading}: ${title}`, details: [`${capitalise(how)}.`, span], remediation: null, url };
  }
  const state = { open: '', resolved: '', acknowledged: 'Acknowledged: ', allowlisted: 'Allowlisted: ' }[issue.status];
  const opening = event && OPENINGS[event];
  return {
    summary: `${opening ? `${opening} ${issue.severity}: ` : state}${title}`,
    details: [
      extentOf(issue),
      event === 'issue.ack-lapsed' && lapseOf(lapse),
      flapping,
      attribution,
      example && `${introOf(issue, example)}: ${example.summary}`,
    ].flatMap((line) => line || []),
    remediation: example?.remediation || null,
    url,
  };
}

interface AlertState {
  fires: boolean;
  /** The severity of the issue's one firing alert, which may be this one. */
  firingAs?: Severity;
  isFlapping: boolean;
  origin: string;
}

/**
 * An alert outlasts its issue while changes are gathered or the issue flaps, and it may end while the issue is open. So
 * its summary follows the alert: only the title while it fires, and why it ended once it has.
 */
export function wordAlert(facts: IssueFacts, { fires, firingAs, isFlapping, origin }: AlertState): Message {
  const { status, resolvedAt } = facts.issue;
  const [title, message] = [titleOf(facts.issue), wordIssue(facts, { isFlapping, origin })];
  if (!fires) {
    if (firingAs) return { ...message, summary: `Now ${firingAs}, in another alert: ${title}` };
    return status === 'open' ? { ...message, summary: `Still open, but no longer sent here: ${title}` } : message;
  }
  if (status === 'open') return message;
  const change = resolvedAt ? `The issue closed at ${timeOf(resolvedAt)}.` : `The issue is now ${status}.`;
  const wait = isFlapping
    ? 'It is flapping, so this alert ends only once that has lasted.'
    : 'This alert will end soon.';
  return { ...message, summary: title, details: [change, wait] };
}

export function wordExpiry(entries: ExpiringEntry[], origin: string): Message {
  const lines = entries
    .slice(0, ENTRIES_LISTED)
    .map(
      ({ match, reason, owner, matches, expiresAt }) =>
        `${timeOf(expiresAt)}: ${clip(describeMatch(match), 100)} covers ${plural(matches, 'finding')}. Owner: ${clip(owner, 50)}. Reason: ${clip(reason, 80)}`,
    );
  const unlisted = entries.length - lines.length;
  return {
    summary: `${plural(entries.length, 'allowlist entry expires', 'allowlist entries expire')} soon`,
    details: unlisted > 0 ? [...lines, `And ${formatCount(unlisted)} more.`] : lines,
    remediation: 'Fix what is covered, or extend the entry. Once it expires, its findings ask for attention again.',
    url: `${origin}/allowlist`,
  };
}

export const wordTest = (name: string, actor: string, origin: string): Message => ({
  summary: 'A test from Bootwatch',
  details: [`${actor} sent it to the destination ${name}. Nothing is wrong.`],
  remediation: null,
  url: `${origin}/settings/notifications`,
});

export const wordWithdrawal = (issueId: number, origin: string): Message => ({
  summary: `No longer followed, and not known to be fixed: issue ${issueId}`,
  details: ['An admin paused or deleted this destination in Bootwatch.'],
  remediation: null,
  url: `${origin}/issues/${issueId}`,
});

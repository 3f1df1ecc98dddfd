import { describeMatch } from '@/lib/contract/match';
import type { DeliveryEvent } from '@/lib/contract/notification-events';
import type { Destination, DestinationType } from '@/lib/contract/notifications';
import type { Severity } from '@/lib/contract/report/fields';

export const TYPES: Record<DestinationType, { name: string; example: string; hint: string }> = {
  slack: {
    name: 'Slack',
    example: 'https://hooks.slack.com/services/…',
    hint: 'The URL of an incoming webhook.',
  },
  alertmanager: {
    name: 'Alertmanager',
    example: 'http://alertmanager:9093',
    hint: 'For basic auth, put USER:PASSWORD@ before the host.',
  },
  webhook: {
    name: 'Webhook',
    example: 'https://example.com/bootwatch',
    hint: 'It gets signed JSON by POST.',
  },
};

export const EVENT_NAMES: Record<DeliveryEvent, string> = {
  'issue.opened': 'Opened',
  'issue.reopened': 'Came back',
  'issue.escalated': 'Escalated',
  'issue.deescalated': 'Eased',
  'issue.resolved': 'Resolved',
  'issue.ack-lapsed': 'Ack lapsed',
  'issue.uncovered': 'No longer allowlisted',
  'allowlist.expiring': 'Allowlist entry expiring',
  'alerts.ended': 'Alert ended',
  'alerts.refreshed': 'Sent again',
  test: 'Test',
};

export const SEVERITY_RANGES: Record<Severity, string> = {
  info: 'Any severity',
  warning: 'Warning and critical',
  critical: 'Critical only',
};

export const describeDestination = ({ name, target, minSeverity, match, events, paused }: Destination) => ({
  Name: name,
  URL: target,
  Severity: SEVERITY_RANGES[minSeverity],
  Match: describeMatch(match) || 'Every issue',
  Events: events.map((event) => EVENT_NAMES[event]).join(', '),
  State: paused ? 'Paused' : 'Not paused',
});

// A message is composed when it is sent, not when it is queued, so that it is up to date.
import { iso } from '@/lib/base/time';
import type { Match } from '@/lib/contract/match/schema';
import type { DeliveryEvent } from '@/lib/contract/notification-events';
import type { Delivery } from '@/lib/db/generated/client';
import { sql } from '@/lib/db/sql';
import { getIssues } from '@/lib/triage/stream/list';
import { expiryAlerts, isFlapping, issueAlerts, type AlertRecord } from './alerts';
import type { Alert } from './channels/alertmanager';
import type { Envelope } from './channels/webhook';
import { readFacts } from './facts';
import type { Told } from './heard';
import { isAlertmanager, type LeasedWork } from './lease';
import { differs } from './news';
import { planDeliveries, SUPERSEDED } from './threads';
import { wordExpiry, wordIssue, type ExpiringEntry } from './wording';

export type Content = ({ envelope: Envelope } | { alerts: Alert[]; firing?: AlertRecord[] }) & { told?: Told };

export const envelopeOf = ({ messageId, event, createdAt }: Pick<Delivery, 'messageId' | 'event' | 'createdAt'>) => ({
  id: messageId,
  type: event,
  at: createdAt,
});

/** Leaves out an entry that has since been deleted, been extended or expired. */
async function stillExpiring({ tx, destination, now }: LeasedWork, ids?: number[]): Promise<ExpiringEntry[]> {
  const warned = destination.warned as Record<string, number>;
  const rows = await tx.allowlistEntry.findMany({
    where: { id: { in: ids ?? Object.keys(warned).map(Number) }, expiresAt: { gt: new Date(now) } },
    orderBy: [{ expiresAt: 'asc' }, { id: 'asc' }],
  });
  return rows.flatMap(({ id, match, reason, owner, matches, expiresAt }) =>
    expiresAt && Number(expiresAt) === warned[id]
      ? { id: String(id), match: match as Match, reason, owner, matches, expiresAt: iso(expiresAt) }
      : [],
  );
}

async function composeExpiry(work: LeasedWork, delivery: Delivery, origin: string): Promise<Content | null> {
  const entries = await stillExpiring(work, delivery.entryIds);
  if (entries.length === 0) return null;
  if (isAlertmanager(work.destination)) return { alerts: expiryAlerts(entries, origin, work.now) };
  return { envelope: { ...envelopeOf(delivery), message: wordExpiry(entries, origin), data: { entries } } };
}

async function composeRefresh(work: LeasedWork, origin: string): Promise<Content> {
  const { tx, destination, now } = work;
  const threads = await tx.notificationThread.findMany({
    where: { destinationId: destination.id, alerts: { not: [] } },
  });
  const issues = await getIssues(
    tx,
    threads.map(({ issueId }) => String(issueId)),
  );
  const { alerts, ...records } = await issueAlerts(work, threads, issues, origin);
  return { alerts: [...alerts, ...expiryAlerts(await stillExpiring(work), origin, now)], ...records };
}

async function composeIssue(work: LeasedWork, delivery: Delivery, issueId: number, origin: string) {
  const { tx, destination, now } = work;
  const thread = await tx.notificationThread.findFirst({ where: { destinationId: destination.id, issueId } });
  const [issue] = await getIssues(tx, [String(issueId)]);
  if (!thread || !issue) return null;
  if (differs(thread, issue)) {
    await planDeliveries(work, sql`issue_id = ${issueId}`);
    return 'replanned';
  }
  if (isAlertmanager(destination)) {
    const content = await issueAlerts(work, [thread], [issue], origin);
    return content.alerts.length > 0 ? content : null;
  }

  const [facts] = await readFacts(tx, [issue], destination.match);
  if (!facts) return null;
  const flapping = isFlapping(thread, now);
  const message = wordIssue(facts, { event: delivery.event as DeliveryEvent, isFlapping: flapping, origin });
  const told = issue.status === 'resolved' ? { open: [], ended: [issueId] } : { open: [issueId], ended: [] };
  return { envelope: { ...envelopeOf(delivery), message, data: { issue, flapping } }, told };
}

/** Null if the delivery is out of date. Its replacement, if any, has then been queued. */
export async function compose(work: LeasedWork, delivery: Delivery, origin: string): Promise<Content | null> {
  if (delivery.event === 'alerts.refreshed') return composeRefresh(work, origin);
  const content = await (delivery.issueId === null
    ? composeExpiry(work, delivery, origin)
    : composeIssue(work, delivery, delivery.issueId, origin));
  if (!content) await work.tx.delivery.update({ where: { id: delivery.id }, data: SUPERSEDED });
  return content === 'replanned' ? null : content;
}

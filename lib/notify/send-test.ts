import { randomUUID } from 'node:crypto';
import type { Delivery } from '@/lib/contract/notifications';
import { recordAudit } from '@/lib/db/audit';
import { serverNow } from '@/lib/db/clock';
import { inTransaction } from '@/lib/db/transaction';
import { NOTICE_ALERT_MS, toAlert } from './channels/alertmanager';
import { envelopeOf, type Content } from './compose';
import { findDestination, type Administering } from './destinations';
import { isAlertmanager } from './lease';
import { toDelivery } from './lists';
import { recordOutcome } from './outcome';
import { transmit } from './sender';
import { wordTest } from './wording';

/** Sends at once, also to a paused destination, and is not retried: the admin is waiting for the outcome. */
export async function sendTest(services: Administering, id: string): Promise<Delivery> {
  const { installation, actor, now } = services;
  const destination = await inTransaction(services, async (work) => {
    const row = await findDestination(work.tx, id);
    await recordAudit(work, { action: 'destination.test', target: String(row.id), after: { name: row.name } });
    return row;
  });

  const test = { messageId: randomUUID(), event: 'test', createdAt: new Date(now) };
  const message = wordTest(destination.name, actor, installation.url);
  // An id of its own, or the Alertmanager would take a second test for the first and stay silent.
  const labels = { alertname: 'BootwatchTest', severity: 'info', test_id: test.messageId };
  const content: Content = isAlertmanager(destination)
    ? { alerts: [toAlert(labels, message, { since: now, now, firesForMs: NOTICE_ALERT_MS })] }
    : { envelope: { ...envelopeOf(test), message } };
  const failure = await transmit({ installation, clock: serverNow }, destination, content);

  return inTransaction(services, async ({ tx }) => {
    await findDestination(tx, id);
    const outcome = {
      state: failure ? 'failed' : 'sent',
      error: failure?.error,
      attempts: 1,
      lastAttemptAt: test.createdAt,
    };
    await recordOutcome({ tx, now }, destination, failure);
    const data = { ...test, ...outcome, destinationId: destination.id, title: `Sent by ${actor}`, entryIds: [] };
    return toDelivery({ ...(await tx.delivery.create({ data })), destination });
  });
}

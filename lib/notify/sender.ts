// Sends what is due to one destination: gather changes, plan, send, record. No transaction is open during a request.
import type { Logger } from 'pino';
import { retryDelayMs, type Backoff } from '@/lib/base/retry';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/lib/base/time';
import type { Delivery } from '@/lib/db/generated/client';
import { recordAlerts } from './alerts';
import { toAlertmanager } from './channels/alertmanager';
import { toSlack } from './channels/slack';
import { toWebhook } from './channels/webhook';
import { compose, type Content } from './compose';
import { setHeard } from './heard';
import { release, whileLeased, type DestinationRow, type Lease, type Notifier, type LeasedWork } from './lease';
import { recordOutcome } from './outcome';
import { post, type Failure, type Outgoing } from './post';
import { review } from './review';
import { UNREADABLE, unseal, type Credentials } from './secrets';
import { absorbChanges, planDeliveries } from './threads';

const MESSAGE_BACKOFF: Backoff = { firstMs: 5000, maxMs: 5 * MINUTE_MS, maxRetryAfterMs: HOUR_MS, jitter: false };
/** How long all messages wait after their destination has failed. */
const DESTINATION_BACKOFF: Backoff = { ...MESSAGE_BACKOFF, maxMs: MINUTE_MS };
const GIVE_UP_MS = 3 * DAY_MS;

function render({ type }: DestinationRow, credentials: Credentials, content: Content, now: number): Outgoing {
  if ('alerts' in content) return toAlertmanager(credentials.url, content.alerts);
  const { envelope } = content;
  return type === 'slack'
    ? toSlack(credentials.url, envelope.id, envelope.message)
    : toWebhook(credentials, envelope, now);
}

/** One attempt. Never call it inside a transaction. */
export async function transmit(
  { installation, clock, network }: Pick<Notifier, 'installation' | 'clock' | 'network'>,
  destination: DestinationRow,
  content: Content,
): Promise<Failure | null> {
  const credentials = unseal(destination.sealed, installation.secret);
  if (!credentials) return { error: UNREADABLE };
  const outgoing = render(destination, credentials, content, clock());
  const bearer = credentials.bearerToken && { authorization: `Bearer ${credentials.bearerToken}` };
  return post({ ...outgoing, headers: { ...outgoing.headers, ...bearer } }, network);
}

interface Attempt {
  destination: DestinationRow;
  delivery: Delivery;
  content: Content;
  /** The issues of which the destination hears for the first time. */
  introduced: number[];
}

async function prepare(work: LeasedWork, origin: string): Promise<Attempt | 'again' | undefined> {
  await absorbChanges(work);
  if (Number(work.destination.reviewAt) <= work.now) work.destination = await review(work);
  const { tx, destination, now } = work;
  if (destination.paused) return undefined;
  await planDeliveries(work);
  if (now < Number(destination.heldUntil)) return undefined;
  const delivery = await tx.delivery.findFirst({
    where: { destinationId: destination.id, nextAttemptAt: { lte: new Date(now) } },
    orderBy: [{ nextAttemptAt: 'asc' }, { id: 'asc' }],
  });
  if (!delivery) return undefined;
  const content = await compose(work, delivery, origin);
  if (!content) return 'again';
  return { destination, delivery, content, introduced: await setHeard(work, content.told?.open ?? [], true) };
}

async function recordSent(work: LeasedWork, { destination, delivery: { id, event }, content }: Attempt) {
  const { tx, now } = work;
  const at = new Date(now);
  const data = { state: 'sent', attempts: { increment: 1 }, error: null, lastAttemptAt: at, nextAttemptAt: null };
  // Refreshes happen every minute, and would flood the list of deliveries.
  await (event === 'alerts.refreshed'
    ? tx.delivery.delete({ where: { id } })
    : tx.delivery.update({ where: { id }, data }));
  await tx.destination.update({
    where: { id: destination.id },
    data: { failures: 0, heldUntil: null },
  });
  await recordOutcome(work, destination, null);
  await setHeard(work, content.told?.ended ?? [], false);
  if ('firing' in content && content.firing) await recordAlerts(work, content.firing);
}

async function recordFailure(
  work: LeasedWork,
  { destination: sentTo, delivery, introduced }: Attempt,
  failure: Failure,
) {
  const { tx, destination, now } = work;
  const { error, isRejection, mayHaveArrived, retryAfterMs } = failure;
  if (!mayHaveArrived) await setHeard(work, introduced, false);
  const isStopped = await recordOutcome(work, sentTo, failure);
  const after = (failures: number, backoff: Backoff) => new Date(now + retryDelayMs(failures, backoff, retryAfterMs));
  const attempts = delivery.attempts + 1;
  const isLast = isStopped || now - Number(delivery.createdAt) >= GIVE_UP_MS;
  await tx.delivery.update({
    where: { id: delivery.id },
    data: {
      state: isLast ? 'failed' : 'failing',
      attempts,
      error,
      lastAttemptAt: new Date(now),
      nextAttemptAt: isLast ? null : after(attempts, MESSAGE_BACKOFF),
    },
  });
  // A rejected message delays only itself. Any other failure delays every message to this destination.
  if (isRejection) return;
  const failures = destination.failures + 1;
  await tx.destination.update({
    where: { id: destination.id },
    data: { failures, heldUntil: after(failures, DESTINATION_BACKOFF) },
  });
}

/** Works until nothing is due, or `signal` says to stop, and gives the lease back. */
export async function serveDestination(notifier: Notifier, lease: Lease, log: Logger, signal?: AbortSignal) {
  try {
    while (!signal?.aborted) {
      const next = await whileLeased(notifier, lease, (work) => prepare(work, notifier.installation.url));
      if (!next) return;
      if (next === 'again') continue;
      const { destination, delivery, content } = next;
      const failure = await transmit(notifier, destination, content);
      await whileLeased(notifier, lease, (work) =>
        failure ? recordFailure(work, next, failure) : recordSent(work, next),
      );
      const about = { destination: destination.name, event: delivery.event, messageId: delivery.messageId };
      if (failure) log.warn({ ...about, reason: failure.error }, 'a notification failed');
      else log.debug(about, 'sent a notification');
    }
  } finally {
    await release(notifier, lease);
  }
}

// What admins do to destinations. Neither an answer nor the audit log gets more of a URL than its origin.
import { normalizeMatch } from '@/lib/contract/match';
import { ISSUE_NOTIFICATIONS } from '@/lib/contract/notification-events';
import type { Destination, DestinationInput, DestinationPatch, DestinationType } from '@/lib/contract/notifications';
import { invalidFields, notFound } from '@/lib/contract/problem';
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import { requireVersion } from '@/lib/db/conflicts';
import { requireFreeName } from '@/lib/db/names';
import type { Acting, Installation, Services } from '@/lib/db/services';
import { inTransaction } from '@/lib/db/transaction';
import { toIntId } from '@/lib/fleet/match';
import { faultOfUrl } from './addresses';
import { isAlertmanager, type DestinationRow } from './lease';
import { termsOf, toDestination } from './lists';
import { seal, unseal, type Credentials } from './secrets';
import { adoptOpenIssues } from './threads';

export type Administering = Acting<Services> & { installation: Installation };

const MAX_DESTINATIONS = 100;

const refuse = (path: string, message: string) => invalidFields([{ path, message }]);

function storedFormOf(type: DestinationType, credentials: Credentials, { secret }: Installation) {
  const { url, signingSecret, bearerToken } = credentials;
  const fault = faultOfUrl(url);
  if (fault) throw refuse('url', fault);
  const { origin, username, password } = new URL(url);
  if (type === 'webhook' && !signingSecret) throw refuse('signingSecret', 'is required for a webhook');
  if (type !== 'webhook' && signingSecret) throw refuse('signingSecret', 'is only for a webhook');
  if (type === 'slack' && bearerToken) throw refuse('bearerToken', 'is not for Slack, whose URL is the secret');
  if (bearerToken && (username || password))
    throw refuse('bearerToken', 'cannot go with a user and password in the URL');
  return { target: origin, sealed: seal(credentials, secret) };
}

function checkEvents(type: DestinationType, events: string[]) {
  const wanted = ISSUE_NOTIFICATIONS.filter((event) => events.includes(event)).length;
  if (isAlertmanager({ type }) && wanted > 0 && wanted < ISSUE_NOTIFICATIONS.length) {
    throw refuse('events', 'must have every issue event or none for an Alertmanager, whose alerts follow the state');
  }
}

export async function findDestination(db: Tx, id: string) {
  const row = await db.destination.findUnique({ where: { id: toIntId(id) } });
  if (!row) throw notFound('destination', id);
  return row as DestinationRow;
}

/** Waits for a sender's transaction, which locks the same row first. */
async function lockDestination(tx: Tx, id: string) {
  await tx.$executeRaw`SELECT FROM notification_destinations WHERE id = ${toIntId(id)} FOR NO KEY UPDATE`;
  return findDestination(tx, id);
}

export async function createDestination(services: Administering, input: DestinationInput): Promise<Destination> {
  const { url, signingSecret, bearerToken, ...terms } = input;
  const { installation } = services;
  const stored = storedFormOf(terms.type, { url, signingSecret, bearerToken: bearerToken ?? undefined }, installation);
  checkEvents(terms.type, terms.events);
  return inTransaction(services, async (work) => {
    const { tx } = work;
    await requireFreeName(tx, 'notification_destinations', terms.name);
    if ((await tx.destination.count()) >= MAX_DESTINATIONS) {
      throw refuse('', `would make more than the ${MAX_DESTINATIONS} destinations that there may be`);
    }
    const now = new Date(work.now);
    const data = { ...terms, ...stored, match: normalizeMatch(terms.match), reviewAt: now, createdAt: now };
    const row = (await tx.destination.create({ data })) as DestinationRow;
    if (!isAlertmanager(row)) await adoptOpenIssues(tx, row);
    await recordAudit(work, { action: 'destination.create', target: String(row.id), after: termsOf(row) });
    return toDestination(tx, row, installation);
  });
}

function patchedCredentials(old: DestinationRow, patch: DestinationPatch, { secret }: Installation): Credentials {
  const kept = unseal(old.sealed, secret);
  const url = patch.url ?? kept?.url;
  if (!url) throw refuse('url', "must be given again, since the server's secret has changed");
  // Otherwise an admin could read a token by pointing the destination at a receiver of their own.
  const keptToken = patch.url || patch.bearerToken === null ? undefined : kept?.bearerToken;
  return {
    url,
    signingSecret: patch.signingSecret ?? kept?.signingSecret,
    bearerToken: patch.bearerToken ?? keptToken,
  };
}

/** What the old receiver answered says nothing of a new URL, and an admin's own pause or resumption overrules a 410. */
function standingAfter({ gone }: DestinationRow, { url, paused }: DestinationPatch) {
  return {
    ...(url && { lastSentAt: null, lastError: null }),
    ...(gone && (url || paused !== undefined) && { gone: false, paused: paused ?? false }),
  };
}

/** Makes every failed message due now, including those that were given up on. */
async function makeDueNow(tx: Tx, { id }: DestinationRow, now: number) {
  await tx.destination.update({ where: { id }, data: { heldUntil: null, failures: 0 } });
  await tx.delivery.updateMany({
    where: { destinationId: id, state: { in: ['failing', 'failed'] }, event: { not: 'test' } },
    data: { state: 'failing', nextAttemptAt: new Date(now) },
  });
}

export const updateDestination = (services: Administering, id: string, patch: DestinationPatch): Promise<Destination> =>
  inTransaction(services, async (work) => {
    const { tx, installation, now } = work;
    const { url, signingSecret, bearerToken, match, version, ...terms } = patch;
    const old = await lockDestination(tx, id);
    await requireVersion(tx, 'destination', await toDestination(tx, old, installation), version);
    const replaced = Object.entries({ url, signingSecret, bearerToken }).flatMap(([name, value]) =>
      value === undefined ? [] : name,
    );
    const stored =
      replaced.length > 0 && storedFormOf(old.type, patchedCredentials(old, patch, installation), installation);
    if (terms.events) checkEvents(old.type, terms.events);
    if (terms.name && terms.name.toLowerCase() !== old.name.toLowerCase())
      await requireFreeName(tx, 'notification_destinations', terms.name);
    // Once an admin has paused or resumed it, confirming the restore leaves it alone.
    const restored = old.restored && terms.paused === undefined;
    const data = {
      ...terms,
      ...stored,
      ...standingAfter(old, patch),
      restored,
      match: match && normalizeMatch(match),
      reviewAt: new Date(now),
      version: old.version + 1,
    };
    const row = (await tx.destination.update({ where: { id: old.id }, data })) as DestinationRow;

    if (stored || (old.gone && !row.paused)) await makeDueNow(tx, row, now);
    if ((match || terms.minSeverity || terms.events) && !isAlertmanager(row)) await adoptOpenIssues(tx, row);
    const after = { ...termsOf(row), ...(stored && { replaced }) };
    await recordAudit(work, { action: 'destination.update', target: String(row.id), before: termsOf(old), after });
    return toDestination(tx, row, installation);
  });

export const retryDestination = (services: Administering, id: string): Promise<void> =>
  inTransaction(services, async (work) => {
    const row = await lockDestination(work.tx, id);
    await makeDueNow(work.tx, row, work.now);
    await recordAudit(work, { action: 'destination.retry', target: String(row.id), after: { name: row.name } });
  });

export const deleteDestination = (services: Administering, id: string, version?: number): Promise<void> =>
  inTransaction(services, async (work) => {
    const row = await lockDestination(work.tx, id);
    await requireVersion(work.tx, 'destination', await toDestination(work.tx, row, work.installation), version);
    await work.tx.destination.delete({ where: { id: row.id } });
    await work.tx.queuedChange.deleteMany({ where: { destinationId: row.id } });
    await recordAudit(work, { action: 'destination.delete', target: String(row.id), before: termsOf(row) });
  });

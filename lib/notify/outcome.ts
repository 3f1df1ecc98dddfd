// What one attempt, of a message or a test, shows about its destination.
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import { isAlertmanager, type DestinationRow } from './lease';
import type { Failure } from './post';

/** `sentTo` is the destination as it was when the request went out. Returns whether the receiver has stopped it. */
export async function recordOutcome(
  { tx, now }: { tx: Tx; now: number },
  sentTo: DestinationRow,
  failure: Failure | null,
): Promise<boolean> {
  const { id, name, sealed } = sentTo;
  // An answer from an earlier URL says nothing of the one that an admin has given since.
  const where = { id, sealed };
  const data = failure ? { lastError: failure.error } : { lastError: null, lastSentAt: new Date(now) };
  await tx.destination.updateMany({ where, data });

  // An Alertmanager never answers 410 to this API. A proxy in front of it must not end all paging.
  if (!failure?.isGone || isAlertmanager(sentTo)) return false;
  const { count } = await tx.destination.updateMany({
    where: { ...where, paused: false },
    data: { paused: true, gone: true, version: { increment: 1 } },
  });
  if (count === 0) return false;
  const change = { before: { name, paused: false }, after: { name, paused: true, reason: failure.error } };
  await recordAudit({ tx, now, actor: 'bootwatch' }, { action: 'destination.update', target: String(id), ...change });
  return true;
}

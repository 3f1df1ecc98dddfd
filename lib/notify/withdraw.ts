import type { Labels } from '@/lib/contract/report/labels';
import { toAlert } from './channels/alertmanager';
import { findDestination, type Administering } from './destinations';
import { transmit } from './sender';
import { wordWithdrawal } from './wording';

/**
 * Runs `change`, which pauses or deletes a destination, and then ends its alerts, which would otherwise fire for a
 * day. One attempt is enough: an Alertmanager that does not answer is often why it is paused or deleted.
 */
export async function withdrawingAlerts<Result>(services: Administering, id: string, change: () => Promise<Result>) {
  const { db, installation, now } = services;
  const destination = await findDestination(db, id);
  const threads = await db.notificationThread.findMany({
    where: { destinationId: destination.id, heard: true, alerts: { not: [] } },
  });
  const result = await change();
  const alerts = threads.flatMap(({ issueId, alerts }) =>
    (alerts as Labels[]).map((labels) =>
      toAlert(labels, wordWithdrawal(issueId, installation.url), { since: now, now, firesForMs: 0 }),
    ),
  );
  // If it was paused already, its alerts have ended, or after a restore they still belong to the old server.
  if (alerts.length > 0 && !destination.paused)
    await transmit({ installation, clock: () => now }, destination, { alerts });
  return result;
}

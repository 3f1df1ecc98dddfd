import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import type { DeliveriesQuery, Delivery, Destination, NotificationHealth } from '@/lib/contract/notifications';
import type { Page, PageQuery } from '@/lib/contract/page';
import type { Tx } from '@/lib/db/client';
import type { Delivery as DeliveryRow } from '@/lib/db/generated/client';
import { COUNT_LIMIT, readCursor, toPage } from '@/lib/db/paging';
import type { Installation } from '@/lib/db/services';
import { bigintArray, rowsOf, sql } from '@/lib/db/sql';
import { toIntId } from '@/lib/fleet/match';
import { countDeliveries } from './health';
import type { DestinationRow } from './lease';
import { unseal } from './secrets';

type Backlog = Pick<Destination, 'waiting' | 'failing' | 'error'>;

const idCursor = z.int().min(0);

/** What an admin has set, without the secrets. */
export const termsOf = ({ name, type, target, match, minSeverity, events, paused }: DestinationRow) => ({
  name,
  type,
  target,
  match,
  minSeverity,
  events: events as Destination['events'],
  paused,
});

async function describer(db: Tx, rows: DestinationRow[], { secret }: Installation) {
  const backlogs = await rowsOf<Backlog & { id: number }>(
    db,
    sql`
      SELECT destination_id AS id, count(next_attempt_at) AS waiting, count(error) AS failing,
        (array_agg(error ORDER BY last_attempt_at DESC NULLS LAST) FILTER (WHERE error IS NOT NULL))[1] AS error
      FROM notification_deliveries
      WHERE destination_id = ANY(${bigintArray(rows.map(({ id }) => id))})
        AND state IN ('waiting', 'failing', 'failed') AND event <> 'test'
      GROUP BY 1`,
  );
  return (row: DestinationRow): Destination => {
    const { waiting = 0, failing = 0, error = null } = backlogs.find(({ id }) => id === row.id) ?? {};
    return {
      id: String(row.id),
      ...termsOf(row),
      pausedByRestore: row.restored,
      pausedByReceiver: row.gone,
      unreadable: !unseal(row.sealed, secret),
      waiting,
      failing,
      error: row.lastError ?? error,
      lastSentAt: isoOrNull(row.lastSentAt),
      version: row.version,
      createdAt: iso(row.createdAt),
    };
  };
}

export const toDestination = async (db: Tx, row: DestinationRow, installation: Installation) =>
  (await describer(db, [row], installation))(row);

export async function listDestinations(db: Tx, { limit, cursor }: PageQuery, installation: Installation) {
  const all = (await db.destination.findMany({ orderBy: { id: 'asc' } })) as DestinationRow[];
  const after = readCursor(cursor, idCursor) ?? 0;
  const rows = all.filter(({ id }) => id > after);
  return toPage({ rows, count: all.length, limit }, ({ id }) => id, await describer(db, rows, installation));
}

type WithDestination = DeliveryRow & { destination: Pick<DestinationRow, 'name' | 'heldUntil'> };

export const toDelivery = ({ destination, nextAttemptAt, ...row }: WithDestination): Delivery => ({
  id: String(row.id),
  messageId: row.messageId,
  destinationId: String(row.destinationId),
  destinationName: destination.name,
  event: row.event as Delivery['event'],
  title: row.title,
  issueId: row.issueId === null ? null : String(row.issueId),
  state: row.state as Delivery['state'],
  attempts: row.attempts,
  error: row.error,
  createdAt: iso(row.createdAt),
  lastAttemptAt: isoOrNull(row.lastAttemptAt),
  nextAttemptAt: nextAttemptAt && iso(Math.max(Number(nextAttemptAt), Number(destination.heldUntil))),
});

export async function listDeliveries(db: Tx, query: DeliveriesQuery): Promise<Page<Delivery>> {
  const { destination, state, limit, cursor } = query;
  const where = { destinationId: destination === undefined ? undefined : toIntId(destination), state: { in: state } };
  const rows = await db.delivery.findMany({
    where: { ...where, id: { lt: readCursor(cursor, idCursor) } },
    include: { destination: { select: { name: true, heldUntil: true } } },
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const count = await db.delivery.count({ where, take: COUNT_LIMIT });
  return toPage({ rows, count, limit }, ({ id }) => Number(id), toDelivery);
}

export async function getHealth(db: Tx, { secret }: Installation): Promise<NotificationHealth> {
  const active = await db.destination.findMany({ where: { paused: false }, select: { sealed: true } });
  return {
    ...(await countDeliveries(db)),
    unreadable: active.filter(({ sealed }) => !unseal(sealed, secret)).length,
    pausedByReceiver: await db.destination.count({ where: { gone: true } }),
  };
}

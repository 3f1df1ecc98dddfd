import { hash } from 'node:crypto';
import { z } from 'zod';
import { DAY_MS, iso } from '@/lib/base/time';
import type { Page } from '@/lib/contract/page';
import { REJECTIONS_KEPT_DAYS, type RejectionGroup, type RejectionsQuery } from '@/lib/contract/rejections';
import type { Db } from '@/lib/db/client';
import { countRows, readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { fromMillis, instant, rowsOf, sql, toMillis, writeRows } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { CAUSES_PER_SENDER } from './pending';
import { keyOf, sumOf, type Tally } from './tally';

/** Of senders with a known token. The others have `CAUSES_PER_SENDER` rows between them, besides these. */
export const MAX_ROWS = 1000;
const REJECTIONS_LOCK = 0x6277726a;

type Row = Tally & { id: string };

const COLUMNS = sql`id, sender, token_id AS "tokenId", route, status, cause, unit, count, subject, addresses,
  ${toMillis(sql`first_at`)} AS "firstAt", ${toMillis(sql`last_at`)} AS "lastAt"`;

const idOf = (tally: Tally) => hash('sha256', keyOf(tally), 'base64url').slice(0, 16);

const toGroup = ({ addresses, firstAt, lastAt, ...row }: Row): RejectionGroup => ({
  ...row,
  address: addresses[0]?.address ?? null,
  addresses: addresses.map((each) => ({ ...each, lastAt: iso(each.lastAt) })),
  firstAt: iso(firstAt),
  lastAt: iso(lastAt),
});

/** Adds to the table, and cuts it back to its bounds. */
export const saveRejections = (db: Db, tallies: Tally[], now: number) =>
  inTransaction({ db }, async ({ tx }) => {
    // Replicas take turns, since each deletes rows that the other may be updating.
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${REJECTIONS_LOCK}::bigint)`;
    await tx.$executeRaw`DELETE FROM rejections WHERE last_at < ${instant(now - REJECTIONS_KEPT_DAYS * DAY_MS)}`;
    const added = new Map(tallies.map((tally) => [idOf(tally), tally]));
    const stored = await rowsOf<Row>(
      tx,
      sql`SELECT ${COLUMNS} FROM rejections WHERE id = ANY(${[...added.keys()]}::text[])`,
    );
    const storedById = new Map(stored.map((row) => [row.id, row]));
    await writeRows(
      tx,
      [...added].map(([id, tally]) => ({ ...sumOf(storedById.get(id), tally), id })),
      (rows) => sql`
        INSERT INTO rejections
          (id, sender, token_id, route, status, cause, unit, count, subject, addresses, first_at, last_at)
        SELECT id, sender, "tokenId", route, status, cause, unit, count, subject, addresses,
          ${fromMillis(sql`"firstAt"`)}, ${fromMillis(sql`"lastAt"`)}
        FROM ${rows} AS r(id text, sender text, "tokenId" text, route text, status int, cause text, unit text,
          count bigint, subject text, addresses jsonb, "firstAt" bigint, "lastAt" bigint)
        ON CONFLICT (id) DO UPDATE SET (cause, count, subject, addresses, first_at, last_at) =
          (excluded.cause, excluded.count, excluded.subject, excluded.addresses, excluded.first_at, excluded.last_at)`,
    );
    // When the table is full, every sender's newest row comes before anyone's second.
    await tx.$executeRaw`
      WITH by_sender AS (
        SELECT id, sender, last_at, row_number() OVER (PARTITION BY sender ORDER BY last_at DESC, count DESC) AS nth
        FROM rejections),
      overall AS (
        SELECT id, nth, row_number() OVER (PARTITION BY sender IS NULL ORDER BY nth, last_at DESC) AS place
        FROM by_sender)
      DELETE FROM rejections WHERE id IN (SELECT id FROM overall WHERE nth > ${CAUSES_PER_SENDER} OR place > ${MAX_ROWS})`;
  });

/** Latest first. */
export async function listRejections({ db, now }: Services, query: RejectionsQuery): Promise<Page<RejectionGroup>> {
  const ofToken = query.token ? sql`token_id = ${query.token}` : sql`true`;
  const fromWhere = sql`FROM rejections WHERE last_at >= ${instant(now - query.withinSeconds * 1000)} AND ${ofToken}`;
  const after = readCursor(query.cursor, z.tuple([z.int().min(0).max(1e14), z.string().regex(/^[\w-]+$/)]));
  const beyond = after ? sql`(last_at, id) < (${instant(after[0])}, ${after[1]})` : sql`true`;
  const [rows, count] = await Promise.all([
    rowsOf<Row>(
      db,
      sql`SELECT ${COLUMNS} ${fromWhere} AND ${beyond} ORDER BY last_at DESC, id DESC LIMIT ${query.limit + 1}`,
    ),
    countRows(db, fromWhere),
  ]);
  return toPage({ rows, count, limit: query.limit }, ({ lastAt, id }) => [lastAt, id], toGroup);
}

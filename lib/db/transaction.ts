import type { ClientBase, Pool } from 'pg';
import type { Db, Tx } from './client';

const ATTEMPTS = 5;

/** An error and those that it wraps: the sign-in library's, Prisma's, the driver adapter's and the driver's. */
function layersOf(error: unknown, depth = 0): Record<string, unknown>[] {
  if (typeof error !== 'object' || error === null || depth > 7) return [];
  const layer = error as Record<string, unknown>;
  return [layer, ...[layer.cause, layer.meta, layer.driverAdapterError].flatMap((inner) => layersOf(inner, depth + 1))];
}

const matches = (pattern: RegExp, ...texts: unknown[]) =>
  texts.some((text) => typeof text === 'string' && pattern.test(text));

const hasCode = (error: unknown, pattern: RegExp) =>
  layersOf(error).some(({ code, kind, originalCode }) => matches(pattern, code, kind, originalCode));

const RACE = /^(P2034|40001|40P01|23505)$/;
const UNAVAILABLE =
  /^(P100[128]|P1017|P2024|P2028|P2037|08...|53...|57P0.|58030|25006|E(CONN\w+|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN))$/;
// A raw query's error has only the adapter's name for the cause.
const UNAVAILABLE_KIND = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout|TooManyConnections)$/;
// These have no code, or one that other faults share.
const LOST_CONNECTION =
  /Connection terminated|connect ENOENT|timeout exceeded when trying to connect|is not queryable|not currently accepting connections/;

/** The database is away, full or overloaded: the same request may work later. */
export const isUnavailable = (error: unknown) =>
  hasCode(error, UNAVAILABLE) ||
  hasCode(error, UNAVAILABLE_KIND) ||
  layersOf(error).some(({ message }) => matches(LOST_CONNECTION, message));

const ISOLATION = { ReadCommitted: 'READ COMMITTED', RepeatableRead: 'REPEATABLE READ' };

interface Options {
  isolationLevel?: keyof typeof ISOLATION;
  /** In milliseconds. Only Prisma has a limit. */
  timeout?: number;
  /** 1 for work that changes more than the database. */
  attempts?: number;
}

/** Runs inside each of a request's transactions, so that what it writes is committed with the work or not at all. */
export type AroundWork = <Result>(tx: Tx, work: () => Promise<Result>) => Promise<Result>;

type Source = { db: Db; aroundWork?: AroundWork } | { pool: Pool };
type Inside<Context> = Omit<Context, 'db' | 'pool'> & { tx: Context extends { db: Db } ? Tx : ClientBase };

/**
 * Resolves after the commit. `work` gets the operation's context with `tx` in place of `db` or `pool`. From a `db` that
 * is Prisma's. From a `pool` it is the bare driver's: for ingest, where Prisma costs too much, and for migrations and
 * backups, which handle schemas that it does not know.
 *
 * `work` runs again if it loses a race, so it must change nothing but the database, and only through `tx`: the embedded
 * database serves nothing else while a transaction is open.
 */
export async function inTransaction<Context extends Source, Result>(
  context: Context,
  work: (context: Inside<Context>) => Promise<Result>,
  { attempts = ATTEMPTS, ...options }: Options = {},
): Promise<Result> {
  const { db, pool, aroundWork, ...rest } = context as Context & { db?: Db; pool: Pool; aroundWork?: AroundWork };
  const run = (tx: Tx | ClientBase) => work({ ...rest, tx } as Inside<Context>);
  const runWrapped = (tx: Tx) => (aroundWork ? aroundWork(tx, () => run(tx)) : run(tx));
  for (let attempt = 1; ; attempt++) {
    try {
      return await (db ? db.$transaction(runWrapped, options) : onConnection(pool, run, options));
    } catch (error) {
      if (attempt >= attempts || !hasCode(error, RACE)) throw error;
    }
  }
}

async function onConnection<Result>(
  pool: Pool,
  work: (client: ClientBase) => Promise<Result>,
  { isolationLevel }: Options,
) {
  const client = await pool.connect();
  let isBroken = false;
  try {
    await client.query(isolationLevel ? `BEGIN ISOLATION LEVEL ${ISOLATION[isolationLevel]}` : 'BEGIN');
    const result = await work(client);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    await client.query('ROLLBACK').catch(() => (isBroken = true));
    throw error;
  } finally {
    client.release(isBroken);
  }
}

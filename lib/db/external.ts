import type { Logger } from 'pino';
import { createPool } from './pool';
import { withSystemRoots } from './system-roots';
import { createWatchdog } from './watchdog';

interface ExternalOptions {
  url: string;
  poolSize: number;
  /** The connections' `application_name`. */
  name?: string;
}

// Without keepalives, a replica that dies in a transaction would hold its locks, and block the others, for two hours.
const DROP_LOST_CLIENTS = 'SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4';

// JIT compilation costs more than it saves for every one of our statements.
const NO_JIT = 'SET jit = off';

/** Connects to a PostgreSQL server, or says in one line why it cannot. */
export async function connectExternal({ url, poolSize, name = 'bootwatch' }: ExternalOptions, log: Logger) {
  const connection = { connectionString: withSystemRoots(url), application_name: name };
  const watchdog = createWatchdog(connection, log);
  const config = { ...connection, max: poolSize, connectionTimeoutMillis: 10_000, Client: watchdog.Client };
  const pool = createPool(config, log, `${DROP_LOST_CLIENTS}; ${NO_JIT}`);
  try {
    await pool.query('SELECT 1');
  } catch (error) {
    await pool.end();
    // A name with several addresses fails with an AggregateError, which has a code and no message.
    const { message, code } = error as NodeJS.ErrnoException;
    // Neither the user part nor the query is shown: either may hold the password.
    const place = url.replace(/^\w+:\/\/([^/?]*@)?|\?.*/g, '');
    throw new Error(`Cannot connect to PostgreSQL at ${place}: ${message || code}. Check DATABASE_URL.`);
  }
  watchdog.start();
  return { pool, close: () => pool.end().finally(watchdog.stop) };
}

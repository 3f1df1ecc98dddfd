import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { beat, HEARTBEAT_MS } from '@/lib/ingest/downtime';

/** Records the time since the last server stopped as downtime, then keeps noting that this one is up. Returns a stop. */
export async function startHeartbeat(db: Db, log: Logger): Promise<() => Promise<void>> {
  await beat(db, serverNow(), 0);
  const stopping = new AbortController();
  const beating = (async () => {
    while (await sleep(HEARTBEAT_MS, true, { signal: stopping.signal }).catch(() => false)) {
      await beat(db, serverNow()).catch((err: unknown) => log.debug({ err }, 'missed a heartbeat'));
    }
  })();
  return () => {
    stopping.abort();
    return beating;
  };
}

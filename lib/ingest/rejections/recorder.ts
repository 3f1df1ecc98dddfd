import type { Logger } from 'pino';
import { logSparingly } from '@/lib/base/log/sparing';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { Pending } from './pending';
import { saveRejections } from './store';
import { keyOf, type Tally } from './tally';

const WRITE_EVERY_MS = 1000;

/** Logs rejections and writes them in the background, so that a flood of them costs one commit a second. */
export function createRecorder(db: Db, log: Logger) {
  const pending = new Pending();
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();
  let isClosed = false;

  async function write() {
    timer = undefined;
    const tallies = pending.take();
    if (tallies.length === 0) return;
    try {
      await saveRejections(db, tallies, serverNow());
    } catch (err) {
      logSparingly(log, { level: 'warn', topic: 'unsaved', fields: { err }, message: 'could not save rejections' });
      for (const tally of tallies) keep(tally);
    }
  }

  const writeNext = () => (writing = writing.then(write));

  function keep(tally: Tally) {
    pending.add(tally);
    if (!isClosed) timer ??= setTimeout(writeNext, WRITE_EVERY_MS).unref();
  }

  return {
    record(rejection: Omit<Tally, 'addresses' | 'firstAt' | 'lastAt'> & { address: string | null }) {
      const now = serverNow();
      const { address, ...refusal } = rejection;
      const addresses = address ? [{ address, count: refusal.count, lastAt: now }] : [];
      const tally = { ...refusal, addresses, firstAt: now, lastAt: now };
      const topic = rejection.sender === null ? 'rejected without a token' : 'rejected';
      logSparingly(log, { level: 'warn', topic, key: keyOf(tally), fields: rejection, message: 'rejected reports' });
      keep(tally);
    },
    close() {
      isClosed = true;
      clearTimeout(timer);
      return writeNext();
    },
  };
}

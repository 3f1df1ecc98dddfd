import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import PgBoss from 'pg-boss';
import type { Logger } from 'pino';

interface RecurringJob {
  name: string;
  /** Between runs, over all replicas and restarts, and before the very first. */
  everySeconds: number;
  pollMs?: number;
  /** Must end soon after the signal. */
  run(signal: AbortSignal): Promise<object>;
}

async function openQueue(pool: Pool, log: Logger, { name }: RecurringJob) {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => pool.query(text, values) },
    schedule: false,
    maintenanceIntervalMinutes: 30,
  });
  boss.on('error', ({ message }) => log.warn({ reason: message }, "the job queue's upkeep failed"));
  await boss.start();
  try {
    // A short queue holds one waiting job, however many replicas ask for one.
    await boss.createQueue(name, { name, policy: 'short', retryLimit: 3, retryDelay: 60, expireInSeconds: 3600 });
  } catch (error) {
    await boss.stop({ graceful: false });
    throw error;
  }
  return boss;
}

/** The queue goes by the database's clock. What it planned while that was ahead would wait until then. */
async function bringForward(pool: Pool, { name, everySeconds }: RecurringJob) {
  await pool.query(
    `WITH upkeep AS (UPDATE pgboss.version SET maintained_on = NULL WHERE maintained_on > now() + interval '1 minute')
     UPDATE pgboss.job SET start_after = now()
     WHERE name = $1 AND state < 'active' AND start_after > now() + make_interval(secs => $2) + interval '1 minute'`,
    [name, everySeconds],
  );
}

/**
 * Runs a job on one replica at a time. It polls by itself: pg-boss's `work` leaves the promise of a job's completion
 * unhandled, which would end the process in a database outage.
 */
export async function startRecurring(pool: Pool, log: Logger, job: RecurringJob) {
  const { name, everySeconds, pollMs = 60_000 } = job;
  const stopping = new AbortController();
  const { signal } = stopping;
  let boss: PgBoss | undefined;

  function complain(error: unknown) {
    // The message alone: pg may attach the client, and with it the password.
    if (!signal.aborted) log.warn({ job: name, reason: (error as Error).message }, 'a job failed, and will run again');
  }

  /** Takes the run that is due, if one is, and makes sure that another is waiting. */
  async function claim() {
    boss ??= await openQueue(pool, log, job);
    await bringForward(pool, job);
    const [due] = await boss.fetch(name);
    await boss.send(name, {}, { startAfter: everySeconds });
    return due;
  }

  async function perform({ id }: PgBoss.Job<unknown>) {
    try {
      const result = await job.run(signal);
      log.info({ job: name, ...result }, 'a job ran');
      await boss?.complete(name, id, result);
    } catch (error) {
      complain(error);
      await boss?.fail(name, id, { message: (error as Error).message });
    }
  }

  let due = await claim().catch(complain);
  const polling = (async () => {
    for (;;) {
      if (due) await perform(due).catch(complain);
      if (!(await sleep(pollMs, true, { signal }).catch(() => false))) return;
      due = await claim().catch(complain);
    }
  })();

  return {
    async close() {
      stopping.abort();
      await polling;
      await boss?.stop({ graceful: false });
    },
  };
}

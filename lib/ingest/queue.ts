import type { Pool } from 'pg';
import type { Thresholds } from '@/lib/checks/thresholds';
import type { Binding } from '@/lib/contract/binding';
import { Problem, type FieldError } from '@/lib/contract/problem';
import { serverNow } from '@/lib/db/clock';
import { coalesce } from '@/lib/db/coalesce';
import { transactPlainly } from '@/lib/db/driver';
import { isUnavailable } from '@/lib/db/transaction';
import type { Report } from '@/lib/report';
import { withoutRefused } from './binding/commit';
import { commitReports } from './commit';
import type { Arrived } from './fold';

// Folding a commit's reports holds up the event loop, and their objects are most of the server's memory.
const REPORTS_PER_SHARED_COMMIT = 1000;
// Where all share one connection, each statement of a page waits for a whole commit.
const REPORTS_ON_A_SOLE_CONNECTION = 500;
const WORTH_A_SECOND_COMMIT = 200;
const MAX_WAITING_REPORTS = 50_000;

interface Stored {
  accepted: number;
  stale: number;
  /** The reports that named a subject outside the binding. */
  refused?: Map<Report, FieldError>;
}

/** Stores one request's reports, and resolves once they are committed. */
export type Ingest = (reports: Report[], arrivedAt: number, binding?: Binding) => Promise<Stored>;

/** The sort is stable, so on a tie the later arrival is applied last, and wins. */
export const inTimeOrder = (reports: Report[], arrivedAt: number, binding?: Binding): Arrived[] =>
  reports
    .map((report) => ({ report, arrivedAt, binding, at: Math.min(Date.parse(report.observedAt), arrivedAt) }))
    .sort((one, other) => one.at - other.at);

/**
 * Requests that arrive while a commit is under way share the next one. With two lanes, one commit is folded while the
 * database writes the other. `catchUp` applies what has come due.
 */
export function createIngest(
  pool: Pool,
  thresholds: Thresholds,
  lanes: number,
  catchUp: () => Promise<unknown>,
): Ingest {
  function commitBatch(batch: Arrived[]) {
    // One that lost a race, for a new subject most likely, runs again alone, where it cannot lose another.
    let attempts = 0;
    return transactPlainly(pool, (tx) =>
      commitReports({ tx, thresholds, now: serverNow() }, batch, { alone: attempts++ > 0 }),
    );
  }

  async function commit(requests: Arrived[][]): Promise<Stored[]> {
    const outcomes = await withoutRefused(requests.flat(), commitBatch);
    let position = 0;
    return requests.map((request) => {
      const stored: Stored = { accepted: 0, stale: 0 };
      for (const { report } of request) {
        const outcome = outcomes[position++];
        if (typeof outcome === 'string') stored[outcome]++;
        else if (outcome) (stored.refused ??= new Map()).set(report, outcome);
      }
      return stored;
    });
  }

  async function commitShared(requests: Arrived[][]) {
    await catchUp();
    try {
      return await commit(requests);
    } catch (error) {
      if (requests.length === 1 || isUnavailable(error)) throw error;
    }
    // Whatever one request did to the commit must not cost the others theirs.
    const alone: PromiseSettledResult<Stored[]>[] = [];
    for (const request of requests) alone.push(...(await Promise.allSettled([commit([request])])));
    return alone.flatMap<Stored | Promise<Stored>>((each) =>
      each.status === 'fulfilled' ? each.value : Promise.reject(each.reason),
    );
  }

  const enqueue = coalesce<Arrived[], Stored>(commitShared, {
    weigh: ({ length }) => length,
    maxWeight: pool.options.max === 1 ? REPORTS_ON_A_SOLE_CONNECTION : REPORTS_PER_SHARED_COMMIT,
    lanes: { count: lanes, minWeight: WORTH_A_SECOND_COMMIT },
  });
  let waiting = 0;

  return async (reports, arrivedAt, binding) => {
    if (reports.length === 0) return { accepted: 0, stale: 0 };
    if (waiting + reports.length > MAX_WAITING_REPORTS) {
      throw new Problem(429, 'Bootwatch is storing as many reports as it can. Send these again shortly.');
    }
    waiting += reports.length;
    try {
      return await enqueue(inTimeOrder(reports, arrivedAt, binding));
    } finally {
      waiting -= reports.length;
    }
  };
}

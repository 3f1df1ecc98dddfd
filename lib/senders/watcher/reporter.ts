import { setTimeout as sleep } from 'node:timers/promises';
import { retryDelayMs, type Backoff } from '@/lib/base/retry';
import { plural } from '@/lib/base/text/wording';
import { MINUTE_MS } from '@/lib/base/time';
import type { ControllerReport } from '@/lib/contract/report/controller';
import { scrubReport } from '@/lib/contract/report/scrub';
import { ApiError, type Client } from '../client';
import { retryAfterOf } from '../client/retry';
import type { Observer } from './observer';
import { reasonOf } from './source';

/** Writes wait this long at most, so that a fast fight shares reports. */
const TICK_MS = 500;
/** The caps are short because the outbox fills while the watcher waits. */
const BACKOFF: Backoff = { firstMs: 2 * TICK_MS, maxMs: 10_000, maxRetryAfterMs: 10_000, jitter: false };
/** An API server keeps about this much history for a watch that has fallen behind. */
const LONG_PAUSE_MS = 5 * MINUTE_MS;
const ITEMS_PER_REPORT = 2000;

export interface ReporterOptions {
  client: Client;
  identity: Pick<ControllerReport, 'subject' | 'name' | 'labels'>;
  intervalSeconds: number;
  log(line: string): void;
}

const chunksOf = <Item>(items: Item[]) =>
  Array.from({ length: Math.ceil(items.length / ITEMS_PER_REPORT) }, (_, index) =>
    items.slice(index * ITEMS_PER_REPORT, (index + 1) * ITEMS_PER_REPORT),
  );

/** Sends writes as they come, and every state once an interval. */
export class Reporter {
  private lastFullAt = 0;
  private lastFlushAt = Date.now();
  private lastComplaint?: string;
  private hasStarted = false;
  private hasDelivered = false;

  constructor(
    private readonly observer: Observer,
    private readonly options: ReporterOptions,
  ) {}

  async run(signal: AbortSignal) {
    let waitMs = TICK_MS;
    let failures = 0;
    while (await sleep(waitMs, true, { signal }).catch(() => false)) {
      try {
        await this.flush();
        waitMs = TICK_MS;
        failures = 0;
      } catch (error) {
        // A token or address that never worked is a mistake to fix, not an outage to wait for.
        if (!this.hasDelivered && error instanceof ApiError && error.status < 500 && error.status !== 429) throw error;
        this.complain(`Cannot report, and will keep trying: ${reasonOf(error)}`);
        waitMs = retryDelayMs(++failures, BACKOFF, retryAfterOf(error));
      }
    }
    await this.flush().catch(() =>
      this.options.log(`Stopping with ${plural(this.observer.outbox.writeCount, 'write')} undelivered.`),
    );
  }

  private complain(line: string) {
    if (line !== this.lastComplaint) this.options.log(line);
    this.lastComplaint = line;
  }

  /** Reports a gap after the machine has slept: the states are then stale, but no watch has failed yet. */
  private noteAbsence() {
    const { outbox, isInTouch } = this.observer;
    const now = Date.now();
    const [from, to] = [new Date(this.lastFlushAt).toISOString(), new Date(now).toISOString()];
    if (now - this.lastFlushAt > LONG_PAUSE_MS) outbox.addGap({ from, to, reason: 'The watcher was held up' });
    this.lastFlushAt = now;
    if (isInTouch && !this.hasStarted) outbox.addGap({ to, reason: 'The watcher was not running' });
    this.hasStarted ||= isInTouch;
  }

  private async flush() {
    this.noteAbsence();
    const { observer } = this;
    const { outbox, isInTouch } = observer;
    const intervalMs = this.options.intervalSeconds * 1000;
    const isDue = Math.abs(Date.now() - this.lastFullAt) >= intervalMs - TICK_MS;
    const isFull = isInTouch && (observer.needsFullSnapshot || isDue);
    if (!isFull && outbox.isEmpty && !(isInTouch && observer.hasChanges)) return;

    // Taken together and sent writes first: a state ahead of its writes would make a fight look quiet.
    const observedAt = new Date().toISOString();
    const { writes, deletions } = outbox.peek();
    const { states, conditions, ...rest } = observer.takeSnapshot(isFull, intervalMs / 2);
    const writeChunks = chunksOf(writes);
    const lastWrites = writeChunks.pop();
    const [firstStates, ...moreStates] = chunksOf([...deletions, ...states]);
    const whole = {
      id: observedAt,
      count: writeChunks.length + 1 + moreStates.length,
      hasStates: Boolean(firstStates),
    };
    let index = 0;
    const next = () => ({ observedAt, part: whole.count > 1 ? { ...whole, index: index++ } : undefined });
    try {
      for (const chunk of writeChunks) {
        await this.send({ ...next(), writes: chunk });
        outbox.acknowledge({ writes: chunk });
      }
      // Gaps are read last, since writes that were just rejected have added one.
      const { gaps } = outbox.peek();
      await this.send({ ...next(), writes: lastWrites, states: firstStates, conditions, gaps, ...rest });
      outbox.acknowledge({ writes: lastWrites, gaps });
      observer.cluster.acknowledge(conditions);
      for (const chunk of moreStates) await this.send({ ...next(), states: chunk });
      outbox.acknowledge({ deletions });
    } catch (error) {
      observer.needsFullSnapshot = true;
      throw error;
    }
    if (isFull) this.lastFullAt = Date.parse(observedAt);
  }

  private async send(body: Omit<ControllerReport, 'kind' | 'subject'>) {
    const { client, identity, intervalSeconds, log } = this.options;
    const report = { kind: 'controller' as const, ...identity, expectEverySeconds: intervalSeconds, ...body };
    const { rejected, stale } = await client.sendReports([scrubReport(structuredClone(report))]);
    const [rejection] = rejected;
    if (rejection) {
      // Sent again it would be refused again, and hold up everything behind it.
      const [first] = body.writes ?? [];
      if (first) this.observer.outbox.addGap({ from: first.at, to: body.observedAt, reason: 'A report was refused' });
      this.complain(`Bootwatch refused a report: "${rejection.path}" ${rejection.message}.`);
    } else if (stale > 0) {
      this.complain('Bootwatch has a newer report of this cluster. Check the clock, and look for a second sender.');
    } else {
      if (!this.hasDelivered || this.lastComplaint) log(`Reporting as ${identity.subject}.`);
      this.hasDelivered = true;
      this.lastComplaint = undefined;
    }
  }
}

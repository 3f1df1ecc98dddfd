import { expect, onTestFinished, test, vi } from 'vitest';
import { HOUR_MS } from '@/lib/base/time';
import { state } from '@/lib/checks/controller/controller.testkit';
import { Outbox } from './outbox';
import { Reporter } from './reporter';

test('the first states after its machine has slept come with a gap', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const observer = {
    outbox: new Outbox(),
    isInTouch: true,
    cluster: { acknowledge: vi.fn() },
    takeSnapshot: () => ({ states: [state('ami-new')], conditions: [] }),
  };
  const stop = new AbortController();
  const sent = [];
  async function sendReports([report]) {
    sent.push(report);
    if (sent.length === 1) vi.setSystemTime(Date.now() + 2 * HOUR_MS);
    stop.abort();
    return { rejected: [], stale: 0 };
  }
  const options = { client: { sendReports }, identity: { subject: 'c' }, intervalSeconds: 60, log: vi.fn() };
  await new Reporter(observer as never, options as never).run(stop.signal);
  expect(sent[1]).toMatchObject({
    states: { length: 1 },
    gaps: [{ from: sent[0].observedAt, to: sent[1].observedAt }],
  });
});

test('a snapshot that takes several reports numbers them as parts of one', async () => {
  const sent = [];
  const states = Array.from({ length: 2001 }, (_, index) => ({ resource: `r/${index}`, field: 'f' }));
  const observer = {
    outbox: new Outbox(),
    isInTouch: true,
    cluster: { acknowledge() {} },
    takeSnapshot: () => ({ states, conditions: [] }),
  };
  async function sendReports(reports) {
    sent.push(...reports);
    return { rejected: [], stale: 0 };
  }
  const options = { client: { sendReports }, identity: { subject: 'c' }, intervalSeconds: 60, log() {} };
  await new Reporter(observer, options).run(AbortSignal.abort());
  const whole = { id: sent[0].observedAt, count: 2, hasStates: true };
  expect(sent.map(({ part }) => part)).toEqual([0, 1].map((index) => ({ ...whole, index })));
});

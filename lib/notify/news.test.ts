import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTIFICATION_EVENTS } from '@/lib/contract/notification-events';
import { newsOf } from './news';

const FLAP_MS = 900_000;

const look = fc.record({
  status: fc.constantFrom('open', 'resolved'),
  severity: fc.constantFrom('critical', 'warning', 'info'),
  afterMs: fc.constantFrom(1000, 60_000, 2 * FLAP_MS),
  getsThrough: fc.boolean(),
});

test('however an issue flaps and its messages fail, good news follows bad, and the last word is its true state', () => {
  fc.assert(
    fc.property(fc.array(look, { minLength: 1, maxLength: 30 }), fc.boolean(), (looks, mirrors) => {
      let thread = {
        status: 'resolved',
        severity: 'info',
        following: false,
        heard: false,
        causeId: 0,
        easedAt: null,
        flappingUntil: null,
      };
      let [now, heard, unsent] = [0, 'resolved', undefined];
      const last = { ...looks.at(-1), afterMs: 2 * FLAP_MS, getsThrough: true };
      for (const { afterMs, getsThrough, ...issue } of [...looks, last]) {
        now += afterMs;
        const observation = { ...issue, isRouted: issue.status === 'open', cause: { id: 1, type: 'opened' } };
        const news = newsOf(thread, observation, {
          now,
          flapMs: FLAP_MS,
          mirrors,
          wanted: NOTIFICATION_EVENTS,
          unsent,
        });
        thread = news.thread;
        unsent = news.event ?? (news.supersedes ? undefined : unsent);
        if (unsent && getsThrough) {
          if (!mirrors && /resolved|deescalated/.test(unsent)) expect(heard).not.toBe('resolved');
          [heard, unsent] = [unsent === 'issue.resolved' ? 'resolved' : issue.severity];
          thread.heard = heard !== 'resolved';
        }
        // Bad news is never held back.
        if (issue.status === 'open' && !unsent) expect(heard).not.toBe('resolved');
      }
      expect(heard).toBe(last.status === 'open' ? last.severity : 'resolved');
    }),
    { seed: 1, numRuns: 2000 },
  );
});

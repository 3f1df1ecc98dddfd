import { afterEach, expect, test, vi } from 'vitest';
import { ask, failureOf, get, getText, send } from './http';

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test.each([get, getText])("%o tells a refusal, a proxy's error and no answer apart", async (read) => {
  const failureAfter = (fetch) => {
    vi.stubGlobal('fetch', fetch);
    return expect(read('/issues')).rejects;
  };
  await failureAfter(async () => Response.json({ detail: 'No.' }, { status: 403 })).toMatchObject({
    status: 403,
    message: 'No.',
  });
  await failureAfter(async () => new Response('<html>', { status: 502 })).toThrow('The server answered 502.');
  await failureAfter(() => Promise.reject(new TypeError())).toMatchObject({ status: 0 });
});

test('a change keeps its key until the server confirms it, and a read has none', async () => {
  vi.useFakeTimers();
  const keys = [];
  async function sendWith(statuses: number[], sending = () => send('POST', '/tokens', { name: 'ci' })) {
    vi.stubGlobal('fetch', async (_, { headers }) => {
      keys.push(headers['Idempotency-Key']);
      return Response.json({ detail: 'No.' }, { status: statuses.shift() });
    });
    const outcome = sending().then(
      () => 'done',
      (error) => failureOf('Not made.', error),
    );
    await vi.runAllTimersAsync();
    return outcome;
  }
  expect(await sendWith([502, 503, 504])).toMatch(/^No. This may have been saved/);
  expect(await sendWith([401])).toBe('Not made. No.');
  expect(await sendWith([502, 201])).toBe('done');
  expect([keys.length, new Set(keys).size]).toEqual([6, 1]);
  expect(await sendWith([410])).toBe('No.');
  await sendWith([201]);
  expect(new Set(keys).size).toBe(3);
  await sendWith([200], () => ask('/allowlist/preview', {}));
  expect(keys.at(-1)).toBeUndefined();
});

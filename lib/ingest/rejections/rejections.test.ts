import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Problem } from '@/lib/contract/problem';
import { MAX_REJECTED_ADDRESSES } from '@/lib/contract/rejections';
import { createAddressOf } from './address';
import { causesOf } from './causes';
import { CAUSES_PER_SENDER, MAX_SENDERS, OTHER_CAUSES, Pending } from './pending';
import { createRecorder } from './recorder';

const tally = {
  route: '/reports',
  status: 422,
  unit: 'report',
  count: 1,
  subject: null,
  addresses: [],
  firstAt: 1,
  lastAt: 1,
};

test('causes that a sender makes up are folded into one, with none uncounted', () => {
  const pending = new Pending();
  for (let n = 0; n < 5000; n++) pending.add({ ...tally, sender: 'a', cause: `${n}` });
  const taken = pending.take();
  expect(taken).toHaveLength(CAUSES_PER_SENDER);
  expect(taken.at(-1)).toMatchObject({ cause: OTHER_CAUSES, count: 5001 - CAUSES_PER_SENDER });
  expect(pending.take()).toEqual([]);
});

test('senders are capped, and strangers take none of their room', () => {
  const pending = new Pending();
  for (const sender of [null, ...Array(5000).keys()]) pending.add({ ...tally, sender, cause: 'x' });
  expect(pending.take()).toHaveLength(MAX_SENDERS + 1);
});

test('one fault at many lines is one cause, in the words of the latest, from the latest addresses', () => {
  const pending = new Pending();
  for (let n = 1; n <= 300; n++) {
    const addresses = [{ address: n % 2 ? `192.0.2.${n >> 1}` : 'busy', count: 1, lastAt: n }];
    pending.add({ ...tally, sender: 'a', cause: `Line ${n} is cut off.`, addresses, lastAt: n });
  }
  const [{ cause, count, addresses }, ...others] = pending.take();
  expect([cause, count, others]).toEqual(['Line 300 is cut off.', 300, []]);
  expect(addresses).toHaveLength(MAX_REJECTED_ADDRESSES);
  expect(addresses.slice(0, 2)).toEqual([
    { address: 'busy', count: 150, lastAt: 300 },
    { address: '192.0.2.149', count: 1, lastAt: 299 },
  ]);
});

test('a cause keeps its line, and can be stored', () => {
  expect(causesOf(new Problem(400, 'Line 1,204 is cut off on line 7.'), `a\0\ud800${'b'.repeat(999)}`)).toEqual([
    { cause: 'Line 1,204 is cut off on line 7.', unit: 'request', count: 1, subject: `a␀\ufffd${'b'.repeat(252)}…` },
  ]);
});

test('a write that fails is tried again', async () => {
  let attempts = 0;
  const db = { $transaction: async () => (++attempts === 1 ? Promise.reject(new Error('away')) : undefined) };
  createRecorder(db, pino({ level: 'silent' })).record({ ...tally, sender: 'a', cause: 'x' });
  await expect.poll(() => attempts, { timeout: 30_000 }).toBe(2);
});

test.each([
  ['::ffff:192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['::ffff:10.0.0.1', '203.0.113.9, 198.51.100.1, 10.0.0.2', '198.51.100.1'],
  ['::1', '<b>', '::1'],
  ['10.0.0.1', undefined, '10.0.0.1'],
])('a request from %s for %s came from %s', (remoteAddress, claimed, address) => {
  const addressOf = createAddressOf(['10.0.0.0/8', '::1']);
  expect(addressOf({ socket: { remoteAddress }, headers: { 'x-forwarded-for': claimed } })).toBe(address);
});

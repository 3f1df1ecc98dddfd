import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createIdentify } from '@/lib/auth/callers';
import { rotateToken } from '@/lib/auth/token-rotation';
import { createNoteUse } from '@/lib/auth/token-use';
import { createToken, listTokens } from '@/lib/auth/tokens';
import { DAY_SECONDS, HOUR_MS, iso } from '@/lib/base/time';
import { aNode, apiOf, inSeconds, minutesAgo, unique } from '../support/api';
import { bootwatch } from '../support/cli';
import { createMigratedDatabase, postgresUrl } from '../support/database';
import { startServer } from '../support/server';
import { onPostgres } from '../support/skips';
import { useStore } from '../support/store';

const api = apiOf();
const PATIENT = { timeout: 20_000 };

const make = (fields = {}, on = api) =>
  on.answer(201, 'POST', '/tokens', { body: { name: unique('token'), role: 'ingest', ...fields } });
const rotate = (id, body, status = 200) => api.answer(status, 'POST', `/tokens/${id}/rotate`, { body });
const me = ({ token }, on = api) => on.call('GET', '/me', { token });
const statusesOf = (secrets, on = api) => Promise.all(secrets.map(async (each) => (await me(each, on)).status));
const listed = async ({ id }, query = {}) => (await api.items('/tokens', query)).find((each) => each.id === id);
const warningOf = ({ headers }) => headers.get('bootwatch-token-expires');

describe('expiry', () => {
  test('must be in the future', async () => {
    const body = { name: 'late', role: 'viewer', expiresAt: minutesAgo(1) };
    expect((await api.answer(422, 'POST', '/tokens', { body })).detail).toBe('expiresAt must be in the future.');
  });

  test('is announced two weeks ahead: on every answer, refusals too, and in the list', async () => {
    const [soon, far, never] = await Promise.all(
      [inSeconds(13 * DAY_SECONDS), inSeconds(15 * DAY_SECONDS), null].map((expiresAt) => make({ expiresAt })),
    );
    expect([await me(soon), await me(far), await me(never)].map(warningOf)).toEqual([soon.expiresAt, null, null]);
    expect(warningOf(await api.call('POST', '/reports', { token: soon.token, body: {} }))).toBe(soon.expiresAt);
    expect((await me(far)).body.expiresAt).toBe(far.expiresAt);
    const shown = await Promise.all([soon, far, never].map((each) => listed(each, { expiring: true })));
    expect(shown.map(Boolean)).toEqual([true, false, false]);
  });

  test('is printed once by the CLI, however many requests it makes', async () => {
    const { token, expiresAt } = await make({ expiresAt: inSeconds(3 * DAY_SECONDS) });
    const { observedAt, subject } = aNode({ region: null });
    const input = `${JSON.stringify({ kind: 'controller', subject, observedAt })}\n`.repeat(2001);
    const { code, stdout, stderr } = await bootwatch(['send', '-'], { env: { BOOTWATCH_TOKEN: token }, input });
    expect([code, stdout]).toEqual([0, '2,001 accepted, 0 stale, 0 rejected\n']);
    expect(stderr.split('\n').filter((line) => line.includes('expires'))).toEqual([
      `BOOTWATCH_TOKEN expires in 3 days, at ${expiresAt}. Ask an admin for its new secret.`,
    ]);
  });
});

describe('rotation', () => {
  test('keeps both secrets working and bound, shows the use of the old one, and can end early', async () => {
    const old = await make({ binding: { kinds: ['boot'] } });
    expect(old.lastUsedAt).toBeNull();
    await me(old);
    await expect.poll(async () => (await listed(old)).lastUsedAt, PATIENT).not.toBeNull();

    const fresh = await rotate(old.id, { overlapSeconds: DAY_SECONDS });
    expect(fresh).toMatchObject({ id: old.id, expiresAt: null, previousSecret: { hint: old.hint, lastUsedAt: null } });
    expect((await me(fresh)).body).toMatchObject({ binding: { kinds: ['boot'] } });
    expect(await listed(old, { expiring: true })).toBeUndefined();

    const answer = await me(old);
    expect(answer.body).toMatchObject({ binding: { kinds: ['boot'] } });
    expect([warningOf(answer), warningOf(await me(fresh))]).toEqual([fresh.previousSecret.expiresAt, null]);
    await expect
      .poll(async () => (await listed(old, { expiring: true }))?.previousSecret.lastUsedAt, PATIENT)
      .toBeTruthy();

    await api.answer(204, 'DELETE', `/tokens/${old.id}/previous-secret`);
    expect(await statusesOf([old, fresh])).toEqual([401, 200]);
    expect((await me(old)).body.detail).toMatch(/^This token was rotated, and its old secret expired at 20/);

    const { token } = await api.makeToken('viewer');
    const { items: audit } = await api.answer(200, 'GET', '/audit', { token, query: { target: old.id } });
    expect(audit.map(({ action }) => action)).toEqual(['token.end-overlap', 'token.rotate', 'token.create']);
    expect(JSON.stringify(audit)).not.toMatch(/bw_|"hint"|hash/i);
  });

  test('is refused during an overlap, unless it is to stop every older secret now', async () => {
    const first = await make();
    const second = await rotate(first.id, { overlapSeconds: DAY_SECONDS });
    expect((await rotate(first.id, { overlapSeconds: DAY_SECONDS }, 409)).detail).toMatch(/End that overlap first/);
    expect(await statusesOf([first, second])).toEqual([200, 200]);
    const third = await rotate(first.id, { overlapSeconds: 0 });
    expect(await statusesOf([first, second, third])).toEqual([401, 401, 200]);
  });

  test('of two at once, one wins', async () => {
    const { id } = await make();
    const body = { overlapSeconds: DAY_SECONDS };
    const answers = await Promise.all([1, 2].map(() => api.call('POST', `/tokens/${id}/rotate`, { body })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  test.each([{}, { overlapSeconds: -1 }, { overlapSeconds: 91 * DAY_SECONDS }])(
    'needs an overlap, not %j',
    async (body) => {
      expect((await rotate((await make()).id, body, 422)).detail).toMatch(/^overlapSeconds /);
    },
  );
});

describe('as time passes', () => {
  const store = useStore();
  const identify = ({ token }) =>
    createIdentify(
      { db: store.db(), pool: store.pool() },
      {},
      undefined,
    )(new Request('http://x', { headers: { authorization: `Bearer ${token}` } }));
  const makeAt = (now, expiresAt) =>
    createToken(store.at(now), { name: unique('token'), role: 'ingest', expiresAt: expiresAt && iso(expiresAt) });

  test('an expired token says so, and a rotation brings back the token but not its old secret', async () => {
    const now = Date.now();
    const old = await makeAt(now - 3 * HOUR_MS, now - HOUR_MS);
    await expect(identify(old)).rejects.toMatchObject({
      status: 401,
      message: `This token expired at ${old.expiresAt}. Ask an admin to rotate it.`,
    });
    const expiringAt = async (at) => (await listTokens(store.at(at), { limit: 50, expiring: true })).total;
    expect([await expiringAt(now), await expiringAt(now + 15 * 24 * HOUR_MS)]).toEqual([1, 0]);

    const fresh = await rotateToken(store.at(now), old.id, { overlapSeconds: DAY_SECONDS });
    expect(await identify(fresh)).toMatchObject({ expiresAt: iso(now + 2 * HOUR_MS) });
    await expect(identify(old)).rejects.toMatchObject({ status: 401 });
    expect((await rotateToken(store.at(now), old.id, { overlapSeconds: 0, expiresAt: null })).expiresAt).toBeNull();
  });

  test('the old secret stops when the overlap ends', async () => {
    const then = Date.now() - 2 * HOUR_MS;
    const old = await makeAt(then);
    const fresh = await rotateToken(store.at(then), old.id, { overlapSeconds: 3600 });
    await expect(identify(old)).rejects.toThrow(`its old secret expired at ${iso(then + HOUR_MS)}`);
    expect(await identify(fresh)).toMatchObject({ role: 'ingest' });
  });
});

test('a use is written once a minute, by one replica, and neither a slow nor a failed write reaches the request', () => {
  const $executeRaw = vi
    .fn()
    .mockRejectedValueOnce(new Error('away'))
    .mockReturnValue(new Promise(() => {}));
  const noteUse = createNoteUse({ $executeRaw });
  const [start, secret] = [Date.now(), { hash: 'a', isPrevious: false, lastUsedAt: null }];
  for (let second = 0; second < 150; second++) expect(noteUse(secret, start + second * 1000)).toBeUndefined();
  expect($executeRaw).toHaveBeenCalledTimes(3);
  createNoteUse({ $executeRaw })({ ...secret, lastUsedAt: start }, start + 59_000);
  expect($executeRaw).toHaveBeenCalledTimes(3);
});

onPostgres.test('what one replica rotates or revokes holds on the other at its next request', async () => {
  const database = await createMigratedDatabase(postgresUrl);
  const servers = [];
  onTestFinished(async () => {
    await Promise.all(servers.map((server) => server.stop()));
    await database.drop();
  });
  for (let count = 0; count < 2; count++) servers.push(await startServer({ env: { DATABASE_URL: database.url } }));
  const [one, other] = servers.map(apiOf);

  const old = await make({}, one);
  expect(await statusesOf([old], other)).toEqual([200]);
  const fresh = await one.answer(200, 'POST', `/tokens/${old.id}/rotate`, { body: { overlapSeconds: DAY_SECONDS } });
  expect(await statusesOf([old, fresh], other)).toEqual([200, 200]);
  await one.answer(204, 'DELETE', `/tokens/${old.id}`);
  expect(await statusesOf([old, fresh], other)).toEqual([401, 401]);
});

test('no two tokens get one name', async () => {
  const name = unique('twin');
  const make = (name) => api.call('POST', '/tokens', { body: { name, role: 'viewer' } });
  const answers = await Promise.all([make(name), make(name.toUpperCase())]);
  const [made, refused] = answers.sort((one, other) => one.status - other.status);
  expect([made.status, refused.status]).toEqual([201, 422]);
  expect(refused.body.errors).toEqual([{ path: 'name', message: 'is already in use: choose another' }]);
});

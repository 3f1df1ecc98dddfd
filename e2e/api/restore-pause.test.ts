import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { readMigrations } from '@/lib/db/migrate';
import { packagePath } from '@/lib/package';
import { withDatabase } from '@/lib/server/offline';
import { readSettings } from '@/lib/server/settings';
import { verifyBackup } from '@/lib/upkeep/backup/read';
import { restore } from '@/lib/upkeep/backup/restore';
import { cookieOf, createAdmin, createPerson, postAuth, tokenOf } from '../support/accounts';
import { aNode, apiOf } from '../support/api';
import { bootwatch } from '../support/cli';
import { signIn } from '../support/installation';
import { aSigningSecret, startReceiver } from '../support/receiver';
import { emptyStorage, serverOn } from '../support/restored';
import { folderForTest } from '../support/scoped';

vi.setConfig({ testTimeout: 600_000 });

const DESTINATIONS = '/notifications/destinations';
const SETTINGS = { BOOTWATCH_AUTH_SECRET: 's'.repeat(32), BOOTWATCH_NOTIFY_WAIT_SECONDS: '0' };
const eventually = (look) => expect.poll(look, { timeout: 90_000, interval: 100 });
const as = (cookie) => ({ token: null, headers: { cookie } });

test('a restore revives no access and sends nothing until an admin confirms it', async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const old = await serverOn(await emptyStorage({ migrated: true }), SETTINGS);
  let api = apiOf(old);
  const cookie = await createAdmin(old);
  const leaver = await createPerson(old, 'admin');
  const make = (name, role, maker) => api.answer(201, 'POST', '/tokens', { body: { name, role }, ...maker });
  const [revoked, kept, fleet, nobodys, ofLeaver] = [
    await make('revoked', 'admin'),
    await make('kept', 'viewer', as(cookie)),
    await make('fleet', 'ingest', as(cookie)),
    await make('nobodys', 'ingest'),
    await make('of-leaver', 'admin', as(leaver.cookie)),
  ];
  const invitation = await api.answer(201, 'POST', '/invitations', { body: { email: 'a@example.com', role: 'admin' } });
  const reset = await api.answer(201, 'POST', `/users/${leaver.id}/reset-link`);
  const addHook = (name, paused) => {
    const body = { name, paused, type: 'webhook', url: `${receiver.url}/${name}`, signingSecret: aSigningSecret() };
    return api.answer(201, 'POST', DESTINATIONS, { body });
  };
  const [, , dropped] = [await addHook('on', false), await addHook('off', true), await addHook('dropped', false)];
  const keyed = (cookie) => ({
    token: null,
    headers: { cookie, 'idempotency-key': 'before-the-backup' },
    body: { match: { check: 'drift.*' }, reason: 'known' },
  });
  await api.answer(201, 'POST', '/allowlist', keyed(cookie));
  const file = join(folderForTest(), 'backup.gz');
  await bootwatch(['backup', '--remote', file], { env: { BOOTWATCH_URL: old.url, BOOTWATCH_TOKEN: old.adminToken } });
  const [{ token: session }] = await old.sql('SELECT token FROM sessions');
  expect(gunzipSync(readFileSync(file)).includes(session)).toBe(false);
  await old.stop();

  const env = await emptyStorage();
  const { code, stdout } = await bootwatch(['restore', file], { env });
  expect(code).toBe(0);
  expect(stdout).toMatch(/tokens are paused:\n {2}fleet .*\n {2}kept .*\n {2}of-leaver .*\n {2}revoked .*\n\n/);
  expect(stdout).toMatch(/destinations are paused:\n {2}dropped .*\n {2}on .*\n\n.*still send reports:\n {2}nobodys /);
  expect(stdout).toContain(`\n  ${leaver.email} `);

  const disable = (...flags) => bootwatch(['users', 'disable', leaver.email, ...flags], { env });
  expect(await disable()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/of-leaver +admin[^]*Nothing was changed/),
  });
  expect(await disable('--yes')).toMatchObject({ code: 0, stderr: expect.stringMatching(/suspended:\n {2}of-leaver/) });

  const server = await serverOn(env, SETTINGS);
  api = apiOf(server);
  const statuses = () =>
    Promise.all(
      [revoked, kept, fleet, nobodys, ofLeaver].map(
        async ({ token }) => (await api.call('GET', '/me', { token })).status,
      ),
    );
  expect(await statuses()).toEqual([401, 401, 401, 200, 401]);
  expect((await api.answer(401, 'POST', '/restore/confirm', { token: revoked.token })).detail).toContain('restore');
  await api.answer(401, 'GET', '/me', as(cookie));
  expect((await postAuth(server.url, 'sign-in/email', leaver)).status).toBe(403);
  expect((await postAuth(server.url, 'join', { ...leaver, token: tokenOf(invitation) })).status).toBe(403);
  expect((await postAuth(server.url, 'reset-password/read', { token: tokenOf(reset) })).status).toBe(403);
  expect((await api.get('/restore')).pending).toMatchObject({ pausedTokens: 4, pausedDestinations: 2 });
  await expect.poll(server.output, { timeout: 15_000 }).toContain('paused until an admin confirms the restore');

  await api.send(aNode({ region: 'westus2', ip: WRONG_IP }));
  await eventually(() => server.sql('SELECT FROM notification_outbox')).toEqual([]);
  expect([receiver.requests, await api.items('/notifications/deliveries')]).toEqual([[], []]);

  const admin = as(cookieOf(await signIn(server)));
  await api.answer(410, 'POST', '/allowlist', keyed(admin.headers.cookie));
  await api.answer(204, 'DELETE', `/tokens/${revoked.id}`, admin);
  await api.answer(200, 'PATCH', `${DESTINATIONS}/${dropped.id}`, { body: { paused: true }, ...admin });
  await api.answer(204, 'POST', '/restore/confirm', admin);
  expect(await statuses()).toEqual([401, 200, 200, 200, 401]);
  await eventually(() => receiver.requests.map(({ path }) => path)).toEqual(['/on']);
  expect((await api.items(DESTINATIONS)).map(({ paused }) => paused)).toEqual([false, true, true]);
  expect(await api.get('/restore')).toEqual({ pending: null });
  await api.answer(409, 'POST', '/restore/confirm');
  expect(await api.items('/audit')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ action: 'backup.restore', actor: 'bootwatch restore' }),
      expect.objectContaining({ action: 'restore.confirm', actor: 'admin@example.com' }),
    ]),
  );
});

test('a restore that ends before its migrations is paused by the server that finishes them', async () => {
  const env = await emptyStorage();
  const backup = await verifyBackup(packagePath('e2e/api/fixtures/releases/0001_initial/backup.gz'));
  const options = { known: readMigrations().slice(0, 1), pauses: true };
  await withDatabase(readSettings(env), ({ pool }) => restore(pool, backup, () => {}, options), { migrates: false });
  const server = await serverOn(env);
  expect((await apiOf(server).get('/restore')).pending).toMatchObject({ backupAt: backup.createdAt, pausedTokens: 15 });
  expect(await server.sql('SELECT FROM sessions')).toEqual([]);
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { rotateToken } from '@/lib/auth/token-rotation';
import { createToken, hashToken } from '@/lib/auth/tokens';
import { createAdmin, createPerson, postAuth, tokenOf } from '../support/accounts';
import { aNode, apiOf, unique } from '../support/api';
import { createMigratedDatabase, postgresUrl } from '../support/database';
import { startServer } from '../support/server';
import { useStore } from '../support/store';

// On PostgreSQL, changes go to one server and tokens are tried on another.
let database, server, replica, api, boss;
beforeAll(async () => {
  database = postgresUrl && (await createMigratedDatabase(postgresUrl));
  const env = { BOOTWATCH_AUTH_SECRET: 's'.repeat(32), ...(database && { DATABASE_URL: database.url }) };
  server = await startServer({ env });
  replica = database ? await startServer({ env }) : server;
  api = apiOf(server);
  boss = { cookie: await createAdmin(server) };
});
afterAll(async () => {
  await Promise.all([...new Set([server, replica])].map((each) => each.stop()));
  await database?.drop?.();
});

const as = ({ cookie, token }) => (cookie ? { token: null, headers: { cookie } } : { token });
const make = (maker, role, name = unique(role)) =>
  api.answer(201, 'POST', '/tokens', { body: { name, role }, ...as(maker) });
const rotate = (who, { id }, overlapSeconds, status = 200) =>
  api.answer(status, 'POST', `/tokens/${id}/rotate`, { body: { overlapSeconds }, ...as(who) });
const change = ({ id }, body) => api.answer(200, 'PATCH', `/users/${id}`, { body });
const use = ({ token }) => apiOf(replica).call('GET', '/me', { token });
const statusesOf = (...tokens) => Promise.all(tokens.map(async (token) => (await use(token)).status));
const idsOf = (tokens) => tokens.map(({ id }) => id).sort();
const actionsOn = async ({ id }) => (await api.items('/audit', { target: id })).map(({ action }) => action).reverse();

test.each([
  [{ role: 'operator' }, ['admin', 'ingest'], 'now has the role operator'],
  [{ role: 'viewer' }, ['admin', 'operator', 'ingest'], 'now has the role viewer'],
  [{ disabled: true }, ['admin', 'operator', 'viewer', 'ingest'], 'is disabled'],
])('%j suspends the %j tokens, as its preview says, until it is undone', async (body, roles, why) => {
  const maker = await createPerson(server, 'admin');
  const tokens = [await make(boss, 'admin')];
  for (const role of ['admin', 'operator', 'viewer', 'ingest']) tokens.push(await make(maker, role));
  const lost = tokens.slice(1).filter(({ role }) => roles.includes(role));

  const preview = await api.answer(200, 'POST', `/users/${maker.id}/preview`, { body });
  expect(idsOf(preview.suspendedTokens)).toEqual(idsOf(lost));
  expect(await statusesOf(...tokens)).toEqual(tokens.map(() => 200));

  expect(idsOf((await change(maker, body)).suspendedTokens)).toEqual(idsOf(lost));
  expect(await statusesOf(...tokens)).toEqual(tokens.map((token) => (lost.includes(token) ? 401 : 200)));
  expect((await use(lost[0])).body.detail).toContain(`suspended. Its maker, ${maker.email}, ${why}.`);
  const listed = (await api.items('/tokens', { suspended: true })).filter(({ makers }) => makers.includes(maker.email));
  expect(idsOf(listed)).toEqual(idsOf(lost));

  expect(idsOf((await change(maker, { role: 'admin', disabled: false })).resumedTokens)).toEqual(idsOf(lost));
  expect(await statusesOf(...tokens)).toEqual(tokens.map(() => 200));
  expect(await actionsOn(lost[0])).toEqual(['token.create', 'token.suspend', 'token.resume']);
});

test('no token, rotation or link lets someone back in', async () => {
  const leaver = await createPerson(server, 'admin');
  const namesake = await make(boss, 'admin', 'deploy');
  const parent = await make(leaver, 'admin');
  // As the release allowed.
  await server.sql(`UPDATE api_tokens SET name = 'deploy' WHERE id = '${parent.id}'`);
  const child = await make(parent, 'admin');
  const grandchild = await make(child, 'admin');
  const ofNamesake = await make(namesake, 'admin');
  const borrowed = await rotate(leaver, await make(boss, 'admin'), 0);
  const old = await make(leaver, 'admin');
  const renewed = await rotate(boss, old, 3600);
  const laundered = await make(leaver, 'admin');
  await api.answer(200, 'POST', `/tokens/${laundered.id}/take-over`, as(laundered));
  const body = { email: 'comeback@example.com', role: 'admin' };
  const invitation = await api.answer(201, 'POST', '/invitations', { body, ...as(grandchild) });
  const reset = await api.answer(
    201,
    'POST',
    `/users/${(await createPerson(server, 'admin')).id}/reset-link`,
    as(child),
  );

  await change(leaver, { disabled: true });
  const lost = [parent, child, grandchild, borrowed, old, renewed, laundered];
  expect(await statusesOf(...lost)).toEqual(lost.map(() => 401));
  expect(await statusesOf(namesake, ofNamesake)).toEqual([200, 200]);
  const account = { name: 'Back', password: 'correct horse battery' };
  expect((await postAuth(server.url, 'join', { ...account, token: tokenOf(invitation) })).status).toBe(403);
  expect((await postAuth(server.url, 'reset-password/read', { token: tokenOf(reset) })).status).toBe(403);
  expect((await apiOf(replica).call('GET', '/../../metrics', { token: parent.token })).status).toBe(401);
});

test("a fleet's token outlives its maker once an admin takes it over or rotates it", async () => {
  const leaver = await createPerson(server, 'admin');
  const [early, late, rotated] = [
    await make(leaver, 'ingest'),
    await make(leaver, 'ingest'),
    await make(leaver, 'ingest'),
  ];
  const takeOver = ({ id }) => api.answer(200, 'POST', `/tokens/${id}/take-over`, as(boss));
  const report = ({ token }, status) => api.answer(status, 'POST', '/reports', { token, body: aNode({ region: 'r' }) });

  await takeOver(early);
  expect(idsOf((await change(leaver, { disabled: true })).suspendedTokens)).toEqual(idsOf([late, rotated]));
  await report(early, 200);
  await report(late, 401);
  await expect
    .poll(async () => JSON.stringify(await api.get('/rejections')), { timeout: 60_000 })
    .toContain(`token:${late.name}`);

  expect(await takeOver(late)).toMatchObject({ suspension: null, makers: ['admin@example.com'] });
  await report(late, 200);
  expect(await actionsOn(late)).toEqual(['token.create', 'token.suspend', 'token.take-over']);

  expect((await rotate(boss, rotated, 60, 409)).detail).toContain('would bring its old secret back');
  expect(await statusesOf(await rotate(boss, rotated, 0), rotated)).toEqual([200, 401]);
});

test('revoking a token suspends what it made, and withdraws its links', async () => {
  const stolen = await make({ token: server.adminToken }, 'admin');
  const child = await make(stolen, 'admin');
  const grandchild = await make(child, 'ingest');
  const body = { email: 'thief@example.com', role: 'admin' };
  const invitation = await api.answer(201, 'POST', '/invitations', { body, ...as(stolen) });
  expect(idsOf((await api.get(`/tokens/${stolen.id}/dependents`)).suspendedTokens)).toEqual(idsOf([child, grandchild]));

  await api.answer(204, 'DELETE', `/tokens/${stolen.id}`);
  expect(await statusesOf(child, grandchild)).toEqual([401, 401]);
  expect((await use(grandchild)).body.detail).toContain(`token:${stolen.name}, has been revoked`);
  expect(await actionsOn(invitation)).toEqual(['invitation.create', 'invitation.withdraw']);
});

const inviteAs = (who) =>
  api.answer(201, 'POST', '/invitations', {
    body: { email: `${unique('in')}@example.com`, role: 'admin' },
    ...as(who),
  });
const isPending = async ({ id }) => (await api.items('/invitations')).some((each) => each.id === id);

test('a take-over withdraws the links of a token, and frees none of its tokens from their maker', async () => {
  const leaver = await createPerson(server, 'admin');
  const parent = await make(leaver, 'admin');
  const [child, invitation] = [await make(parent, 'admin'), await inviteAs(parent)];
  const preview = await api.answer(200, 'POST', `/users/${leaver.id}/preview`, { body: { disabled: true } });
  expect(preview.withdrawnLinks).toEqual([
    { type: 'invitation', email: invitation.email, createdBy: `token:${parent.name}` },
  ]);

  await api.answer(200, 'POST', `/tokens/${parent.id}/take-over`, as(boss));
  expect(await isPending(invitation)).toBe(false);
  await change(leaver, { disabled: true });
  expect(await statusesOf(parent, child)).toEqual([200, 401]);
});

test('a rotation with no overlap stops all that the old secret made, as its preview says', async () => {
  const [leaver, person] = [await createPerson(server, 'admin'), await createPerson(server, 'viewer')];
  const leaked = await make(leaver, 'admin');
  const child = await make(leaked, 'admin');
  const grandchild = await make(child, 'ingest');
  const invitation = await inviteAs(leaked);
  const reset = await api.answer(201, 'POST', `/users/${person.id}/reset-link`, as(child));

  await rotate(boss, leaked, 3600);
  expect([await isPending(invitation), ...(await statusesOf(child))]).toEqual([true, 200]);
  const preview = await api.get(`/tokens/${leaked.id}/dependents`);
  expect(idsOf(preview.suspendedTokens)).toEqual(idsOf([child, grandchild]));
  expect(preview.withdrawnLinks.map(({ email }) => email)).toEqual([invitation.email, person.email]);

  const fresh = await rotate(boss, leaked, 0);
  expect(fresh.makers).toEqual(['admin@example.com']);
  expect(await statusesOf(leaked, child, grandchild)).toEqual([401, 401, 401]);
  expect(await isPending(invitation)).toBe(false);
  expect((await postAuth(server.url, 'reset-password/read', { token: tokenOf(reset) })).status).toBe(403);
  await change(leaver, { disabled: true });
  expect(await statusesOf(fresh, await make(fresh, 'viewer'))).toEqual([200, 200]);
});

test('a token that rotates itself keeps its makers', async () => {
  const maker = await createPerson(server, 'admin');
  const token = await make(maker, 'admin');
  expect(await rotate(token, token, 0)).toMatchObject({ makers: [maker.email], suspension: null });
});

test('an account that is deleted from the database takes its tokens along', async () => {
  const gone = await createPerson(server, 'admin');
  const token = await make(gone, 'viewer');
  await server.sql(`DELETE FROM users WHERE id = '${gone.id}'`);
  expect((await use(token)).body.detail).toContain('no longer has an account');
  expect(idsOf(await api.items('/tokens', { suspended: true }))).toContain(token.id);
});

const store = useStore();

test('a token that was suspended while its request waited makes no other', async () => {
  const input = { name: 'slow', role: 'admin' };
  const { id: tokenId } = await createToken(store.at(0), input);
  await store.db().tokenMaker.create({ data: { tokenId, name: 'gone@example.com' } });
  await expect(createToken({ ...store.at(0), tokenId }, input)).rejects.toThrow('no longer an admin');
});

test('a secret that was replaced while its request waited makes no token', async () => {
  const input = { name: 'rotated', role: 'admin' };
  const { id, token } = await createToken(store.at(0), input);
  await rotateToken(store.at(2000), id, { overlapSeconds: 0 });
  const waiting = { ...store.at(1000), tokenId: id, secretHash: hashToken(token) };
  await expect(createToken(waiting, input)).rejects.toThrow('no longer an admin');
});

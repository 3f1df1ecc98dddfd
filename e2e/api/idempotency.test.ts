import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { aNode, apiOf, unique } from '../support/api';
import { startServer, type TestServer } from '../support/server';

// A server of its own, since these tests age, erase and damage its keys.
let server: TestServer;
let api: ReturnType<typeof apiOf>;
beforeAll(async () => {
  server = await startServer();
  api = apiOf(server);
});
afterAll(() => server.stop());

/** One request, which can be sent again with the same key. */
function keyed(method: string, path: string, options = {}, key = `"${randomUUID()}"`) {
  return (changes = {}) => api.call(method, path, { ...options, headers: { 'idempotency-key': key }, ...changes });
}

const anEntry = () => ({ body: { match: { check: '*', scope: unique('s') }, reason: 'known' } });
const aToken = () => ({ body: { name: unique('t'), role: 'viewer' } });
const audited = async () => (await api.get('/audit')).total;

async function anIssue() {
  const region = unique('r');
  await api.send(aNode({ region, ip: WRONG_IP }));
  return (await api.only('/issues', { region })).id;
}

test('a change that is sent again, at once or later, is made once and gets the same answer', async () => {
  const [issue, entry, token] = [await anIssue(), await api.allow({ check: 'x' }), await api.makeToken('viewer')];
  const file = { body: 'allowlist:\n  - { match: { check: y }, reason: known }\n', query: { source: 'file' } };
  for (const [status, send] of [
    [201, keyed('POST', '/allowlist', anEntry())],
    [200, keyed('PATCH', `/allowlist/${entry.id}`, { body: { reason: 'new', version: entry.version } })],
    [204, keyed('DELETE', `/allowlist/${entry.id}`)],
    [200, keyed('POST', '/allowlist/apply', file)],
    [201, keyed('POST', `/issues/${issue}/comments`, { body: { text: 'once' } })],
    [200, keyed('POST', '/issues/ack', { body: { ids: [issue], versions: { [issue]: 1 } } })],
    [201, keyed('POST', '/tokens', aToken())],
    [200, keyed('POST', `/tokens/${token.id}/rotate`, { body: { overlapSeconds: 0 } })],
    [201, keyed('POST', '/invitations', { body: { email: 'new@example.com', role: 'viewer' } })],
  ] as const) {
    const before = await audited();
    const answers = [...(await Promise.all([send(), send(), send()])), await send()];
    expect(answers.map((answer) => [answer.status, answer.text])).toEqual(Array(4).fill([status, answers[0].text]));
    expect(answers.filter(({ headers }) => !headers.has('idempotent-replayed'))).toHaveLength(1);
    expect(await audited()).toBe(before + 1);
  }
});

test('a key belongs to one caller and one request, and a refusal does not use it up', async () => {
  const [entry, key] = [anEntry(), randomUUID()];
  const send = keyed('POST', '/allowlist', entry, key);
  expect((await send({ body: { ...entry.body, expiresAt: '2020-01-01T00:00:00Z' } })).status).toBe(422);
  const { id } = (await send()).body;
  expect((await keyed('POST', '/allowlist', entry, `"${key}"`)()).body.id).toBe(id);
  for (const other of [await send(anEntry()), await keyed('DELETE', `/allowlist/${id}`, {}, key)()])
    expect(other.body).toMatchObject({ status: 422, detail: expect.stringContaining('a different request') });
  const theirs = await send({ token: (await api.makeToken('operator')).token });
  expect([theirs.status, theirs.body.id === id]).toEqual([201, false]);

  const apply = keyed('POST', '/allowlist/apply', { body: 'allowlist: []', query: { source: 'empty' } });
  expect([(await apply()).status, (await apply({ body: 'allowlist: [] ' })).status]).toEqual([200, 422]);
  for (const bad of ['', '""', 'a b', '"a", "b"', '"open', 'k'.repeat(256)])
    expect((await keyed('POST', '/allowlist', entry, bad)()).body).toMatchObject({ status: 400 });
});

test('a repeat is told to wait while the first request is under way', async () => {
  let received = 0;
  const [arrived, released] = [new EventEmitter(), new EventEmitter()];
  const receiver = createServer((_, response) => {
    received++;
    released.once('go', () => response.end());
    arrived.emit('request');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void receiver.close());
  await once(receiver, 'listening');
  const body = { name: 'slow', type: 'slack', url: `http://127.0.0.1:${receiver.address().port}`, paused: true };
  const { id } = await api.answer(201, 'POST', '/notifications/destinations', { body });

  const send = keyed('POST', `/notifications/destinations/${id}/test`);
  const first = send();
  await once(arrived, 'request');
  const early = await send();
  expect([early.status, early.body.isUnderWay, early.headers.has('retry-after')]).toEqual([409, true, true]);
  released.emit('go');
  const { text } = await first;
  expect([JSON.parse(text).state, (await send()).text, received]).toEqual(['sent', text, 1]);
});

test('a change is not committed without its key', async () => {
  const before = await audited();
  const send = keyed('POST', '/tokens', aToken());
  await server.sql('ALTER TABLE idempotency_keys ADD CONSTRAINT fails CHECK (answer IS NULL) NOT VALID');
  expect((await send()).status).toBe(500);
  await server.sql('ALTER TABLE idempotency_keys DROP CONSTRAINT fails');
  expect(await audited()).toBe(before);
  expect((await send()).status).toBe(201);
});

test('a stored answer is encrypted, is left out of backups, and is dropped by an erasure', async () => {
  const key = randomUUID();
  const send = keyed('POST', '/tokens', aToken(), key);
  const { token } = (await send()).body;
  const rows = await server.sql('SELECT id, fingerprint, answer FROM idempotency_keys ORDER BY created_at DESC');
  const stored = JSON.stringify(rows) + rows.map(({ answer }) => Buffer.from(answer, 'base64'));
  expect([token, key].filter((secret) => stored.includes(secret))).toEqual([]);

  const headers = { authorization: `Bearer ${server.adminToken}` };
  const download = await fetch(`${server.url}/api/v1/backup`, { method: 'POST', headers });
  const backup = gunzipSync(await download.arrayBuffer()).toString();
  expect([backup.includes(rows[0].id), backup.includes(rows[0].answer)]).toEqual([true, false]);

  await api.answer(200, 'DELETE', `/issues/${await anIssue()}/evidence`);
  const before = await audited();
  expect((await send()).body).toMatchObject({ status: 410, detail: expect.stringContaining('not repeated') });
  expect(await audited()).toBe(before);
});

test('a key is forgotten after a day', async () => {
  const send = keyed('POST', '/allowlist', anEntry());
  const age = (hours) => server.sql(`UPDATE idempotency_keys SET created_at = now() - interval '${hours} hours'`);
  const { id } = (await send()).body;
  await age(23);
  expect((await send()).body.id).toBe(id);
  await age(25);
  const again = (await send()).body.id;
  expect([again === id, (await send()).body.id]).toEqual([false, again]);
  expect((await api.answer(200, 'POST', '/retention/run')).deleted.idempotencyKeys).toBeGreaterThan(0);
  expect(await server.sql('SELECT id FROM idempotency_keys')).toHaveLength(1);
});

test('the OpenAPI document names the header on changes alone', async () => {
  const { paths, components } = await api.get('/openapi.json');
  const takesKey = ({ parameters = [] }) => parameters.some(({ $ref }) => $ref?.endsWith('/IdempotencyKey'));
  const operations = [paths['/tokens'].post, paths['/allowlist/{id}'].delete, paths['/tokens'].get];
  expect([...operations, paths['/reports'].post].map(takesKey)).toEqual([true, true, false, false]);
  expect(components.parameters.IdempotencyKey).toMatchObject({ in: 'header', name: 'Idempotency-Key' });
});

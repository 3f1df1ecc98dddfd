import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { startProxy } from '@/lib/base/proxy.testkit';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { aNode, apiOf, inSeconds, unique } from '../support/api';
import { createAuthority } from '../support/certificates';
import { createMigratedDatabase, postgresUrl, query } from '../support/database';
import { aSigningSecret, startReceiver } from '../support/receiver';
import { folderForTest, serverForTest } from '../support/scoped';
import { onPostgres } from '../support/skips';

const PATH = '/notifications/destinations';
const QUICK = { BOOTWATCH_NOTIFY_WAIT_SECONDS: '0', BOOTWATCH_NOTIFY_REVIEW_SECONDS: '1' };
const eventually = (look) => expect.poll(look, { timeout: 90_000, interval: 100 });

async function addReceiver(api, { url = (base) => base, tls = undefined, ...input } = {}) {
  const receiver = await startReceiver(tls);
  onTestFinished(receiver.close);
  const body = {
    name: unique('hook'),
    type: 'webhook',
    signingSecret: aSigningSecret(),
    url: url(receiver.url),
    ...input,
  };
  return Object.assign(receiver, { body, destination: await api.answer(201, 'POST', PATH, { body }) });
}

test.each([
  [{ url: 'alertmanager:9093' }, 'url must be an http or https address'],
  [{ type: 'webhook' }, 'signingSecret is required'],
  [{ type: 'webhook', signingSecret: 'whsec_c2hvcnQ=' }, 'signingSecret must be whsec_'],
  [{ bearerToken: 'a\r\nb: c' }, 'bearerToken must be'],
  [{ url: 'http://a:b@127.0.0.1:4399', bearerToken: 'c' }, 'bearerToken cannot go with'],
  [{ events: [] }, 'events must not be empty'],
  [{ events: ['issue.opened'] }, 'events must have every issue event or none'],
  [{ minSeverity: 'high' }, 'minSeverity must be one of'],
])('%j is refused', async (input, detail) => {
  const body = { name: 'a', type: 'alertmanager', url: 'http://127.0.0.1:4399', paused: true, ...input };
  expect((await apiOf().answer(422, 'POST', PATH, { body })).detail).toMatch(detail);
});

test('a server sends by itself, past a dead destination, and shows no secret', async () => {
  const server = await serverForTest({ env: { ...QUICK, BOOTWATCH_LOG_LEVEL: 'debug' } });
  const api = apiOf(server);
  const dead = await addReceiver(api, { bearerToken: 'hush-token' });
  const hook = await addReceiver(api, {
    url: (base) => `${base.replace('//', '//me:hush-word@')}/hush-path?hush-query`,
  });
  const held = [];
  for (const receiver of [dead, hook]) receiver.answer = (response) => held.push(response);

  await api.send(aNode({ region: 'westus2', ip: WRONG_IP }));
  // Both requests are open at once, so neither waited for the other.
  await eventually(() => held.filter(({ closed }) => !closed).length).toBe(2);
  hook.answerWith(200);
  dead.answerWith(500, {}, 'hush-token');
  for (const response of held) response.end();
  const [{ raw, headers, path }] = hook.requests;
  const { data } = new Webhook(hook.body.signingSecret).verify(raw, headers);
  expect(data.url).toBe(`${server.url}/issues/${data.issue.id}`);
  expect([path, headers.authorization]).toEqual(['/hush-path?hush-query', `Basic ${btoa('me:hush-word')}`]);
  expect(dead.requests[0].headers.authorization).toBe('Bearer hush-token');

  await api.allow({ check: 'drift.*' }, { expiresAt: inSeconds(36) });
  await api.answer(200, 'PUT', `/issues/${data.issue.id}/ack`, { body: { until: inSeconds(15) } });
  // No request reaches the server until both have come.
  await eventually(hook.types).toEqual(expect.arrayContaining(['issue.ack-lapsed', 'allowlist.expiring']));
  await eventually(async () => (await api.get('/notifications/health')).failing).toBeGreaterThan(0);

  const at = `${PATH}/${dead.destination.id}`;
  expect(await api.answer(200, 'POST', `${at}/test`)).toMatchObject({
    state: 'failed',
    error: expect.stringMatching('500'),
  });
  dead.answerWith(200);
  await api.answer(200, 'PATCH', at, { body: { url: `${dead.url}/hush-new` } });
  await api.answer(204, 'POST', `${at}/retry`);
  await eventually(() => api.get('/notifications/health')).toEqual({
    waiting: 0,
    failing: 0,
    unreadable: 0,
    pausedByReceiver: 0,
  });
  expect(await api.answer(200, 'POST', `${at}/test`)).toMatchObject({ state: 'sent' });
  expect(dead.requests.at(-1).path).toBe('/hush-new');
  expect(dead.requests.at(-1).headers).not.toHaveProperty('authorization');

  const shown = [hook.destination, await api.items(PATH), await api.items('/notifications/deliveries')];
  const stored = await server.sql('SELECT * FROM notification_destinations');
  expect(stored).toHaveLength(2);
  await api.answer(204, 'DELETE', at);
  const audit = await api.items('/audit', { action: 'destination.*' });
  expect(new Set(audit.map(({ action }) => action.split('.')[1]))).toEqual(
    new Set(['create', 'test', 'update', 'retry', 'delete']),
  );
  await expect.poll(server.output, { timeout: 15_000 }).toMatch('a notification failed');
  const everything = JSON.stringify([shown, stored, audit, server.output()]);
  expect(everything).not.toMatch(/hush-|whsec_/);
  expect(everything).not.toContain(hook.body.signingSecret.slice(6));
});

test('over TLS, messages go only to a receiver whose certificate is trusted and is for its host', async () => {
  const folder = folderForTest();
  const [authority, stranger] = [createAuthority(folder), createAuthority(folder, 'stranger')];
  const behindProxy = await startReceiver(authority.issue('DNS:hook.test'));
  onTestFinished(behindProxy.close);
  const proxy = await startProxy(behindProxy.url);
  const proxied = { HTTPS_PROXY: proxy.url, https_proxy: proxy.url, NO_PROXY: '', no_proxy: '' };
  const api = apiOf(await serverForTest({ env: { ...QUICK, ...proxied, NODE_EXTRA_CA_CERTS: authority.file } }));

  const trusted = await addReceiver(api, { tls: authority.issue('IP:127.0.0.1'), bearerToken: 'hush' });
  const named = await addReceiver(api, {
    tls: authority.issue('DNS:localhost'),
    url: (base) => base.replace('127.0.0.1', 'localhost'),
  });
  await api.answer(201, 'POST', PATH, { body: { name: 'proxied', type: 'slack', url: 'https://hook.test/path' } });
  const refused = [
    await addReceiver(api, { tls: stranger.issue('IP:127.0.0.1') }),
    await addReceiver(api, { tls: authority.issue('DNS:other.test') }),
    await addReceiver(api, { url: (base) => base.replace('http:', 'https:') }),
  ];

  await api.send(aNode({ region: 'westus2', ip: WRONG_IP }));
  await eventually(async () => (await api.items(PATH)).map(({ lastSentAt, error }) => error ?? !!lastSentAt)).toEqual([
    ...[true, true, true],
    ...['is not trusted', 'is for another host', 'does not speak TLS'].map((cause) => expect.stringMatching(cause)),
  ]);
  const [{ raw, headers }] = trusted.requests;
  expect(new Webhook(trusted.body.signingSecret).verify(raw, headers).type).toBe('issue.opened');
  expect([headers.authorization, named.types()]).toEqual(['Bearer hush', ['issue.opened']]);
  expect([proxy.requests, behindProxy.requests[0].path]).toEqual([['CONNECT hook.test:443'], '/path']);
  expect(refused.flatMap(({ requests }) => requests)).toEqual([]);
});

onPostgres.test('two servers on one PostgreSQL send each notification once', async () => {
  const database = await createMigratedDatabase(postgresUrl);
  onTestFinished(async () => void (await database.drop()));
  const env = { ...QUICK, DATABASE_URL: database.url, BOOTWATCH_AUTH_SECRET: 'shared by both of the two servers' };
  const servers = await Promise.all([serverForTest({ env }), serverForTest({ env })]);
  const apis = servers.map(apiOf);
  const hooks = [await addReceiver(apis[0]), await addReceiver(apis[1])];
  // Slow enough that each server looks for work many times while the other is sending.
  for (const hook of hooks) hook.answer = (response) => setTimeout(() => response.end(), 300);

  const regions = Array.from({ length: 16 }, (_, index) => `region-${index}`);
  await Promise.all(regions.flatMap((region) => apis.map((api) => api.send(aNode({ region, ip: WRONG_IP })))));
  // The one that is stopped finishes what it is sending, and the other takes over.
  await eventually(() => hooks[0].requests.length).toBeGreaterThanOrEqual(10);
  expect(await servers[0].stop()).toBe(0);
  await eventually(async () => (await apis[1].get('/notifications/deliveries', { state: 'sent' })).total).toBe(32);

  for (const { requests } of hooks)
    expect(requests.map(({ body }) => body.data.issue.region).sort()).toEqual(regions.sort());
  expect(await query(database.url, 'SELECT * FROM notification_outbox')).toEqual([]);
});

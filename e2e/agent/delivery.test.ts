import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOKEN } from './node';
import { aNode, aServer, reportsIn } from './node.testkit';

const SPOOL = 'var/lib/bootwatch/spool';
const runNumber = (node, number, env = {}) => node.agent([], { BOOTWATCH_LABEL: `run=${number}`, ...env });
const runsIn = (request) => reportsIn(request).flatMap(({ kind, labels }) => (kind === 'boot' ? [labels.run] : []));

test('both reports go in one request, with the token in no command line or environment', async () => {
  const node = await aNode('azure');
  const server = await aServer(node);
  node.sandbox.program('journalctl', 'export -p >"$BOOTWATCH_ROOT/environment"');
  expect(await node.agent([], { BOOTWATCH_TOKEN: TOKEN })).toEqual({
    status: 0,
    stdout: '',
    stderr: '',
  });
  expect(server.requests).toMatchObject([{ url: '/api/v1/reports', headers: { authorization: `Bearer ${TOKEN}` } }]);
  expect(reportsIn(server.requests[0]).map(({ kind }) => kind)).toEqual(['metadata', 'boot']);
  const seen = [node.sandbox.log('curl-arguments'), node.sandbox.read('environment'), node.metadata.requests];
  expect(JSON.stringify(seen)).not.toContain(TOKEN);
  expect(node.sandbox.list(SPOOL)).toEqual([]);
});

test('each request gives the time of its sending, by the clock that dates the reports', async () => {
  const node = await aNode('azure');
  const server = await aServer(node);
  await node.agent([], { TZ: 'Asia/Tokyo' });
  const [request] = server.requests;
  const sentAt = request.headers['bootwatch-sent-at'];
  expect(sentAt).toMatch(/^[\d-]{10}T[\d:]{8}Z$/);
  expect(Date.parse(sentAt)).toSatisfy((at) => at >= Date.parse(reportsIn(request)[0].observedAt) && at <= Date.now());
});

test('--print sends and stores nothing', async () => {
  const node = await aNode('azure');
  const server = await aServer(node);
  await node.print();
  expect([server.requests, node.sandbox.list('var')]).toEqual([[], []]);
});

test.each([
  ['drops the connection', 0, 0, 'is away'],
  ['is overloaded', 429, 0, 'is away'],
  ['is restarting', 503, 0, 'is away'],
  ['refuses the token', 401, 1, 'refused the token'],
  ['is a sign-in page', '<html>Sign in</html>', 1, 'does not answer as Bootwatch does'],
  ['redirects', { status: 302, headers: { location: '/login' } }, 1, 'HTTP 302'],
  ['is a TLS port that was sent plain HTTP', 400, 1, 'HTTP 400'],
])('when the server %s, reports wait and are then sent in order', async (_, answer, status, message) => {
  const node = await aNode('hetzner');
  const server = await aServer(node);
  server.override('*', answer);
  for (const number of [1, 2])
    expect(await runNumber(node, number)).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
  expect(statSync(node.sandbox.path(SPOOL)).mode & 0o077).toBe(0);
  server.restore();
  server.requests.length = 0;
  await runNumber(node, 3);
  expect(server.requests.flatMap(runsIn)).toEqual(['1', '2', '3']);
  expect(node.sandbox.list(SPOOL)).toEqual([]);
});

test('the spool keeps the newest reports within its bound', async () => {
  const node = await aNode('hetzner');
  const server = await aServer(node);
  server.override('*', 503);
  for (const number of [1, 2, 3, 4, 5]) await runNumber(node, number, { BOOTWATCH_SPOOL_KIB: '2' });
  expect(server.requests.at(-1).body.length).toBeLessThanOrEqual(2048);
  expect(runsIn(server.requests.at(-1))).toEqual(['4', '5']);
  expect(node.sandbox.list(SPOOL)).toHaveLength(2);
});

test("a batch that is past a proxy's limit is split", async () => {
  const node = await aNode('hetzner');
  const delivered = [];
  const server = await node.mock((request) => {
    if (runsIn(request).length > 1) return 413;
    delivered.push(...runsIn(request));
    return '{"accepted":2}';
  });
  node.reportTo(server.url);
  server.override('*', 503, 2);
  for (const number of [1, 2, 3]) await runNumber(node, number);
  expect(delivered).toEqual(['1', '2', '3']);
});

test('a rejected report is logged, and does not block the spool', async () => {
  const node = await aNode('hetzner');
  const server = await aServer(node);
  server.override('*', {
    status: 422,
    body: '{"accepted":1,"rejected":[{"path":"labels.x"}]}',
  });
  expect(await node.agent()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('labels.x'),
  });
  expect(node.sandbox.list(SPOOL)).toEqual([]);
});

test('a node that cannot write its state still reports', async () => {
  const node = await aNode('hetzner');
  const server = await aServer(node);
  node.sandbox.write('var', 'not a folder');
  expect(await runNumber(node, 1)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Cannot write'),
  });
  expect(server.requests.flatMap(runsIn)).toEqual(['1']);
});

test('reports do go through a proxy', async () => {
  const node = await aNode('hetzner');
  const [server, proxy] = [await aServer(node), await node.mock(() => '{"accepted":2}')];
  await node.agent([], { http_proxy: proxy.url });
  expect(proxy.requests.map(({ url }) => url)).toEqual([`${server.url}/api/v1/reports`]);
});

test('a private CA is trusted only when it is given', async () => {
  const node = await aNode('hetzner');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test';
  const files = '-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem';
  execFileSync('openssl', `${request} ${files}`.split(' '), {
    cwd: node.sandbox.path(''),
    stdio: 'pipe',
  });
  const server = await aServer(node, {
    key: node.sandbox.read('key.pem'),
    cert: node.sandbox.read('ca.pem'),
  });
  expect((await runNumber(node, 1)).stderr).toContain('BOOTWATCH_CA_FILE');
  expect(server.requests).toEqual([]);
  await runNumber(node, 2, { BOOTWATCH_CA_FILE: node.sandbox.path('ca.pem') });
  expect(server.requests.flatMap(runsIn)).toEqual(['1', '2']);
});

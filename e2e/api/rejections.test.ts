import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { DAY_MS } from '@/lib/base/time';
import { CAUSES_PER_SENDER } from '@/lib/ingest/rejections/pending';
import { createRecorder } from '@/lib/ingest/rejections/recorder';
import { listRejections, MAX_ROWS, saveRejections } from '@/lib/ingest/rejections/store';
import { aNode, apiOf, unique } from '../support/api';
import { serverForTest } from '../support/scoped';
import { useStore } from '../support/store';

const api = apiOf();
const PATIENTLY = { timeout: 30_000, interval: 250 };

async function newSender(body = {}) {
  const name = unique('agent');
  const { id, token } = await api.answer(201, 'POST', '/tokens', { body: { name, role: 'ingest', ...body } });
  return {
    id,
    token,
    post: (status, path, options = {}) => api.answer(status, 'POST', path, { token, ...options }),
    groups: async () =>
      (await api.items('/rejections'))
        .filter(({ sender }) => sender === `token:${name}`)
        .sort((one, other) => one.status - other.status),
  };
}

test('rejected reports are grouped by sender and cause, with a sample and without their content', async () => {
  const { post, groups, token } = await newSender();
  const good = aNode({ region: unique('r') });
  const bad = (subject, before = []) => ({ ...good, subject, sources: [...before, { privateIpv4: 'hunter2' }] });
  await post(422, '/reports', { body: [bad('vm-a'), good, bad('vm-b', good.sources)] });
  await expect.poll(groups, PATIENTLY).toMatchObject([{ count: 2, subject: 'vm-a' }]);
  await post(422, '/reports', { body: bad(`pasted ${token}`) });
  await expect.poll(groups, PATIENTLY).toMatchObject([{ count: 3 }]);

  const [group] = await groups();
  expect(group).toMatchObject({ route: '/reports', status: 422, unit: 'report', address: '127.0.0.1' });
  expect(group).toMatchObject({ cause: 'sources.0.name is required.', subject: 'pasted [hidden]' });
  expect(group.firstAt < group.lastAt).toBe(true);
  expect(JSON.stringify(group)).not.toContain('hunter2');
});

test('whole requests that are refused are listed too', async () => {
  const { post, groups } = await newSender();
  await post(400, '/imports/junit', { body: '<a>hunter2', query: { subject: 'repo\t1' } });
  await post(413, '/reports', { body: '{}\n'.repeat(10_001) });
  await post(415, '/reports', { body: '{}', headers: { 'content-encoding': 'br' } });
  await expect.poll(groups, PATIENTLY).toMatchObject([
    { status: 400, route: '/imports', unit: 'request', subject: 'repo\t1' },
    { status: 413, cause: expect.stringContaining('10,000 reports') },
    { status: 415, count: 1, subject: null },
  ]);
  expect(JSON.stringify(await groups())).not.toContain('hunter2');
});

test('a cause names its line, and the same fault on another line joins its group', async () => {
  const { post, groups } = await newSender();
  const importBroken = (line) =>
    post(400, '/imports/junit', { body: `<a>${'\n'.repeat(line - 1)}</b>`, query: { subject: 'repo' } });
  await importBroken(3);
  await expect.poll(groups, PATIENTLY).toMatchObject([{ count: 1, cause: expect.stringMatching(/line 3\b/i) }]);
  await importBroken(7);
  await expect.poll(groups, PATIENTLY).toMatchObject([{ count: 2, cause: expect.stringMatching(/line [37]\b/i) }]);
});

test("a report outside its token's binding has its subject as the sample", async () => {
  const { post, groups } = await newSender({ binding: { kinds: ['boot'] } });
  const report = aNode({ region: unique('r') });
  await post(422, '/reports', { body: report });
  await expect
    .poll(groups, PATIENTLY)
    .toMatchObject([{ subject: report.subject, cause: expect.stringMatching(/^kind/) }]);
});

test('a wrong role, an expired token and an unknown one are listed, but not a refused read', async () => {
  const viewer = await newSender({ role: 'viewer' });
  await api.answer(403, 'GET', '/tokens', { token: viewer.token });
  await viewer.post(403, '/reports');
  await expect.poll(viewer.groups, PATIENTLY).toMatchObject([{ status: 403, count: 1 }]);

  const rotated = await newSender();
  await api.answer(200, 'POST', `/tokens/${rotated.id}/rotate`, { body: { overlapSeconds: 0 } });
  await rotated.post(401, '/reports');
  await expect
    .poll(rotated.groups, PATIENTLY)
    .toMatchObject([{ status: 401, cause: expect.stringMatching(/expired/) }]);

  const stranger = unique('stranger');
  await api.answer(401, 'POST', '/imports/junit', { token: stranger, query: { subject: stranger } });
  const unknown = { sender: null, route: '/imports', subject: null, cause: expect.stringMatching(/not known/) };
  await expect.poll(() => api.items('/rejections'), PATIENTLY).toContainEqual(expect.objectContaining(unknown));
  expect(JSON.stringify(await api.items('/rejections'))).not.toContain(stranger);
});

test('each revoked token is named, with each sender that still has one of its secrets', async () => {
  const api = apiOf(await serverForTest({ env: { BOOTWATCH_TRUSTED_PROXIES: '127.0.0.1' } }));
  const make = (name) => api.answer(201, 'POST', '/tokens', { body: { name, role: 'ingest' } });
  const rotate = ({ id }) => api.answer(200, 'POST', `/tokens/${id}/rotate`, { body: { overlapSeconds: 0 } });
  const post = async ({ token }, address) =>
    (await api.answer(401, 'POST', '/reports', { token, headers: { 'x-forwarded-for': address } })).detail;
  const [east, west] = [await make('east'), await make('west')];
  const secrets = [west, await rotate(west), await rotate(west)];
  expect(await post(west, '192.0.2.9')).toMatch('rotated more than once');
  for (const { id } of [east, west]) await api.answer(204, 'DELETE', `/tokens/${id}`);

  expect(await post(east, '192.0.2.1')).toMatch(/^This token was revoked at 20/);
  for (const [index, secret] of secrets.entries()) await post(secret, `198.51.100.${index}`);
  await expect.poll(() => api.items('/rejections'), PATIENTLY).toHaveLength(3);
  // These are added to a stored row.
  await post(east, '192.0.2.2');
  await post(east, '192.0.2.1');
  await post({ token: 'bw_mistyped' }, '203.0.113.1');

  const rows = async (query = {}) =>
    (await api.items('/rejections', query))
      .map(({ sender, addresses }) => [sender, ...addresses.map(({ address, count }) => `${address}:${count}`).sort()])
      .map((row) => row.join(' '))
      .sort();
  await expect
    .poll(rows, PATIENTLY)
    .toEqual([
      ' 203.0.113.1:1',
      'token:east 192.0.2.1:2 192.0.2.2:1',
      'token:west 192.0.2.9:1',
      'token:west 198.51.100.0:1 198.51.100.1:1 198.51.100.2:1',
    ]);
  // A new token may take a revoked one's name, but not its refusals.
  expect(await rows({ token: (await make('east')).id })).toEqual([]);
  expect(await rows({ token: east.id })).toHaveLength(1);
});

describe('the table', () => {
  const store = useStore();
  const NOW = Date.now();
  const refusal = { route: '/reports', status: 429, unit: 'request', count: 1, subject: null, addresses: [] } as const;
  const tallies = (length, at, of) =>
    Array.from({ length }, (_, n) => ({ ...refusal, cause: `cause ${n}`, firstAt: at, lastAt: at, ...of(n) }));
  const count = (where = {}) => store.db().rejection.count({ where });

  test('replicas add to one row, and write what they hold as they stop', async () => {
    const replicas = [1, 2].map(() => createRecorder(store.db(), pino({ level: 'silent' })));
    for (const { record } of [...replicas, ...replicas]) record({ ...refusal, sender: 'real', cause: 'Busy.' });
    await Promise.all(replicas.map(({ close }) => close()));
    const { items } = await listRejections(store.at(Date.now()), { withinSeconds: 3600, limit: 5 });
    expect(items).toMatchObject([{ sender: 'real', count: 4 }]);
  });

  test('neither strangers nor noisy senders push another out, and it pages', async () => {
    const later = NOW + DAY_MS;
    await saveRejections(
      store.db(),
      tallies(2 * MAX_ROWS, later, () => ({ sender: null })),
      later,
    );
    await saveRejections(
      store.db(),
      tallies(2 * MAX_ROWS, later, (n) => ({ sender: `noisy-${n % 70}` })),
      later,
    );
    expect([await count({ sender: null }), await count({ sender: 'real' })]).toEqual([CAUSES_PER_SENDER, 1]);
    expect(await count()).toBe(MAX_ROWS + CAUSES_PER_SENDER);

    const ids = new Set();
    let cursor;
    do {
      const page = await listRejections(store.at(later), { withinSeconds: 60, limit: 500, cursor });
      for (const { id } of page.items) ids.add(id);
      cursor = page.nextCursor;
    } while (cursor);
    expect(ids.size).toBe(MAX_ROWS + CAUSES_PER_SENDER - 1);
  });

  test('rows go after a week', async () => {
    await saveRejections(
      store.db(),
      tallies(1, NOW + 9 * DAY_MS, () => ({ sender: 'real' })),
      NOW + 9 * DAY_MS,
    );
    expect(await count()).toBe(1);
  });
});

import { expect, test } from 'vitest';
import { aBootReport, NODE_IP, WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { apiOf, minutesAgo, someNodes, unique } from '../support/api';

const api = apiOf();

test('it compares failing with passing nodes, leaves unknown ones out, and follows a recovery', async () => {
  const platform = unique('cloud');
  const cohort = (scope, arch, ip, rest = {}) =>
    someNodes(10, { region: 'one', ip, labels: { scope, platform, arch }, ...rest });
  const wrong = ['amd64', 'arm64'].flatMap((arch) => cohort('prod', arch, WRONG_IP));
  await api.send(wrong, cohort('staging', 'amd64', NODE_IP), cohort('staging', 'arm64', NODE_IP));
  await api.send(cohort('prod', 'amd64', NODE_IP, { sources: [{ name: 'imds', error: 'timeout' }] }));

  const { breakdowns, ...answer } = await api.get('/attribution', { check: 'metadata.private-ip', platform });
  expect(answer).toMatchObject({ verdict: 'explained', label: 'region', passing: 20, failing: 20 });
  expect(breakdowns[0].values).toEqual([
    { value: 'one', scope: 'prod', platform, failing: 20, passing: 0 },
    { value: 'one', scope: 'staging', platform, failing: 0, passing: 20 },
  ]);

  await api.send(wrong.map((report) => ({ ...report, observedAt: minutesAgo(1), sources: report.sources.slice(2) })));
  expect(await api.get('/attribution', { platform })).toMatchObject({
    verdict: 'insufficient',
    passing: 40,
    failing: 0,
  });
  expect((await api.answer(422, 'GET', '/attribution', { query: { check: 'drift.pins' } })).detail).toContain(
    'boot.completed',
  );
});

test('the nodes that pass a check are those that its table counts', async () => {
  const scope = unique('s');
  const nodes = (count, rest) => someNodes(count, { region: 'one', labels: { scope }, ...rest });
  await api.send(nodes(3, {}), nodes(2, { ip: WRONG_IP }), nodes(1, { sources: [{ name: 'imds', error: 'timeout' }] }));
  await api.send(aBootReport({ subject: unique('vm'), observedAt: minutesAgo(1), labels: { scope } }));
  for (const [check, count] of Object.entries({
    'metadata.private-ip': 3,
    'metadata.reachable': 5,
    'boot.completed': 1,
  })) {
    expect((await api.get('/attribution', { scope, check })).passing, check).toBe(count);
    expect(await api.items('/nodes', { scope, passing: check }), check).toHaveLength(count);
  }
});

test('a fault is compared by its own cause, now, over a period and in its ticket', async () => {
  const scope = unique('s');
  const nodes = (count, region, ip) => someNodes(count, { region, ip, labels: { scope } });
  await api.send(nodes(10, 'a', WRONG_IP), nodes(1, 'a', 'garbled'), nodes(9, 'b', WRONG_IP), nodes(20, 'c', NODE_IP));
  await api.send(nodes(1, 'd', WRONG_IP), nodes(3, 'd', 'garbled'));
  const check = 'metadata.private-ip';
  for (const period of [{}, { from: minutesAgo(60) }]) {
    for (const [cause, failing] of Object.entries({ malformed: 4, unassigned: 20, 'nic-missing': 0, '': 24 })) {
      const query = { check, scope, ...period, ...(cause && { cause }) };
      expect(await api.get('/attribution', query), cause).toMatchObject({ failing, passing: 44 - failing });
    }
  }
  expect(await api.items('/findings', { scope, check, cause: 'malformed' })).toHaveLength(4);
  expect(await api.items('/nodes', { scope, passing: check, cause: 'malformed' })).toHaveLength(40);

  const { id } = await api.only('/issues', { scope, cause: 'malformed', region: 'd' });
  const { text } = await api.call('GET', `/issues/${id}/summary`);
  expect(text).toContain('wrong in 2 of 4 regions');
  expect(text).toContain('| `b` | 0 | 9 | 0 of 1 | not this fault, but another |');
  expect(text).not.toMatch(/\b2[04] of\b/);
});

test('boots are compared over a period too, though their nodes are gone', async () => {
  const scope = unique('s');
  const boots = (count, image, rest) =>
    Array.from({ length: count }, () =>
      aBootReport({ subject: unique('vm'), observedAt: minutesAgo(3000), labels: { scope, image }, ...rest }),
    );
  await api.send(boots(12, 'new', { outcome: 'failed', cause: 'disk-full' }), boots(1, 'old', { outcome: 'failed' }));
  await api.send(boots(9, 'old', { failedUnits: [] }), boots(3, 'old', { failedUnits: [{ name: 'etcd.service' }] }));
  await api.answer(200, 'POST', '/subjects/retire', { body: { match: { scope } } });
  const [from, check] = [minutesAgo(5000), 'boot.completed'];
  expect(await api.get('/attribution', { scope, check, cause: 'disk-full', from })).toMatchObject({
    ...{ label: 'image', counted: 'boot', failing: 12, passing: 13 },
  });
  expect(await api.get('/attribution', { scope, check: 'boot.units', facet: 'etcd.service', from })).toMatchObject({
    ...{ failing: 3, passing: 9 },
  });
  const { id } = await api.only('/issues', { scope, check, cause: 'disk-full' });
  const ticket = async (query) => (await api.call('GET', `/issues/${id}/summary`, { query })).text;
  expect(await ticket({ from })).toMatch(/\| `new` \| 12 \| 12 \(100%\)[^]*Follows image/);
  expect(await ticket({ from: minutesAgo(1) })).not.toContain('`new`');
});

test.each([
  ['/attribution', { cause: 'unasigned' }, 'cause'],
  ['/attribution', { check: 'boot.loop', from: '2026-01-01' }, 'check'],
  ['/attribution', { from: '2026-02-30' }, 'from'],
  ['/regions', { from: '2026-02-02', to: '2026-02-01' }, 'from'],
  ['/regions/faults', { from: '9999-01-01' }, 'from'],
  ['/regions/summary', { check: 'boot.loop', cause: 'reboots', scope: 'prod', platform: 'aws' }, 'check'],
])('%s refuses %j', async (path, query, field) => {
  expect((await api.answer(422, 'GET', path, { query })).errors).toMatchObject([{ path: field }]);
});

test('a report counts for as long as history is kept, and the answer says if it is older', async () => {
  const node = { region: unique('r'), subject: unique('probe'), ip: WRONG_IP };
  const daysAgo = (days) => someNodes(1, { ...node, ago: days * 24 * 60 });
  expect((await api.send(daysAgo(0), daysAgo(729), daysAgo(729))).notes).toBeUndefined();
  expect((await api.send(daysAgo(732))).notes).toEqual([expect.stringContaining('over 730 days old')]);
  const history = await api.items('/regions/history', { region: node.region, from: '2000-01-01' });
  expect(history.map(({ judged, wrong }) => `${wrong} of ${judged}`)).toEqual(['1 of 1', '1 of 1']);
});

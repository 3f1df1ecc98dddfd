import { expect, test } from 'vitest';
import { aScanReport, WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { aNode, apiOf, minutesAgo, someNodes, unique } from '../support/api';

const api = apiOf();

test('the trend has the hours in which the count changed, and a repeat adds nothing', async () => {
  const region = unique('r');
  const [first, second] = ['a', 'b'].map((name) => ({ region, subject: `${region}-${name}` }));
  await api.send(aNode({ ...first, ago: 600, ip: WRONG_IP }), aNode({ ...second, ago: 300, ip: WRONG_IP }));
  await api.send(aNode({ ...first, ago: 180 }));
  await api.send(aNode({ ...second, ago: 1, ip: WRONG_IP }));
  const hourOf = (ago) => minutesAgo(ago).replace(/:.*/, ':00:00.000Z');
  expect((await api.only('/issues', { region })).trend).toEqual([
    { at: hourOf(600), openFindings: 1 },
    { at: hourOf(300), openFindings: 2 },
    { at: hourOf(180), openFindings: 1 },
  ]);
});

test('label filters find the issues with one such finding, open unless the issue is resolved', async () => {
  const scope = unique('s');
  const node = (region, labels, rest = {}) => aNode({ region, ip: WRONG_IP, labels: { scope, ...labels }, ...rest });
  const fixed = (region) => {
    const subject = unique('vm');
    return [node(region, { team: 'db' }, { subject, ago: 9 }), aNode({ region, subject })];
  };
  await api.send(
    node('both', { team: 'db', arch: 'arm64', 'a.b/c': '1' }),
    node('apart', { team: 'db', arch: 'amd64' }),
    node('apart', { team: 'web', arch: 'arm64' }),
    node('once', { team: 'web' }),
    fixed('once'),
    fixed('over'),
  );
  const regions = async (query) => (await api.items('/issues', { scope, ...query })).map(({ region }) => region).sort();
  expect(await regions({ 'label.team': 'db' })).toEqual(['apart', 'both', 'over']);
  expect(await regions({ 'label.team': 'db', 'label.arch': 'aarch64' })).toEqual(['both']);
  expect(await regions({ 'label.a.b/c': '1' })).toEqual(['both']);
  expect(await regions({ 'label.team': "d%'" })).toEqual([]);
});

test('every sort pages by key through ties, and refuses the cursor of another', async () => {
  const scope = unique('s');
  const sizes = { a: [2, 30], b: [3, 25], c: [2, 30], d: [1, 50], e: [2, 20] };
  for (const [region, [count, ago]] of Object.entries(sizes))
    await api.send(someNodes(count, { region, ago, ip: WRONG_IP, labels: { scope } }));
  async function walk(sort) {
    let [regions, cursor] = ['', ''];
    do {
      const page = await api.get('/issues', { scope, sort, cursor, limit: 1 });
      regions += page.items[0].region;
      cursor = page.nextCursor;
    } while (cursor);
    return regions;
  }
  const orders = await Promise.all(['priority', 'affected', 'newest', 'oldest'].map(walk));
  expect(orders).toEqual(['becad', 'becad', 'ebcad', 'dcabe']);
  const { nextCursor: cursor } = await api.get('/issues', { scope, sort: 'affected', limit: 1 });
  await api.answer(422, 'GET', '/issues', { query: { cursor } });
  await api.answer(422, 'GET', '/issues', { query: { sort: 'size' } });
});

test('worst first is by severity and then size, and a row counts the regions that the filter hides', async () => {
  const scope = unique('s');
  const wrong = (count, region) => someNodes(count, { region, ip: WRONG_IP, labels: { scope } });
  await api.send(wrong(3, 'big'), wrong(1, 'acked'), wrong(1, 'accepted'));
  await api.send(wrong(1, 'newer'));
  const findings = [...'abcde'].map((key) => ({ check: 'pins', key, summary: 'Unread', severity: 'warning' }));
  await api.send(aScanReport({ subject: unique('repo'), check: 'pins', findings, labels: { scope } }));
  await api.answer(200, 'PUT', `/issues/${(await api.only('/issues', { scope, region: 'acked' })).id}/ack`);
  await api.allow({ check: 'metadata.private-ip', scope, region: 'accepted' });

  const open = await api.items('/issues', { scope, status: 'open' });
  expect(open.map(({ severity, openFindings }) => `${severity} ${openFindings}`)).toEqual([
    'critical 3',
    'critical 1',
    'warning 5',
  ]);
  expect((await api.get('/issues', { scope, region: 'big' })).faultRegions).toEqual({ [open[0].id]: 3 });
});

test('the audit log finds an actor by any part, in any case', async () => {
  const { token, name } = await api.makeToken('operator');
  await api.answer(201, 'POST', '/allowlist', { token, body: { match: { check: name }, reason: 'Known' } });
  const part = name.slice(-8);
  expect(await api.only('/audit', { q: part.toUpperCase() })).toMatchObject({ actor: `token:${name}` });
  expect([...(await api.items('/audit', { actor: part })), ...(await api.items('/audit', { q: `%${part}` }))]).toEqual(
    [],
  );
});

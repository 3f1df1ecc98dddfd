import { expect, inject, test } from 'vitest';
import { FIGHT, repeat, state, writes } from '@/lib/checks/controller/controller.testkit';
import { controllerInParts } from '@/lib/checks/controller/parts';
import { newSubject } from '../support/watcher';

const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const resourceOf = (name) => `machinesets/openshift-machine-api/${name}`;
const set = (name, value, rest = {}) => state(value, { resource: resourceOf(name), ...rest });
const fight = (where) => writes(repeat(4, FIGHT), where).map((write, index) => ({ ...write, at: ago(300 - index) }));

function fleet() {
  const { client, subject: scope } = newSubject();
  const report = (name, minutes, body) => ({
    kind: 'controller',
    subject: `${scope}-${name}`,
    observedAt: ago(minutes),
    labels: { scope },
    ...body,
  });
  const get = (path, query = {}) => client.request('GET', path, { query: { scope, ...query } });
  const text = async (path) => {
    const { url, adminToken } = inject('server');
    return (await fetch(url + path, { headers: { authorization: `Bearer ${adminToken}` } })).text();
  };
  return {
    ...{ client, scope, report, get, text },
    send: async (...reports) => expect((await client.sendReports(reports)).rejected).toEqual([]),
    names: async (query) => (await get('/clusters', query)).items.map(({ subject }) => subject.slice(scope.length + 1)),
    gate: (name) => get('/gate', { subject: `${scope}-${name}` }),
  };
}

test('every cluster and machine set is listed, filtered, paged, exported and measured', async () => {
  const { send, report, get, names, text, scope, gate } = fleet();
  const mixed = [
    set('right', 'ami-new'),
    set('old', 'ami-old'),
    set('out', '=ami-100%', { managed: false }),
    set('windows', 'ami-win', { skipped: 'windows' }),
    set('vague', 'ami-old', { managed: undefined }),
    { resource: 'deployments/shop/web', field: 'spec.replicas', value: 3 },
  ];
  const skew = { resource: 'clusteroperators/machine-config', type: 'Upgradeable', status: 'False' };
  const first = report('mixed', 200, { states: mixed, cluster: { version: '4.22.1' } });
  await send(
    first,
    report('mixed', 1, { states: mixed }),
    report('healthy', 1, { states: [set('a', 'ami-new')] }),
    report('fought', 1, { writes: fight({ resource: 'deployments/shop/web', field: 'spec.replicas' }) }),
    report('silent', 31 * 1440, {}),
    report('skewed', 1, { conditions: [{ ...skew, reason: 'ClusterBootImageSkewError' }] }),
  );

  expect(await names()).toEqual(['fought', 'mixed', 'skewed', 'silent', 'healthy']);
  expect((await get('/clusters', { state: 'opted-out' })).items).toMatchObject([
    {
      version: '4.22.1',
      fields: 5,
      offTarget: 1,
      optedOut: 1,
      skipped: 1,
      unknown: 1,
      optedOutSince: first.observedAt,
    },
  ]);
  for (const [query, expected] of [
    [{ state: 'fighting,stale' }, ['fought', 'silent']],
    [{ state: 'skewed' }, ['skewed']],
    [{ value: 'ami-new', field: 'bootImage' }, ['mixed', 'healthy']],
    [{ skipped: 'windows', target: 'ami-new', version: '4.22.1' }, ['mixed']],
    [{ q: '0%' }, ['mixed']],
    [{ q: '-SILENT' }, ['silent']],
    [{ region: 'elsewhere' }, []],
  ])
    expect(await names(query), JSON.stringify(query)).toEqual(expected);
  expect(await get('/clusters/summary')).toMatchObject({
    all: { clusters: 5, fields: 7 },
    byState: { 'on-target': { clusters: 2, fields: 2 }, stale: { clusters: 1, fields: 0 } },
  });

  const { items } = await get(`/clusters/${scope}-mixed/fields`);
  expect(items).toMatchObject([
    { state: 'off-target', value: 'ami-old', target: 'ami-new', managed: true, issueId: expect.any(String) },
    {
      state: 'opted-out',
      since: first.observedAt,
      optBackIn: expect.stringContaining('oc patch machineconfiguration'),
    },
    { state: 'unknown', managed: null },
    { state: 'skipped', skipped: 'windows', managed: false, optBackIn: null },
    { state: 'on-target' },
  ]);
  await expect(get('/clusters/no-such/fields')).rejects.toMatchObject({ status: 404 });
  for (const path of ['/clusters', '/clusters/fields']) {
    const paged = [];
    for (let cursor; cursor !== null;) {
      const page = await get(path, { limit: 2, cursor });
      paged.push(...page.items);
      cursor = page.nextCursor;
    }
    expect(paged).toEqual((await get(path)).items);
  }

  expect(await text(`/api/v1/clusters/fields.csv?scope=${scope}&state=opted-out`)).toMatch(/opted-out,"?'=ami-100%/);
  expect((await text(`/api/v1/clusters.csv?scope=${scope}`)).trim().split('\n')).toHaveLength(6);
  const metrics = (await text('/metrics')).replaceAll(`scope="${scope}",cluster="${scope}-`, 'cluster="');
  for (const line of [
    'cluster_fields{cluster="mixed",state="off-target"} 1',
    'cluster_stale{cluster="silent"} 1',
    'cluster_skewed{cluster="skewed"} 1',
    `cluster_opted_out_timestamp_seconds{cluster="mixed"} ${Date.parse(first.observedAt) / 1000}`,
    'cluster_machine_sets{cluster="mixed",image="ami-old",target="ami-new",state="off-target",skipped=""} 1',
  ])
    expect(metrics).toContain(`bootwatch_${line}\n`);

  expect((await gate('mixed')).reasons).toMatchObject([
    { type: 'not-run', message: expect.stringContaining('the boot image of 1 machine set is right') },
    { message: expect.stringMatching(/off-target.*off its target\.$/) },
  ]);
  expect([(await gate('skewed')).pass, (await gate('healthy')).pass]).toEqual([false, true]);
});

test('one report of an old image raises no finding, but passes no gate', async () => {
  const { send, report, get, gate } = fleet();
  await send(report('x', 5, { states: [set('a', 'ami-old')] }));
  expect((await get('/findings')).items).toEqual([]);
  expect((await gate('x')).reasons).toMatchObject([{ message: expect.stringContaining('is off its target') }]);
  await send(report('x', 1, { states: [set('a', 'ami-new')] }));
  expect((await gate('x')).pass).toBe(true);
});

test('a deleted machine set and a retired cluster leave the lists, and an erased value stays erased', async () => {
  const { send, report, get, names, client, scope } = fleet();
  const states = [set('a', 'ami-private'), set('b', 'ami-new')];
  await send(report('x', 200, { states }), report('x', 100, { states }));
  const [{ id }] = (await get('/findings')).items;
  await client.request('DELETE', `/findings/${id}/evidence`);
  const stored = async () => JSON.stringify([await get('/clusters/fields'), await get('/findings')]);
  expect(await stored()).not.toContain('ami-private');
  await send(report('x', 1, { states: [states[0], set('b', undefined, { deleted: true })] }));
  expect(await stored()).not.toContain('ami-private');
  expect((await get('/clusters/fields')).items).toMatchObject([{ state: 'off-target' }]);
  await client.request('POST', '/subjects/retire', { body: { match: { scope } } });
  expect(await names()).toEqual([]);
});

test('a fight that is over says how it ended, and its field has the value of now', async () => {
  const { send, report, get, client, scope } = fleet();
  const replicas = { resource: 'deployments/shop/web', field: 'spec.replicas' };
  const byHand = { resource: resourceOf('b') };
  await send(
    report('x', 290, { writes: [...fight(replicas), ...fight(byHand).slice(0, 7)], states: [set('b', 'ami-old')] }),
  );
  await send(report('x', 100, { states: [{ ...replicas, value: 'ami-new' }] }));
  await send(report('x', 1, { states: [{ ...replicas, value: 5 }] }));
  await client.request('POST', '/subjects/retire', { body: { match: { scope, key: `${byHand.resource}#bootImage` } } });

  const summaries = (await get('/findings', { state: 'resolved' })).items.map(({ summary }) => summary);
  expect(summaries.sort()).toEqual([
    expect.stringMatching(/spec.replicas .* was fixed. It ended on ami-new.$/),
    expect.stringMatching(/boot image .* is closed, and its end was not seen.$/),
  ]);
  expect((await get('/clusters/fields', replicas)).items).toMatchObject([{ value: '5' }]);
  expect((await get('/clusters/fields')).items).toMatchObject([byHand]);
});

test('no gate passes while a part of a report is missing', async () => {
  const { send, report, gate, get } = fleet();
  const states = ['a', 'b', 'c'].map((name) => set(name, 'ami-new'));
  const [first, second, third] = controllerInParts(report('x', 2, { states, fromFile: true }), undefined, 1);
  await send(first);
  await send(third);
  await send(report('x', 1, { states }));
  expect(await gate('x')).toMatchObject({
    pass: false,
    reasons: [{ type: 'not-run', message: expect.stringContaining('Only 2 of the 3 parts') }],
  });
  expect((await get('/clusters', { state: 'stale' })).items).toMatchObject([{ isIncomplete: true }]);
  await send(second);
  expect(await gate('x')).toEqual({ pass: true, reasons: [] });
});

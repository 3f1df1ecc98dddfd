import { describe, expect, test } from 'vitest';
import { aControllerReport, anInventoryReport, aScanReport, WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { aNode, apiOf, minutesAgo, unique } from '../support/api';

const api = apiOf();
const NODE_KINDS = ['metadata', 'boot'];

async function boundTo(binding) {
  const { id, token } = await api.answer(201, 'POST', '/tokens', {
    body: { name: unique('bound'), role: 'ingest', binding },
  });
  return {
    id,
    token,
    send: (...reports) => api.answer(200, 'POST', '/reports', { token, body: reports }),
    /** The one rejection, as "path message". */
    async refusal(report) {
      const answer = await api.answer(422, 'POST', '/reports', { token, body: [report] });
      expect(answer).toMatchObject({ accepted: 0, stale: 0, rejected: [{ index: 0 }] });
      return `${answer.rejected[0].path} ${answer.rejected[0].message}`;
    },
  };
}

const places = () => [unique('here'), unique('there')];
const openFindings = (subject) => api.items('/findings', { subject, state: 'open' });
const nodesIn = async (region) => (await api.items('/nodes', { region })).map(({ subject }) => subject).sort();
const hasRow = async (subject) =>
  !(await api.get('/gate', { subject })).reasons.some(({ message }) => message.includes('has reported nothing. Check'));
const aScan = ({ ago = 5, ...rest } = {}) =>
  aScanReport({ subject: unique('repo'), observedAt: minutesAgo(ago), keys: ['orphan'], ...rest });
const aList = (nodes, { ago = 5, ...rest } = {}) =>
  anInventoryReport({
    subject: unique('project'),
    observedAt: minutesAgo(ago),
    nodes: nodes.map((node) => ({ state: 'running', ...node })),
    ...rest,
  });

describe("a node's token", () => {
  test('cannot close drift findings: not by a scan, an import, a list, or by calling the repository a node', async () => {
    const scan = aScan();
    const { subject } = scan;
    await api.send(scan);
    const node = await boundTo({ kinds: NODE_KINDS });

    expect(await node.refusal(aScan({ subject, keys: [], ago: 1 }))).toBe(
      'kind is scan, and this token may send only metadata and boot reports',
    );
    expect(await node.refusal(aList([{ subject }]))).toMatch(/^kind is inventory/);
    expect(await node.refusal(aNode({ subject, region: unique('r'), ago: 1, ttlSeconds: 1 }))).toMatch(
      /^subject names a subject that is not a node: it has scan reports/,
    );
    const imported = await api.answer(422, 'POST', '/imports/junit', {
      token: node.token,
      query: { subject },
      body: '<testsuite name="s" tests="1"><testcase name="orphan"/></testsuite>',
    });
    expect(imported.rejected).toMatchObject([{ index: 0, path: 'kind' }]);
    expect(await openFindings(subject)).toHaveLength(1);
  });

  test('still reports for a node that is scanned too, but cannot retire it', async () => {
    const report = aNode({ region: unique('r') });
    await api.send(report, aScan({ subject: report.subject }));
    const node = await boundTo({ kinds: NODE_KINDS });
    const later = { ...report, observedAt: minutesAgo(1), labels: { image: 'newer' } };
    expect(await node.refusal({ ...later, ttlSeconds: 1 })).toMatch(/^ttlSeconds would retire .* scan reports/);
    expect(await node.send(later)).toMatchObject({ accepted: 1 });
    expect(await openFindings(report.subject)).toHaveLength(1);
  });

  test("cannot speak for another region's node, whatever labels it gives or leaves out", async () => {
    const [here, there] = places();
    const victim = aNode({ region: there, ip: WRONG_IP });
    const { subject } = victim;
    await api.send(victim);
    const before = await openFindings(subject);
    expect(before).not.toEqual([]);
    const node = await boundTo({ kinds: NODE_KINDS, labels: { region: here } });

    const healthy = aNode({ subject, region: there, ago: 1 });
    expect(await node.refusal(healthy)).toBe(`labels.region must be "${here}" for this token`);
    expect(await node.refusal({ ...healthy, labels: { region: here, REGION: there } })).toMatch(/^labels\.region/);
    for (const change of [
      { labels: { region: here } },
      { labels: null },
      { labels: { region: ' ' } },
      { labels: {}, ttlSeconds: 1 },
      { labels: {}, observedAt: minutesAgo(180) },
    ]) {
      expect(await node.refusal({ ...healthy, ...change })).toBe(
        `subject names a subject without the label region=${here}, to which this token is bound`,
      );
    }
    expect(await openFindings(subject)).toEqual(before);
    expect([await nodesIn(here), await nodesIn(there)]).toEqual([[], [subject]]);
  });

  test('cannot claim a node that lacks the label, nor one in another scope', async () => {
    const [reported, listed] = [aNode({ region: unique('r') }), unique('vm')];
    await api.send(reported, aList([{ subject: listed }]));
    const team = await boundTo({ labels: { constructor: 'db' } });
    expect(await team.refusal(reported)).toMatch(/without the label constructor=db/);
    const prod = await boundTo({ labels: { scope: 'prod' } });
    await prod.send(reported);
    const scopes = (await api.items('/nodes', { q: reported.subject })).map(({ labels }) => labels.scope);
    expect(scopes).toEqual(['prod', 'default']);
    // Lists say little, so a node that is only listed may bring its other labels itself.
    expect(await team.send({ ...reported, subject: listed })).toMatchObject({ accepted: 1 });
  });

  test('may spell its labels any way that ingest takes, and gets those that it leaves out', async () => {
    const id = unique('x');
    const node = await boundTo({ labels: { Region: ` West ${id}`, arch: 'x86_64' } });
    const spelt = aNode({ region: `WEST${id}`, labels: { ARCH: 'AMD64' } });
    const silent = aNode({ region: null });
    await node.send(spelt, silent);
    await node.send({ ...spelt, observedAt: minutesAgo(1), labels: { region: `west ${id}` } });
    expect(await nodesIn(`west${id}`)).toEqual([spelt.subject, silent.subject].sort());
  });

  test("takes over a listed name of its own, and not another team's", async () => {
    const [region, mine, theirs] = [unique('r'), unique('web'), unique('web')];
    const byName = (subject, team) => ({ subject, subjectIsName: true, labels: { region, team } });
    await api.send(aList([byName(mine, 'db'), byName(theirs, 'pay')]));
    const node = await boundTo({ kinds: NODE_KINDS, labels: { team: 'db' } });
    const reports = [aNode({ region, name: mine }), aNode({ region, name: theirs })];
    await node.send(...reports);
    expect(await nodesIn(region)).toEqual([...reports.map(({ subject }) => subject), theirs].sort());
  });
});

describe("an inventory's token", () => {
  test('cannot list a node elsewhere or a repository, and a refused list leaves no row', async () => {
    const [here, there] = places();
    const [far, scan, fresh] = [aNode({ region: there }), aScan({ labels: { region: here } }), unique('vm')];
    await api.send(far, scan);
    const lister = await boundTo({ kinds: ['inventory'], labels: { region: here } });

    expect(await lister.refusal(aList([{ subject: fresh, labels: { region: there } }]))).toMatch(
      /^nodes\.0\.labels\.region must be/,
    );
    const list = aList([{ subject: fresh }, { subject: far.subject }]);
    expect(await lister.refusal(list)).toMatch(/^nodes\.1\.subject names a subject without the label region/);
    expect(await lister.refusal(aList([{ subject: scan.subject }]))).toMatch(/^nodes\.0\.subject .* not a node/);
    expect([await hasRow(fresh), await hasRow(list.subject)]).toEqual([false, false]);

    await lister.send(aList([{ subject: fresh }]));
    expect([await hasRow(fresh), await nodesIn(here)]).toEqual([true, [fresh]]);
  });

  test('retires its own nodes, and not those that the same list once had elsewhere', async () => {
    const [here, there] = places();
    const [kept, gone, far] = [unique('vm'), unique('vm'), unique('vm')].map((subject) => ({ subject }));
    const mixed = aList([kept, { ...far, labels: { region: there } }], { labels: { region: here } });
    const own = aList([kept, gone], { labels: { region: here } });
    await api.send(mixed, own);
    const lister = await boundTo({ kinds: ['inventory'], labels: { region: here } });

    expect(await lister.refusal(aList([kept], { subject: mixed.subject, ago: 1 }))).toMatch(/^complete would retire/);
    await lister.send(aList([kept], { subject: own.subject, ago: 1 }));
    expect([await nodesIn(here), await nodesIn(there)]).toEqual([[kept.subject], [far.subject]]);
  });
});

describe("a scan's token", () => {
  test('neither opens nor closes findings whose own labels are elsewhere', async () => {
    const [here, there] = places();
    const scan = aScan({ labels: { region: here } });
    scan.findings[0].labels = { Region: there };
    const ci = await boundTo({ kinds: ['scan'], labels: { region: here } });
    expect(await ci.refusal(scan)).toMatch(/^findings\.0\.labels\.region must be/);

    await api.send(scan);
    const clean = aScan({ subject: scan.subject, keys: [], ago: 1 });
    expect(await ci.refusal(clean)).toMatch(/^checks\.0 could close findings without the label region/);
    const other = { ...clean, checks: [{ name: 'other', status: 'complete' }] };
    expect(await ci.refusal({ ...other, ttlSeconds: 1 })).toMatch(/^ttlSeconds could close/);
    await ci.send(other);
    expect(await openFindings(scan.subject)).toHaveLength(1);
  });

  test('may scan a node or a cluster, but not relabel or retire it', async () => {
    const [node, cluster] = [aNode({ region: unique('r') }), aControllerReport({ subject: unique('cluster') })];
    await api.send(node, cluster);
    const ci = await boundTo({ kinds: ['scan'] });
    for (const { subject } of [node, cluster]) {
      const scan = aScan({ subject, ago: 1 });
      expect(await ci.refusal({ ...scan, labels: { region: 'moved' } })).toMatch(/^labels would relabel/);
      expect(await ci.refusal({ ...scan, ttlSeconds: 1 })).toMatch(/^ttlSeconds would retire/);
      expect(await ci.send(scan)).toMatchObject({ accepted: 1 });
    }
  });
});

test('the gate tells a bound token only of its own subjects', async () => {
  const [here, there] = places();
  const [mine, theirs] = [here, there].map((region) => aScan({ labels: { region } }));
  await api.send(mine, theirs);
  const ci = await boundTo({ kinds: ['scan'], labels: { region: here } });
  const node = await boundTo({ kinds: NODE_KINDS });
  const statuses = async ({ token }, scan) => [
    (await api.call('GET', '/gate', { token, query: { subject: scan.subject } })).status,
    (await api.call('POST', '/gate', { token, body: { ...scan, labels: null } })).status,
  ];
  expect(await statuses(ci, mine)).toEqual([200, 200]);
  expect(await statuses(ci, theirs)).toEqual([403, 403]);
  expect(await statuses(node, mine)).toEqual([403, 403]);
});

test('refused reports are named by their place in the body, and cost those beside them nothing', async () => {
  const [here, there] = places();
  const far = aNode({ region: there });
  await api.send(far);
  const node = await boundTo({ kinds: NODE_KINDS, labels: { region: here } });
  // Out of time order, since ingest sorts them.
  const [early, late] = [aNode({ region: here, ago: 9 }), aNode({ region: here, ago: 1 })];
  const body = [{ kind: 'boot' }, { ...far, labels: null }, late, {}, aScan(), early];
  const others = Array.from({ length: 8 }, () => aNode({ region: there }));

  const [answer] = await Promise.all([
    api.answer(422, 'POST', '/reports', { token: node.token, body }),
    ...others.map((report) => api.send(report)),
  ]);
  expect(answer).toMatchObject({ accepted: 2, stale: 0, detail: expect.stringContaining('stored the other 2') });
  expect(answer.rejected.map(({ index, path }) => `${index} ${path}`)).toEqual([
    '0 subject',
    '1 subject',
    '3 kind',
    '4 kind',
  ]);
  expect(await nodesIn(here)).toEqual([early.subject, late.subject].sort());
  expect(await nodesIn(there)).toHaveLength(9);
  expect((await api.get(`/tokens/${node.id}/first-report`)).subject).toBe(late.subject);
});

test('when two regions race for one new subject, just one gets it', async () => {
  const regions = places();
  const tokens = await Promise.all(regions.map((region) => boundTo({ labels: { region } })));
  const body = Array.from({ length: 20 }, () => aNode({ region: null }));
  const answers = await Promise.all(tokens.map(({ token }) => api.call('POST', '/reports', { token, body })));
  const accepted = answers.map((answer) => answer.body.accepted);
  expect(accepted[0] + accepted[1]).toBe(20);
  expect([(await nodesIn(regions[0])).length, (await nodesIn(regions[1])).length]).toEqual(accepted);
});

test.each([
  [{ role: 'admin', binding: { kinds: ['scan'] } }, 'binding is only for the role ingest'],
  [{ binding: {} }, 'binding must have kinds, labels or both'],
  [{ binding: { labels: {} } }, 'binding must have kinds, labels or both'],
  [{ binding: { kinds: [] } }, 'binding.kinds'],
  [{ binding: { kinds: ['drift'] } }, 'binding.kinds.0'],
  [{ binding: { kinds: ['scan'], label: { region: 'a' } } }, 'label'],
  [{ binding: { labels: { region: ' ' } } }, 'binding.labels.region'],
  [{ binding: { labels: { scope: 'prod, region=westus2' } } }, 'binding.labels.scope must be one value'],
  [{ binding: { labels: { region: 'a', Region: 'b' } } }, 'must not name one label twice'],
])('a binding that would not hold is refused: %j', async (fields, cause) => {
  const { detail } = await api.answer(422, 'POST', '/tokens', { body: { name: 'bad', role: 'ingest', ...fields } });
  expect(detail).toContain(cause);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_THRESHOLDS } from '@/lib/checks/thresholds';
import { inTransaction } from '@/lib/db/transaction';
import { applyDue } from '@/lib/expiry/due';
import { commitReports } from '@/lib/ingest/commit';
import { beat } from '@/lib/ingest/downtime';
import { inTimeOrder } from '@/lib/ingest/queue';
import { createSift } from '@/lib/ingest/repeats';
import { parseReports } from '@/lib/report/body';
import { aBootReport, aMetadataReport, anInventoryReport, NODE_IP, WRONG_IP } from '@/lib/report/reports.testkit';
import { aNode, apiOf, minutesAgo, unique } from '../support/api';
import { useStore } from '../support/store';

const store = useStore();
const api = apiOf();

const START = Date.parse('2026-01-31T04:00:00Z');
const MINUTE = 60_000;
const iso = (ms) => new Date(ms).toISOString();
const bodyOf = (reports) => Buffer.from(reports.map((each) => JSON.stringify(each)).join('\n'));

async function send(now, body, { sifting = true, thresholds = DEFAULT_THRESHOLDS, binding = undefined } = {}) {
  const services = { ...store.at(now), thresholds };
  // No gap counts as downtime.
  await beat(store.db(), now, now);
  await applyDue(services);
  const sift = createSift(store.pool(), thresholds, 1, () => now);
  const { reports, repeated = [] } = sifting ? await sift(body, binding) : parseReports(body);
  if (reports.length > 0) await inTransaction(services, (work) => commitReports(work, inTimeOrder(reports, now)));
  return repeated.length;
}

const TABLES = {
  // `due_at` may be early, which costs a look and changes nothing.
  subjects: "to_jsonb(t) - 'id' - 'due_at' || jsonb_build_object('tracking', jsonb_strip_nulls(tracking - 'steady'))",
  snapshots: "to_jsonb(t) - 'subject_id'",
  findings: "to_jsonb(t) - 'id' - 'subject_id' - 'issue_id'",
  issues: "to_jsonb(t) - 'id'",
  issue_events: "to_jsonb(t) - 'id' - 'issue_id'",
  regions: 'to_jsonb(t)',
  region_periods: 'to_jsonb(t)',
  cohorts: 'to_jsonb(t)',
  arrivals: 'to_jsonb(t)',
};

async function allRows() {
  const selects = Object.entries(TABLES).map(
    ([table, row]) => `SELECT '${table}' || (${row})::text AS row FROM ${table} t`,
  );
  return (await store.pool().query(`${selects.join(' UNION ALL ')} ORDER BY 1`)).rows.map(({ row }) => row);
}

const emptyTables = () =>
  store.pool().query(['subjects', 'issues', 'regions', 'arrivals'].map((table) => `DELETE FROM ${table}`).join(';'));

const mostly = (usual, ...others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 14 }, fc.constantFrom(...others));
const place = (region) => ({ platform: 'azure', region });

const sent = fc.record({
  kinds: fc.oneof(
    { arbitrary: fc.constant(['metadata', 'boot']), weight: 5 },
    { arbitrary: fc.constantFrom(['metadata'], ['boot']), weight: 3 },
    fc.constantFrom(['inventory'], ['metadata', 'metadata'], ['boot', 'inventory']),
  ),
  subject: mostly('vm-1', 'vm-2'),
  minutes: fc.constantFrom(0, 1, 5, 5, 5, 5, 12, 35),
  // Each report of the request has its own.
  oddities: fc.array(
    fc.record({
      ip: mostly(NODE_IP, WRONG_IP, ''),
      region: mostly('westus2', 'eastus'),
      name: mostly('a', 'b'),
      lag: mostly(0, 3, 9, -5),
      flip: mostly(false, true),
    }),
    { minLength: 2, maxLength: 2 },
  ),
});

function requestsOf(script, usual) {
  let now = START;
  return script.map(({ kinds, subject, minutes, oddities }) => {
    now += minutes * MINUTE;
    const reports = kinds.map((kind, index) => {
      const { ip, region, name, lag, flip } = oddities[index];
      const observedAt = iso(now - lag * MINUTE);
      const node = {
        subject,
        observedAt,
        name,
        labels: place(region),
        ttlSeconds: usual.hasTtl !== flip ? 1500 : undefined,
      };
      if (kind === 'metadata') return aMetadataReport({ ...node, ip });
      if (kind === 'boot')
        return aBootReport({ ...node, outcome: ip === WRONG_IP ? 'failed' : usual.outcome, elapsedMs: 1000 });
      const listed = { subject, state: 'running', createdAt: iso(START - 60 * MINUTE), labels: { pool: name } };
      return anInventoryReport({ observedAt, nodes: flip ? [] : [listed] });
    });
    return { now, body: bodyOf(reports) };
  });
}

test('the short way for repeats leaves the very rows that the long way does', async () => {
  let repeats = 0;
  const usual = fc.record({ hasTtl: fc.boolean(), outcome: fc.constantFrom('booted', 'booted', 'running') });
  await fc.assert(
    fc.asyncProperty(fc.array(sent, { minLength: 14, maxLength: 14 }), usual, async (script, usual) => {
      const outcomes = [];
      for (const sifting of [false, true]) {
        await emptyTables();
        const rows = [];
        for (const { now, body } of requestsOf(script, usual)) {
          repeats += await send(now, body, { sifting });
          rows.push(await allRows());
        }
        outcomes.push(rows);
      }
      expect(outcomes[1]).toEqual(outcomes[0]);
    }),
    { seed: 8, numRuns: Number(process.env.MODEL_RUNS ?? 15), endOnFailure: true },
  );
  expect(repeats).toBeGreaterThan(20);
});

test('a repeat is judged again under other thresholds, for another binding, and in the next hour', async () => {
  const subject = unique('vm');
  const at = (minutes, options?) => {
    const now = START + minutes * MINUTE;
    return send(now, bodyOf([aMetadataReport({ subject, observedAt: iso(now) })]), options);
  };
  expect([await at(0), await at(1)]).toEqual([0, 1]);
  expect(await at(2, { thresholds: { ...DEFAULT_THRESHOLDS, bootStuckSeconds: 1 } })).toBe(0);
  expect([await at(3), await at(4), await at(5, { binding: { kinds: ['boot'] } })]).toEqual([0, 1, 0]);
  expect([await at(58), await at(59), await at(60), await at(61)]).toEqual([0, 1, 0, 1]);
});

test('a field that only looks like the time does not make a repeat', async () => {
  const subject = unique('vm');
  const withLabel = (time) =>
    bodyOf([
      Object.assign(
        { labels: null },
        aMetadataReport({ subject, observedAt: iso(START), labels: { observedAt: iso(time) } }),
      ),
    ]);
  expect([await send(START, withLabel(START)), await send(START + MINUTE, withLabel(START + MINUTE))]).toEqual([0, 0]);
});

test.each([
  ['lines', (texts) => texts.join('\r\n')],
  ['an array', (texts) => `[${texts.join(',\n')}]`],
  ['one line', (texts) => texts.join(' ')],
])('beside repeats, in %s, a bad report is rejected by its place and costs no other', async (_, join) => {
  const scope = unique('s');
  const nodes = [0, 1, 2].map(() => aNode({ region: 'westus2', labels: { scope } }));
  const post = (texts) => api.call('POST', '/reports', { body: join(texts) });
  const again = (node, change = {}) => JSON.stringify({ ...node, ...change });
  expect((await post(nodes.map((node) => again(node)))).body.accepted).toBe(3);

  const invalid = await post([again(nodes[0]), again(nodes[1], { sources: 1 }), again(nodes[2])]);
  expect(invalid.body).toMatchObject({ status: 422, accepted: 2, rejected: [{ index: 1, path: 'sources' }] });
  const broken = await post([again(nodes[0]), again(nodes[2]), again(nodes[1]).replace('"sources":', '"sources"')]);
  expect(broken.body).toMatchObject({ status: 422, accepted: 2, rejected: [{ index: 2, path: '' }] });
  const badTime = await post([again(nodes[0], { observedAt: minutesAgo(4).replace(/-\d\dT/, '-32T') })]);
  expect(badTime.body).toMatchObject({ status: 422, accepted: 0, rejected: [{ index: 0, path: 'observedAt' }] });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { iso, MINUTE_MS } from '@/lib/base/time';
import { nodesQuery } from '@/lib/contract/nodes';
import { aMetadataReport, anInventoryReport } from '@/lib/contract/report/reports.testkit';
import { rowsOf, sql } from '@/lib/db/sql';
import { listNodes } from '@/lib/fleet/nodes/list';
import { foundBy } from '@/lib/fleet/nodes/search';
import { completeSearchIndex } from '@/lib/upkeep/search-index';
import { emptyFleet } from '../support/rows';
import { useStore } from '../support/store';

const store = useStore();
let now = Date.parse('2026-01-31T04:00:00Z');

async function send(...reports) {
  now += MINUTE_MS;
  await store.send(now, ...reports.map((report) => ({ ...report, observedAt: iso(now) })));
}

const node = (subject, n, { hostname = `host-${n}`, source = {}, ...rest } = {}) =>
  aMetadataReport({
    subject,
    host: {
      hostname,
      interfaces: [
        { name: 'lo', mac: '00:00:00:00:00:00', addresses: ['127.0.0.1/8'] },
        { name: 'eth0', mac: `02:00:00:00:0a:${n}`, addresses: [`10.0.0.${n}/24`, `2001:db8::${n}/64`] },
        { name: 'kube-ipvs0', addresses: ['10.96.0.1/32'] },
      ],
    },
    sources: [{ name: 'imds', effective: true, privateIpv4: `10.0.0.${n}`, ...source }],
    ...rest,
  });

const find = async (q, query = {}) =>
  (await listNodes(store.at(now), nodesQuery.parse({ q, ...query }), {})).items.map(({ subject }) => subject).sort();
const findAll = async (texts) => Object.fromEntries(await Promise.all(texts.map(async (q) => [q, await find(q)])));

const FOUND = {
  '10.0.0.11:2379': ['a'],
  '10.0.0.1': [],
  '10.10.10.10': ['B-Ö'],
  '10.0.0.12': ['B-Ö'],
  '203.0.113.7': ['a'],
  '[2001:DB8:0::12]:22': ['B-Ö'],
  '0200.0000.0A11': ['a'],
  'dial 10.0.0.11:1->10.0.0.12:2': ['B-Ö', 'a'],
  web: ['B-Ö', 'a'],
  'web.prod.example': ['a'],
  'web.elsewhere.example': ['B-Ö', 'a'],
  'listed.example.com': ['listed'],
  'b-ö': ['B-Ö'],
  'I-0ABC123': ['a'],
  '127.0.0.1': [],
  '10.96.0.1': [],
};

test('a node is found by what it has, also after an upgrade, and the issue search finds its issue', async () => {
  await send(
    node('a', 11, { hostname: 'web.prod.example', source: { publicIpv4: '203.0.113.7', instanceId: 'i-0abc123' } }),
    node('B-Ö', 12, { hostname: 'web.staging.example', source: { privateIpv4: '10.10.10.10' } }),
    anInventoryReport({ nodes: [{ subject: 'listed', state: 'stopped' }] }),
  );
  // The wrong address outlasts its source, as its finding does.
  await send(node('B-Ö', 12, { hostname: 'web.staging.example', source: { privateIpv4: '', error: 'timeout' } }));
  expect(await findAll(Object.keys(FOUND))).toEqual(FOUND);

  await store.pool().query('UPDATE snapshots SET identifiers = NULL; DELETE FROM subject_names');
  expect(await find('10.0.0.11')).toEqual([]);
  expect([await completeSearchIndex(store.at(now)), await completeSearchIndex(store.at(now))]).toEqual([6, 0]);
  expect(await findAll(Object.keys(FOUND))).toEqual(FOUND);

  const issues = async (q) => (await store.issues({ q })).map(({ check }) => check).sort();
  for (const q of ['10.10.10.10', '02-00-00-00-0A-12', 'web.staging.example', 'B-Ö'])
    expect(await issues(q), q).toEqual(['metadata.private-ip', 'metadata.reachable']);
  expect(await issues('private 10.0.0.12')).toEqual(['metadata.private-ip']);
  expect([await issues('10.0.0.11'), await issues('-Ö')]).toEqual([[], []]);
});

test('search follows a new address and a new name', async () => {
  await send(node('moving', 21, { name: 'old-name' }));
  await send(node('moving', 22, { name: 'new-name' }));
  expect(await findAll(['10.0.0.21', 'old-n', '10.0.0.22', 'new-n'])).toEqual({
    ...{ '10.0.0.21': [], 'old-n': [] },
    ...{ '10.0.0.22': ['moving'], 'new-n': ['moving'] },
  });
  const exactly = (q) => find(q, { exact: 'true' });
  expect([await exactly('new-n'), await exactly('NEW-name')]).toEqual([[], ['moving']]);
});

test('the index and the scan each find just the ids and names that have the part', async () => {
  await emptyFleet(store.pool());
  const text = (maxLength) => fc.string({ unit: fc.constantFrom(..."abB1-%_\\'&:Äß語"), minLength: 1, maxLength });
  const names = fc.sample(text(30), { seed: 1, numRuns: 40 });
  await send(...names.map((name, index) => aMetadataReport({ subject: `n${index}`, name, host: undefined })));
  const parts = [
    ...fc.sample(text(3), { seed: 2, numRuns: 25 }),
    ...names.slice(0, 15).map((name) => name.slice(1) || name),
  ];
  for (const part of [...parts, 'n1', '10.100.6.16']) {
    const having = names.flatMap((name, index) =>
      `n${index} ${name}`.toLowerCase().includes(part.toLowerCase()) ? `n${index}` : [],
    );
    const expected = [...new Set([...having, ...(await find(part, { exact: 'true' }))])];
    for (const many of [0, Infinity]) {
      const where = await foundBy(store.db(), part, { many });
      const rows = await rowsOf(store.db(), sql`SELECT key FROM subjects s WHERE ${where}`);
      expect(rows.map(({ key }) => key).sort(), part).toEqual(expected.sort());
    }
  }
});

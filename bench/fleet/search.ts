// Finding a node. The first few thousand come through the API, and SQL copies them under other ids, names and addresses.
import { hash } from 'node:crypto';
import { query } from '@/e2e/support/database';
import { DAY_MS } from '@/lib/base/time';
import type { NodePage } from '@/lib/contract/nodes';
import type { Page } from '@/lib/contract/page';
import { createCpuMeter } from './cpu';
import { BATCHES, drive, millisecondsOf, percentile, times } from './drive';
import { mustEqual, printFigure, under, whole } from './figures';
import { addressOf, createFleet, nameOf, REGIONS, WRONG_ADDRESSES, WRONG_EVERY } from './fleet';
import { startProduct, type Defer, type Product } from './product';

/** A whole number of rounds of the regions, so that a copy is in its original's, and wrong if that is. */
const SENT = 3000;
const ROUNDS = 100;

const md5 = (node: number) => hash('md5', String(node));
const idOf = (node: number) => md5(node).replace(/(.{8})(.{4})(.{3})(.{4})(.{12})./, '$1-$2-4$3-$4-$5');
const macOf = (node: number) => `000d${md5(node).slice(0, 8)}`.replace(/..(?=.)/g, '$&-').toUpperCase();

// The same in SQL, for the node `n`, and `hashOf`.
const ID = `overlay(overlay(left(md5(n::text), 31) placing '-4' from 13 for 0) placing '-' from 9 for 0)`;
const KEY = `overlay(overlay(${ID} placing '-' from 23 for 0) placing '-' from 19 for 0)`;
const NAME = `'pool-' || n % 97 || '-vm-' || n`;
const ADDRESS = `host('10.100.0.0'::inet + n)`;
const MAC = `('000d' || left(md5(n::text), 8))::macaddr::text`;
const hashed = (text: string) =>
  `('x' || left(encode(sha256(convert_to(${text}, 'UTF8')), 'hex'), 12))::bit(48)::bigint`;

async function copyNodes(url: string | undefined, size: number) {
  // An index is built much sooner than it is filled.
  const indexes = await query(
    url,
    `SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
     WHERE NOT indisprimary AND indrelid::regclass::text IN ('subjects', 'snapshots', 'subject_names')`,
  );
  async function copy(table: string, key: string, changed: Record<string, string>, where = 'true') {
    const columns = await query(
      url,
      'SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum',
      [table],
    );
    const values = columns.map(({ attname }) => (attname === key ? 'n + 1' : (changed[attname] ?? `t.${attname}`)));
    await query(
      url,
      `SET session_replication_role = replica; SET enable_mergejoin = off;
       INSERT INTO ${table} SELECT ${values} FROM generate_series(${SENT}, ${size - 1}) n
       JOIN (SELECT split_part(s.name, '-', 4)::int AS node, t.* FROM ${table} t JOIN subjects s ON s.id = t.${key}
         WHERE s.id <= ${SENT} AND ${where} OFFSET 0) t ON node = n % ${SENT}`,
    );
  }
  for (const { name } of indexes) await query(url, `DROP INDEX ${name}`);
  const wrong = `CASE WHEN n % ${WRONG_EVERY} = 0 THEN ${hashed(`'${WRONG_ADDRESSES.unassigned}'`)} END`;
  const identifiers = `array_remove(ARRAY[${[NAME, MAC, ADDRESS].map(hashed)}, ${wrong}], NULL)`;
  await Promise.all([
    copy('snapshots', 'subject_id', { identifiers }, "t.kind = 'metadata'"),
    copy('subject_names', 'subject_id', { folded: `convert_to(${KEY} || chr(10) || ${NAME}, 'UTF8')` }),
    copy('findings', 'subject_id', { id: "nextval('findings_id_seq')" }),
  ]);
  await copy('subjects', 'id', { key: KEY, name: NAME, folded_name: NAME });
  await query(url, `SELECT setval('subjects_id_seq', ${size})`);
  await Promise.all(indexes.map(({ definition }) => query(url, `SET maintenance_work_mem = '512MB'; ${definition}`)));
  await query(url, 'VACUUM ANALYZE');
}

type Search = [path: (node: number) => string, finds: 'the node' | 'some' | 'none'];

const nodes = (q: string) => `/nodes?q=${encodeURIComponent(q)}`;
const wrongNear = (node: number) => node - (node % WRONG_EVERY);

const SEARCHES: Record<string, Search> = {
  'an address': [(node) => nodes(`${addressOf(node)}:2379`), 'the node'],
  'a MAC': [(node) => nodes(macOf(node)), 'the node'],
  'a host name': [(node) => nodes(`${nameOf(node)}.example.internal`), 'the node'],
  'an id': [(node) => nodes(idOf(node)), 'the node'],
  'a part of an id': [(node) => nodes(idOf(node).slice(0, 8)), 'the node'],
  'a name': [(node) => nodes(nameOf(node)), 'the node'],
  'a part of a name': [(node) => nodes(nameOf(node).slice(2, -2)), 'some'],
  'a part of 1% of the names': [(node) => nodes(`pool-${node % 97}-`), 'some'],
  'a part of 11%': [(node) => nodes(`pool-${1 + (node % 8)}`), 'some'],
  'a part of all': [() => nodes('pool'), 'some'],
  'two letters of none': [() => nodes('zq'), 'none'],
  'the wrong address of 2%': [() => nodes(WRONG_ADDRESSES.unassigned), 'some'],
  'the wrong nodes of a region': [() => `/nodes?region=${REGIONS[0]}&verdict=wrong`, 'some'],
  'issues, by an address': [(node) => `/issues?q=${addressOf(wrongNear(node))}`, 'some'],
  'issues, by the wrong address': [() => `/issues?q=${WRONG_ADDRESSES.unassigned}`, 'some'],
};

async function timeSearch(product: Product, [pathOf, finds]: Search, node: number) {
  let page: Page<unknown> | undefined;
  const ms = await millisecondsOf(async () => (page = await product.call('GET', pathOf(node))));
  const { items } = page as NodePage;
  const isRight =
    finds === 'the node' ? items.some(({ name }) => name === nameOf(node)) : items.length > 0 === (finds === 'some');
  mustEqual(`${pathOf(node)} finds ${finds}`, isRight, true);
  return ms;
}

export async function measureSearch(size: number, defer: Defer) {
  const product = await startProduct('postgres', defer);
  const fleet = createFleet(size + SENT, Date.now() - DAY_MS / 2);
  await drive(product.open, times(SENT, fleet.join), BATCHES);
  await copyNodes(product.databaseUrl, size);
  // The newest rows wait in a list that each search of an index reads whole.
  await drive(
    product.open,
    times(SENT, (index) => fleet.join(size + index)),
    BATCHES,
  );

  const sought = times(ROUNDS, (round) => SENT + (parseInt(md5(round).slice(0, 8), 16) % (size - SENT)));
  for (const [name, search] of Object.entries(SEARCHES)) {
    const all: number[] = [];
    const cpu = await createCpuMeter(product);
    await cpu.during(ROUNDS, async () => {
      for (const node of sought) all.push(await timeSearch(product, search, node));
    });
    const ms = percentile(all, 0.95);
    printFigure(
      `Search: ${name}`,
      `p95 ${ms.toFixed(1)} ms; median ${percentile(all, 0.5).toFixed(1)} ms; CPU ${whole(cpu.ofProduct() / ROUNDS / 1000)} ms`,
      under(ms, 100, 'ms'),
    );
  }
  const scan = 'SELECT count(*) FROM subjects WHERE key ILIKE $1 OR folded_name LIKE $1';
  const ms = await millisecondsOf(() => query(product.databaseUrl, scan, [`%${nameOf(size - 1)}%`]));
  printFigure('Baseline: a name, by reading the fleet', `${whole(ms)} ms`);
}

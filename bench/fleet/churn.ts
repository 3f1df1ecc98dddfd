// Nodes that each last an hour, for months, on a server whose clock moves an hour at a time.
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { query } from '@/e2e/support/database';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS } from '@/lib/base/time';
import type { Summary } from '@/lib/contract/summary';
import { BATCHES, drive, times } from './drive';
import { mustEqual, printFigure, whole } from './figures';
import { usualFaultOf, type Observation } from './fleet';
import { MAIN_PAGES, timePages } from './pages';
import { temporaryFolder, startProduct, type Defer, type Product } from './product';

const LIVE_NODES = 3000;
const PRINTS = 9;
/** A node's hour counts from its report's arrival, and an hour's reports take a while to arrive. */
const SENDING_MS = 5 * MINUTE_MS;

async function startWithClock(start: number, defer: Defer) {
  const socket = join(temporaryFolder(defer), 'clock');
  const product = await startProduct('postgres', defer, {
    NODE_OPTIONS: `--import=${new URL('clock.js', import.meta.url)}`,
    BOOTWATCH_CLOCK_SETTLE_SECONDS: '0',
    CLOCK_SOCKET: socket,
    CLOCK_OFFSET: String(start - Date.now()),
  });
  async function moveClockTo(time: number) {
    const connection = connect(socket).resume();
    connection.write(String(time - Date.now()));
    await once(connection, 'close');
    // Otherwise the jump would be downtime, in which no node expires.
    await query(product.databaseUrl, `UPDATE heartbeat SET at = '${iso(time)}'; DELETE FROM downtimes`);
  }
  return { product, moveClockTo };
}

const nodesOf = (hour: number, end: number) =>
  times(LIVE_NODES, (index): Observation => {
    const node = hour * LIVE_NODES + index;
    const at = end - (50 * MINUTE_MS * index) / LIVE_NODES;
    return { node, at, fault: usualFaultOf(node), ttlSeconds: 3600, boot: { startedAt: at - MINUTE_MS } };
  });

async function printDay(product: Product, day: number) {
  const medians = await timePages(product, { ...MAIN_PAGES, baseline: '/me' }, (round) => round < 40, { share: 0.5 });
  const pages = [...medians].map(([name, ms]) => `${name} ${ms.toFixed(1)}`).join(', ');
  const [{ kept }] = await query(product.databaseUrl, 'SELECT count(*)::int AS kept FROM subjects');
  const stored = `${whole((await product.diskBytes()) / 1e6)} MB, ${whole(kept)} nodes kept`;
  printFigure(`Day ${day}`, `${stored}; median ms: ${pages}`);
}

export async function measureChurn(days: number, defer: Defer) {
  const start = Date.now() - (days + 1) * DAY_MS;
  const { product, moveClockTo } = await startWithClock(start, defer);
  const summary = () => product.call<Summary>('GET', '/summary');

  for (let day = 1; day <= days; day++) {
    for (let hour = (day - 1) * 24 + 1; hour <= day * 24; hour++) {
      await moveClockTo(start + hour * HOUR_MS);
      await drive(product.open, nodesOf(hour, start + hour * HOUR_MS), BATCHES);
    }
    await moveClockTo(start + day * DAY_MS + SENDING_MS);
    mustEqual('Live nodes', (await summary()).nodes.total, LIVE_NODES);
    await product.call('POST', '/retention/run');
    // Autovacuum would have had a whole day.
    await query(product.databaseUrl, 'VACUUM');
    if (day % Math.ceil(days / PRINTS) === 0 || day === days) await printDay(product, day);
  }

  const openBefore = (await summary()).issuesByStatus.open;
  await moveClockTo(start + days * DAY_MS + SENDING_MS + HOUR_MS);
  const { issuesByStatus, nodes } = await summary();
  printFigure(
    'An hour after the last node',
    `${issuesByStatus.open} of ${openBefore} issues open, ${nodes.total} live nodes`,
    {
      says: 'none',
      isMet: openBefore > 0 && issuesByStatus.open + nodes.total === 0,
    },
  );
}

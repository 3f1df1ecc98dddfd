import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Issue } from '@/lib/contract/issues';
import { startAlerts } from './alertmanager';
import { createCpuMeter } from './cpu';
import { BATCHES, drive, median, millisecondsOf, times, type OpenSender } from './drive';
import { mustEqual, printFigure, printRate, under, whole } from './figures';
import { REGIONS, type Fleet, type Observation } from './fleet';
import { MAIN_PAGES, timePages } from './pages';
import type { Defer, Product } from './product';

const STORM_NODES = 100_000;
export const NOTIFY_WAIT_SECONDS = 2;
const GROUPED_VIEWS = 3;
// As ten open dashboards would ask.
const PAGE_PAUSE_MS = 500;

/** The storm's cause is new to the fleet, so that it opens issues of its own. */
const CAUSE = 'malformed';

async function listenForNotifications(product: Product, defer: Defer) {
  const received: unknown[] = [];
  const receiver = createServer(async (request, response) => {
    received.push(await json(request));
    response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  defer(() => receiver.close().closeAllConnections());
  const { id } = await product.call<{ id: string }>('POST', '/notifications/destinations', {
    name: 'Benchmark',
    type: 'webhook',
    url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`,
    signingSecret: `whsec_${Buffer.from(crypto.randomUUID()).toString('base64')}`,
    match: { cause: CAUSE },
  });
  return async function collect() {
    for (let waited = 0; received.length < REGIONS.length && waited < 60; waited++) await sleep(1000);
    // Long enough for a second message to show.
    await sleep(2 * NOTIFY_WAIT_SECONDS * 1000);
    await product.call('DELETE', `/notifications/destinations/${id}`);
    return received.length;
  };
}

async function compareGroupedViews(product: Product, wrong: Observation[], defer: Defer) {
  const alerts = await startAlerts(defer);
  await drive(alerts.open, wrong, BATCHES);
  const alertsShown = async () => (await alerts.groupsText()).split('"fingerprint"').length - 1;
  // It groups them after it has answered.
  for (let waited = 0; waited < 20 && (await alertsShown()) < wrong.length; waited++) await sleep(1000);
  mustEqual("Alerts in Alertmanager's groups", await alertsShown(), wrong.length);

  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round < GROUPED_VIEWS; round++) {
    ours.push(await millisecondsOf(() => product.call('GET', '/issues?status=open&limit=100')));
    theirs.push(await millisecondsOf(alerts.groupsText));
  }
  const factor = median(theirs) / median(ours);
  printFigure(
    `Grouped view of ${whole(wrong.length)}`,
    `${median(ours).toFixed(1)} ms; Alertmanager ${whole(median(theirs))} ms in ${whole(alerts.peakMegabytes())} MB`,
    { says: `${whole(factor)} times faster, against 20`, isMet: factor >= 20 },
  );
  await alerts.stop();
}

/** Leaves the storm's findings open. Returns its reports. */
export async function measureStorm(product: Product, floor: OpenSender, fleet: Fleet, defer: Defer) {
  const storm = times(Math.min(STORM_NODES, fleet.size), () => ({ ...fleet.next(), fault: CAUSE }) as const);
  const collectNotifications = await listenForNotifications(product, defer);

  const cpu = await createCpuMeter(product);
  let isOver = false;
  const pages = timePages(product, MAIN_PAGES, () => !isOver, { pauseMs: PAGE_PAUSE_MS });
  const rate = await cpu.during(storm.length, () => drive(product.open, storm, BATCHES)).finally(() => (isOver = true));
  const pageTimes = await pages;
  const notifications = await collectNotifications();
  printRate(`Storm of ${whole(storm.length)}`, rate, ['floor', await drive(floor, storm, BATCHES)], 0.25);
  cpu.print();
  for (const [name, ms] of pageTimes) printFigure(`${name}, in the storm`, `p95 ${whole(ms)} ms`, under(ms, 500, 'ms'));

  const { items } = await product.call<{ items: Issue[] }>('GET', `/issues?cause=${CAUSE}`);
  const findings = items.reduce((sum, { openFindings }) => sum + openFindings, 0);
  mustEqual("The storm's open findings", findings, storm.length);
  printFigure('Issues and notifications', `${items.length} and ${notifications}, in ${REGIONS.length} regions`, {
    says: 'one of each a region',
    isMet: items.length === REGIONS.length && notifications === REGIONS.length,
  });
  await compareGroupedViews(product, storm, defer);
  return storm;
}

import { beforeEach, describe, expect, test } from 'vitest';
import { DAY_MS } from '@/lib/base/time';
import { FIGHT, repeat, state } from '@/lib/checks/controller/controller.testkit';
import {
  aControllerReport,
  aMetadataReport,
  anInventoryReport,
  aScanReport,
  WRONG_IP,
} from '@/lib/contract/report/reports.testkit';
import { beat } from '@/lib/fleet/downtime';
import { acknowledge } from '@/lib/triage/acks';
import { addComment } from '@/lib/triage/comments';
import { ROWS_PER_COMMIT } from '@/lib/upkeep/batches';
import { diagnose } from '@/lib/upkeep/doctor';
import { applyDue } from '@/lib/upkeep/due';
import { DEFAULT_RETENTION, runRetention } from '@/lib/upkeep/retention/pass';
import { expectCountersToMatchRows } from '../support/recount';
import { useStore } from '../support/store';

const store = useStore();
const db = store.db;

// Tests count in days.
const at = (day: number) => Date.parse('2030-01-01T00:00:00Z') + Math.round(day * DAY_MS);
const time = (day: number) => new Date(at(day)).toISOString();
const stayUpUntil = (day: number) => beat(db(), at(day), at(day));

beforeEach(async () => {
  await db().$executeRaw`TRUNCATE subjects, regions, issues, heartbeat, downtimes CASCADE`;
  await stayUpUntil(0);
  return async () => {
    await expectCountersToMatchRows(db());
    expect((await diagnose(db())).differences).toEqual([]);
  };
});

const node = (subject: string, day: number, rest = {}) => aMetadataReport({ subject, observedAt: time(day), ...rest });
const wrongIn = (region: string, day: number, rest = {}) =>
  node(region, day, { ip: WRONG_IP, labels: { platform: 'azure', region }, ...rest });
const fixedIn = (region: string, day: number) => node(region, day, { labels: { platform: 'azure', region } });
const send = (...reports) => store.send(Date.parse(reports.flat()[0].observedAt), ...reports);

async function passAt(day: number, keep = {}) {
  await stayUpUntil(day);
  await applyDue(store.at(at(day)));
  const { expiredNodes, deleted } = await runRetention(store.at(at(day)), { ...DEFAULT_RETENTION, ...keep });
  return { expiredNodes, ...deleted };
}

const subjects = async () =>
  (await db().subject.findMany({ orderBy: { key: 'asc' } })).map(
    ({ key, retiredAs }) => `${key} ${retiredAs ?? 'live'}`,
  );

describe('a node not heard from', () => {
  test('expires, is not called fixed, and goes once its findings have', async () => {
    await send(node('healthy', 0), wrongIn('broken', 0));
    expect(await passAt(13.9)).toMatchObject({ expiredNodes: 0 });
    expect(await passAt(14.1)).toMatchObject({ expiredNodes: 2, subjects: 0, cohorts: expect.toSatisfy((n) => n > 0) });
    expect(await store.findings()).toMatchObject([{ state: 'resolved', resolution: 'expired' }]);
    expect(await db().issue.findMany()).toMatchObject([{ status: 'resolved', resolution: 'expired' }]);
    expect(await db().cohort.count()).toBe(0);

    expect(await passAt(17)).toMatchObject({ subjects: 0 });
    expect(await passAt(17.2)).toMatchObject({ subjects: 1 });
    expect(await subjects()).toEqual(['broken expired']);
    expect(await passAt(44)).toMatchObject({ findings: 0, subjects: 0 });
    expect(await passAt(44.2)).toMatchObject({ findings: 1, subjects: 1 });
    expect(await db().snapshot.count()).toBe(0);
  });

  test('is spared by a list that has it or a longer ttl, and only nodes age out', async () => {
    const list = (day, names) =>
      anInventoryReport({
        observedAt: time(day),
        complete: false,
        nodes: names.map((subject) => ({ subject, state: 'running' })),
      });
    await send(node('listed', 0), node('long-lived', 0, { ttlSeconds: 20 * 86_400 }), list(0, ['once-listed']));
    await send(aScanReport({ observedAt: time(0), keys: ['pin'] }), aControllerReport({ observedAt: time(0) }));
    await send(list(10, ['listed']));
    await passAt(15);
    expect((await subjects()).filter((each) => !each.endsWith('live'))).toEqual(['once-listed expired']);
  });

  test("is not blamed for Bootwatch's downtime, even by the first pass after it", async () => {
    await send(wrongIn('a', 0));
    await stayUpUntil(10);
    expect(await runRetention(store.at(at(110)), DEFAULT_RETENTION)).toMatchObject({ expiredNodes: 0 });
    expect(await passAt(113.9)).toMatchObject({ expiredNodes: 0 });
    expect(await passAt(114.1)).toMatchObject({ expiredNodes: 1 });
  });

  test('comes back with a report that was held up, but not with a repeat of its last', async () => {
    await send(wrongIn('a', 0));
    await passAt(15);
    expect(await store.send(at(15.1), wrongIn('a', 0))).toEqual(['stale']);
    expect(await store.send(at(15.1), wrongIn('a', 14.9))).toEqual(['accepted']);
    expect(await store.findings()).toMatchObject([{ state: 'open' }]);
  });
});

test('open findings stay, however old', async () => {
  await send(aScanReport({ observedAt: time(0), keys: ['open', 'fixed'] }));
  await send(aScanReport({ observedAt: time(1), keys: ['open'] }));
  await passAt(5000);
  expect(await store.findings()).toMatchObject([{ key: 'open', state: 'open' }]);
  expect(await db().issueEvent.findMany()).toMatchObject([{ type: 'opened' }]);
});

test('a resolved issue goes, unless it has a comment or an ack that still covers its return', async () => {
  const regions = ['acked', 'commented', 'plain'];
  await send(regions.map((region) => wrongIn(region, 0)));
  const idOf = async (region) => (await store.issues({ region }))[0].id;
  await acknowledge(store.at(at(0)), [await idOf('acked')], { until: time(200) });
  await addComment(store.at(at(0)), await idOf('commented'), 'The cause was DHCP');
  await send(regions.map((region) => fixedIn(region, 1)));
  const left = async () => (await db().issue.findMany()).map(({ region }) => region).sort();

  expect(await passAt(90.9)).toMatchObject({ issues: 0 });
  expect(await passAt(91.1)).toMatchObject({ issues: 1 });
  expect(await left()).toEqual(['acked', 'commented']);
  await passAt(289);
  expect(await left()).toEqual(['acked', 'commented']);
  await passAt(291);
  expect(await left()).toEqual(['commented']);

  await send(wrongIn('plain', 292));
  expect(await store.issues({ region: 'plain' })).toMatchObject([{ status: 'open', openFindings: 1 }]);
});

test("an issue that came back loses its old spells, and keeps people's words", async () => {
  await send(wrongIn('a', 0));
  await addComment(store.at(at(0)), (await store.issues())[0].id, 'Seen before');
  await send(fixedIn('a', 1));
  await send(wrongIn('a', 2));
  expect(await passAt(100, { silentNodes: 1000 })).toMatchObject({ issueEvents: 2 });
  expect(await db().issueEvent.findMany({ orderBy: { id: 'asc' } })).toMatchObject([
    { type: 'commented' },
    { type: 'reopened' },
  ]);
});

test("a quiet field's writes go, but never those behind an open finding", async () => {
  const writes = (resource, day, steps) =>
    steps.map(([actor, to], index) => ({
      id: `${resource}${day}-${index}`,
      at: time(day + index / 1000),
      resource,
      field: 'bootImage',
      actor,
      from: steps[index - 1]?.[1] ?? 'initial',
      to,
    }));
  const report = (day, body) => aControllerReport({ observedAt: time(day), cluster: { version: '4.19' }, ...body });
  await send(
    report(0.1, {
      writes: [
        ...writes('fought', 0, repeat(4, FIGHT)),
        ...writes('quiet', 0, [['a', 'nul \0 half \ud800 \\u']]),
        ...writes('busy', 0, FIGHT),
      ],
      states: [state('x', { resource: 'opted-out', managed: false })],
    }),
  );
  await send(report(20.1, { writes: writes('busy', 20, [['b', 'other']]) }));
  const fields = async () => (await db().memory.findMany()).flatMap(({ key }) => /field:(.*)#/.exec(key)?.[1] ?? []);

  expect(await passAt(0.9, { writes: 0.1 })).toMatchObject({ controllerFields: 0 });
  expect(await passAt(29.9)).toMatchObject({ controllerFields: 0 });
  expect(await passAt(30.2)).toMatchObject({ controllerFields: 1 });
  expect((await fields()).sort()).toEqual(['busy', 'fought', 'opted-out']);
  await passAt(51);
  expect((await fields()).sort()).toEqual(['fought', 'opted-out']);
});

test('a machine set that its cluster no longer reports leaves the list, and those of a silent cluster stay', async () => {
  const report = (subject, day, ...names) =>
    aControllerReport({
      subject,
      observedAt: time(day),
      writes: [],
      states: names.map((resource) => state('ami-new', { resource })),
    });
  await send(report('busy', 0, 'kept', 'gone'));
  await send(report('silent', 0, 'old'));
  await send(report('busy', 20, 'kept'));
  expect(await passAt(29.9)).toMatchObject({ listedFields: 0 });
  await passAt(31);
  expect((await db().clusterField.findMany()).map(({ resource }) => resource).sort()).toEqual(['kept', 'old']);
});

test('hours go before days, and a region with its last day', async () => {
  await send(node('a', 0));
  expect(await passAt(30.04)).toMatchObject({ hourlyHistory: 0 });
  expect(await passAt(30.05)).toMatchObject({ hourlyHistory: 1, dailyHistory: 0, regions: 0 });
  expect(await passAt(730.9)).toMatchObject({ dailyHistory: 0, regions: 0 });
  expect(await passAt(731)).toMatchObject({ dailyHistory: 1, regions: 1 });
});

test('ended sessions and links, idle rate limits and old downtimes go', async () => {
  const ids = [
    ['old', 1],
    ['new', 1001],
  ];
  await db().user.create({ data: { id: 'u', name: 'u', email: 'u@example.com' } });
  for (const [id, day] of ids) {
    await db().session.create({ data: { id, userId: 'u', token: id, expiresAt: time(day) } });
    await db().verification.create({ data: { id, identifier: id, value: id, expiresAt: time(day) } });
    await db().rateLimit.create({ data: { id, key: id, count: 1, lastRequest: at(day - 1.5) } });
    await db().downtime.create({ data: { beganAt: time(day - 300), endedAt: time(day - 299) } });
  }
  expect(await passAt(1000)).toMatchObject({ sessions: 1, links: 1, rateLimits: 1, downtimes: 1 });
  for (const table of ['session', 'verification', 'rateLimit'])
    expect(await db()[table].findMany()).toMatchObject([{ id: 'new' }]);
  expect(await db().downtime.findMany()).toMatchObject([{ beganAt: new Date(at(701)) }]);
});

test('a pass gets through many batches and ranges, and stops between two when told', async () => {
  const count = 12 * ROWS_PER_COMMIT + 1;
  await db().$executeRaw`
    INSERT INTO subjects (key, retired_at, retired_as)
    SELECT n::text, CASE WHEN n % 1000 > 0 THEN ${time(0)}::timestamptz END, 'retired' FROM generate_series(1, ${count}::int) n`;
  let asked = 0;
  const signal = { throwIfAborted: () => expect(++asked, 'stopped').toBeLessThan(7) };
  await stayUpUntil(4);
  await expect(runRetention({ ...store.at(at(4)), signal }, DEFAULT_RETENTION)).rejects.toThrow('stopped');
  expect(await db().subject.count()).toBe(count - 3 * ROWS_PER_COMMIT);
  await passAt(4);
  expect(await db().subject.count()).toBe(24);
});

test('under churn, the tables level off', async () => {
  const sizes = [];
  for (let day = 0; day < 12; day++) {
    const fleet = Array.from({ length: 20 }, (_, n) =>
      node(`${day}-${n}`, day, { ttlSeconds: 3600, ...(n === 0 && { ip: WRONG_IP }) }),
    );
    await send(fleet);
    await passAt(day + 0.5, { resolvedFindings: 5, resolvedIssues: 6, hourlyHistory: 8 });
    sizes.push(await Promise.all(['subject', 'snapshot', 'finding', 'issueEvent'].map((table) => db()[table].count())));
  }
  expect(sizes.at(-1)).toEqual(sizes.at(-5));
  expect(sizes.at(-1).slice(0, 3)).toEqual([62, 62, 5]);
  expect(await db().issue.count({ where: { status: { not: 'resolved' } } })).toBe(0);
});

test('nodes that report while they are being deleted are all there afterwards', async () => {
  for (let round = 0; round < 10; round++) {
    const day = round * 200;
    const fleet = (when, rest) => Array.from({ length: 8 }, (_, n) => wrongIn(`r${n}`, when, rest));
    await send(fleet(day, { ttlSeconds: 60 }));
    await stayUpUntil(day + 100);
    await applyDue(store.at(at(day + 100)));
    const oneByOne = async () => {
      for (const report of fleet(day + 100)) expect(await send(report)).toEqual(['accepted']);
    };
    await Promise.all([passAt(day + 100), passAt(day + 100), oneByOne()]);
    expect(await store.findings({ state: 'open' })).toHaveLength(8);
  }
});

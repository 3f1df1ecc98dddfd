import { expect, test } from 'vitest';
import { aScanReport } from '@/lib/contract/report/reports.testkit';
import { apiOf, inSeconds, minutesAgo, unique } from '../support/api';

const api = apiOf();

const aScan = (subject, ago, keys, { check = 'pins', status = 'complete', message = undefined, ...rest } = {}) =>
  aScanReport({
    subject,
    observedAt: minutesAgo(ago),
    checks: [{ name: check, status, message }],
    findings: keys.map((key) => ({ check, key, summary: 'Unread' })),
    ...rest,
  });

const keysOf = async (query) => (await api.items('/findings', query)).map(({ key }) => key).sort();

test('a check tells what its latest scan opened and fixed, and each count has its findings', async () => {
  const subject = unique('repo');
  await api.send(aScan(subject, 30, ['kept', 'back', 'gone-earlier', 'gone']), aScan(subject, 20, ['kept', 'gone']));
  await api.send(aScan(subject, 10, ['kept', 'back', 'added'], { tool: 'lint', revision: 'c3' }));
  await api.send(aScan(subject, 5, [], { check: 'clean' }));
  await api.allow({ check: 'drift.pins', subject, key: 'kept' });

  expect(await api.items('/scans', { subject })).toMatchObject([
    { check: 'drift.clean', status: 'complete', openFindings: 0, newFindings: 0, fixedFindings: 0 },
    {
      ...{ check: 'drift.pins', status: 'complete', tool: 'lint', revision: 'c3', overdueSince: null },
      ...{ observedAt: minutesAgo(10), completedAt: minutesAgo(10) },
      ...{ openFindings: 3, allowlistedFindings: 1, newFindings: 2, fixedFindings: 1 },
    },
  ]);
  expect(await keysOf({ subject, change: 'new' })).toEqual(['added', 'back']);
  expect(await keysOf({ subject, change: 'fixed' })).toEqual(['gone']);
});

test('scans of one time each have their own changes, and one that is sent again keeps them', async () => {
  const subject = unique('repo');
  const changes = async () => {
    const { newFindings, fixedFindings } = await api.only('/scans', { subject, check: 'drift.pins' });
    const keys = [await keysOf({ subject, change: 'new' }), await keysOf({ subject, change: 'fixed' })];
    expect(keys.map(({ length }) => length)).toEqual([newFindings, fixedFindings]);
    return keys;
  };
  await api.send(aScan(subject, 5, ['a', 'b', 'c']), aScan(subject, 5, ['b', 'c']));
  expect(await changes()).toEqual([[], ['a']]);
  for (let time = 0; time < 2; time++) {
    await api.send(aScan(subject, 5, ['c', 'd']), aScan(subject, 5, [], { check: 'other' }));
    expect(await changes()).toEqual([['d'], ['b']]);
  }
  await api.send(aScan(subject, 5, ['c', 'd'], { revision: 'next' }));
  expect(await changes()).toEqual([[], []]);
  await api.send(aScan(subject, 5, ['c']), aScan(subject, 5, [], { status: 'failed' }));
  expect(await changes()).toEqual([[], []]);
});

test("a run's counts have their findings, whatever other targets found and fixed", async () => {
  const subject = unique('repo');
  await api.send(aScan(subject, 30, ['a', 'b']), aScan(subject, 25, ['b']));
  await api.send(...[['c', 'd'], ['d']].map((keys, run) => aScan(subject, 9 - run, keys, { labels: { os: 'mac' } })));
  const lists = (await api.items('/scans', { subject })).map(async ({ target }) => [
    ...(await keysOf({ subject, target: target || 'none', change: 'fixed' })),
    ...(await keysOf({ subject, target: target || 'none', state: 'open' })),
  ]);
  expect(await Promise.all(lists)).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ]);
});

test.each(['failed', 'skipped'])('a %s run fixes nothing, and keeps when the check last completed', async (status) => {
  const subject = unique('repo');
  await api.send(aScan(subject, 20, ['a']), aScan(subject, 10, [], { status, message: 'No reader' }));
  expect(await api.only('/scans', { subject })).toMatchObject({
    ...{ status, message: 'No reader', observedAt: minutesAgo(10), completedAt: minutesAgo(20) },
    ...{ openFindings: 1, newFindings: 0, fixedFindings: 0 },
  });
});

test('overdue scans come first, then failed ones, page by page, until they are retired', async () => {
  const check = unique('check');
  const [clean, failed, late] = ['a', 'b', 'c'].map((name) => `${check}-${name}`);
  await api.send(
    aScan(clean, 1, [], { check }),
    aScan(failed, 1, [], { check, status: 'failed' }),
    aScan(late, 1, [], { check, expectEverySeconds: 1 }),
  );
  await expect
    .poll(async () => (await api.only('/scans', { subject: late })).overdueSince, { timeout: 30_000 })
    .toBeTruthy();

  const query = { check: `drift.${check}`, limit: 2 };
  const first = await api.get('/scans', query);
  const second = await api.get('/scans', { ...query, cursor: first.nextCursor });
  expect([...first.items, ...second.items].map(({ subject }) => subject)).toEqual([late, failed, clean]);
  expect([first.total, first.items[1].completedAt, second.nextCursor]).toEqual([3, null, null]);
  await api.answer(422, 'GET', '/scans', { query: { cursor: 'nonsense' } });

  for (const match of [{ subject: late }, { subject: failed, check: query.check }])
    await api.answer(200, 'POST', '/subjects/retire', { body: { match } });
  expect(await api.only('/scans', query)).toMatchObject({ subject: clean });
});

test('entries are listed by how soon they expire', async () => {
  const subject = unique('repo');
  for (const days of [2, 20, null])
    await api.allow(
      { check: 'drift.pins', subject },
      { reason: `${days}`, expiresAt: days && inSeconds(days * 86_400) },
    );
  const soon = await api.items('/allowlist', { expiresWithinDays: 14 });
  expect(soon.filter(({ match }) => match.subject === subject).map(({ reason }) => reason)).toEqual(['2']);
});

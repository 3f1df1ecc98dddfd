import { expect, test } from 'vitest';
import { aBootReport } from '@/lib/contract/report/reports.testkit';
import { apiOf, minutesAgo, unique } from '../support/api';

const api = apiOf();

const nodes = (count, labels, unitsOf) =>
  Array.from({ length: count }, (_, index) =>
    aBootReport({
      subject: unique('vm'),
      observedAt: minutesAgo(5),
      labels: { platform: 'azure', region: 'a', ...labels },
      failedUnits: unitsOf(index).map((name) => ({ name })),
    }),
  );

test.each([
  ['pgbackup.service', 'nginx.service', 'NGINX'],
  ['redis@6379.service', 'redis@6380.service', 'redis@6380'],
  ['backup-20240101-db.service', 'backup-20240101-web.service', 'backup-20240101-web'],
])('an ack of %s does not hide %s', async (acked, other, q) => {
  const scope = unique('s');
  await api.send(nodes(1, { scope }, () => [acked]));
  await api.answer(200, 'PUT', `/issues/${(await api.only('/issues', { scope })).id}/ack`, { body: {} });
  await api.send(nodes(8, { scope }, () => [other]));
  expect(await api.only('/issues', { scope, q })).toMatchObject({
    title: `${other} failed at boot`,
    facet: other,
    status: 'open',
    openFindings: 8,
  });
});

test('generated names share an issue, which a search for any of them finds', async () => {
  const scope = unique('s');
  const connection = (index) => `sshd@${index}-10.0.0.${index}:22-10.0.0.99:4100${index}.service`;
  await api.send(nodes(5, { scope }, (index) => [connection(index), `session-${index}.scope`]));
  const issues = await api.items('/issues', { scope });
  expect(issues.map(({ facet }) => facet).sort()).toEqual(['session-*.scope', 'sshd@*.service']);
  for (const q of [connection(3), connection(3).replace('.service', ''), 'session-3']) {
    expect(await api.only('/issues', { scope, q })).toMatchObject({ openFindings: 5 });
  }
});

test('a count of failing nodes has as many rows, though each has two units of the issue', async () => {
  const scope = unique('s');
  await api.send(
    nodes(3, { scope }, () => ['session-1.scope', 'session-2.scope']),
    nodes(1, { scope }, () => ['nginx.service']),
  );
  const { check, cause, facet, openFindings } = await api.only('/issues', { scope, q: 'session' });
  expect([openFindings, (await api.get('/attribution', { scope, check, cause, facet })).failing]).toEqual([6, 3]);
  expect(await api.items('/nodes', { scope, failing: check, cause, facet })).toHaveLength(3);
});

test('faults, attribution and tickets keep units apart', async () => {
  const scope = unique('s');
  for (const region of ['a', 'b']) {
    await api.send(
      nodes(20, { scope, region, image: 'new' }, () => ['nginx.service']),
      nodes(20, { scope, region, image: 'old' }, () => ['pgbackup.service']),
    );
  }
  await api.send(nodes(3, { scope, region: 'c', image: 'old' }, () => ['pgbackup.service']));

  const { items } = await api.get('/faults', { scope });
  expect(items).toMatchObject([
    { lead: { facet: 'pgbackup.service' }, issues: { total: 3 }, findings: 43 },
    { lead: { facet: 'nginx.service' }, issues: { total: 2 }, findings: 40 },
  ]);
  expect(items[0].id).not.toBe(items[1].id);
  expect((await api.get('/faults', { scope, limit: 1 })).otherKinds).toMatchObject([{ facet: 'nginx.service' }]);

  const nginx = { scope, check: 'boot.units', facet: 'nginx.service' };
  expect(await api.items('/issues', nginx)).toHaveLength(2);
  expect(await api.items('/findings', nginx)).toHaveLength(40);
  expect(await api.get('/attribution', nginx)).toMatchObject({ label: 'image', failing: 40, passing: 43 });
  expect(await api.items('/nodes', { scope, passing: nginx.check, facet: nginx.facet })).toHaveLength(43);
  expect(await api.items('/nodes', { scope, failing: nginx.check, facet: nginx.facet })).toHaveLength(40);

  const ticket = (await api.call('GET', `/issues/${items[1].lead.id}/summary`)).text;
  expect(ticket).toContain('40 units in 2 regions');
  expect(ticket).not.toContain('pgbackup');
});

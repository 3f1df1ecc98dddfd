import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { bootImageFight } from '../support/browser-reports';

const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
const manager = (resource: string) => ({ apiGroup: 'machine.openshift.io', resource, selection: { mode: 'All' } });
const cluster = { version: '4.21.2', machineManagers: [manager('machinesets'), manager('controlplanemachinesets')] };

test('a fight shows who wrote what and its three steps, here and on its issue', async ({ page, send, scope }) => {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const fight = {
    ...bootImageFight(scope),
    cluster,
    gaps: [{ from: ago(27.5), to: ago(27.2), reason: 'The watch broke off' }],
  };
  await send(fight);

  async function expectDiagnosis() {
    const swimlane = page.getByRole('img', {
      name: /last 6 writes, by argocd-controller and machine-config-controller/,
    });
    await expect(swimlane.getByTitle(/^argocd-controller wrote ami-old/)).toHaveCount(3);
    await expect(swimlane.getByTitle('The controller gave up')).toBeVisible();
    await expect(swimlane.getByTitle(/^The watch broke off/)).toBeVisible();
    await expect(page.getByText('3 of 4 rounds').first()).toBeVisible();
    await expect(page.getByRole('list', { name: 'Steps' }).getByRole('listitem')).toHaveText([
      /Opt out.*oc patch/s,
      /Fix the rival.*RespectIgnoreDifferences=true/s,
      /Opt back in.*oc patch/s,
    ]);
  }

  await page.goto(`/hot-loops?subject=${fight.subject}`);
  await expect(page.getByRole('heading', { level: 3 })).toContainText(
    /Critical.*worker-a.*against argocd-controller.*Gave up/,
  );
  await expectDiagnosis();
  await page.getByText('The last 6 writes').click();
  await expect(page.getByRole('row', { name: /argocd-controller.*Wrong: ami-old/ })).toHaveCount(3);
  await page.getByRole('button', { name: 'Copy command' }).first().click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^oc patch .*"controlplanemachinesets".*"All".*"machinesets".*"None".*'$/,
  );
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 800 });
  await expectNoSidewaysScroll(page);

  await page.getByRole('link', { name: 'Open the issue' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Hot loop');
  await expectDiagnosis();
});

test('fights group by rival across clusters, and the URL keeps the view', async ({ page, send, scope }) => {
  const rival = `<b>${scope}</b>`;
  const against = (fight) => ({
    ...fight,
    writes: fight.writes.map((write) => (write.to === 'ami-old' ? { ...write, actor: rival } : write)),
  });
  await send(against(bootImageFight(`${scope}-east`)), against(bootImageFight(`${scope}-west`)));
  await page.goto('/hot-loops');
  await expect(page.getByRole('region', { name: `${scope}-east-cluster` })).toContainText('1 fight');
  await page.getByRole('radio', { name: 'By rival' }).click();
  await expect(page).toHaveURL(/by=rival/);
  await page.reload();
  const group = page.getByRole('region', { name: rival });
  await expect(group).toContainText('2 clusters · 2 fights');
  await group.getByRole('button', { name: /west-cluster/, expanded: false }).click();
  await expect(group.getByRole('article').last().getByRole('list', { name: 'Steps' })).toContainText(
    `runs as ${rival}`,
  );
});

test('groups keep their order under the pointer', async ({ page, api, send, scope }) => {
  await send(bootImageFight(`${scope}-a`), bootImageFight(`${scope}-b`));
  await page.goto('/hot-loops');
  const groups = page.getByRole('heading', { level: 2, name: scope });
  await groups.first().hover();
  const match = { check: 'controller.hot-loop', subject: `${scope}-a-cluster` };
  await api.request('POST', '/allowlist', { body: { match, reason: 'Known' } });
  await expect(page.getByRole('region', { name: match.subject })).toContainText('Allowlisted');
  await expect(groups).toHaveText([/-a-cluster/, /-b-cluster/]);
  await page.getByRole('button', { name: 'New order' }).click();
  await expect(groups).toHaveText([/-b-cluster/, /-a-cluster/]);
});

test('a fight that ends under the pointer says how, and its last step is under Resolved', async ({
  page,
  send,
  scope,
}) => {
  const fight = { ...bootImageFight(scope), cluster };
  const later = (state) => ({ ...fight, observedAt: ago(0), states: [{ ...fight.states[0], ...state }] });
  await send(fight);
  await page.goto(`/hot-loops?subject=${fight.subject}`);
  const heading = page.getByRole('heading', { level: 3 });
  await heading.hover();
  await send(later({ managed: false }));
  await expect(heading).toContainText('Opted out');
  await expect(page.getByRole('article')).not.toContainText(/Critical|Gave up|given up/);

  await send(later({ value: 'ami-new' }));
  await page.getByRole('radio', { name: 'Resolved' }).click();
  await expect(page.getByRole('article')).toContainText(
    /only because updates were opted out.*Ended onami-old.*Nowami-new On target.*Opt back in/s,
  );
});

test('one cluster id in two scopes is two clusters', async ({ page, send, scope }) => {
  const fight = bootImageFight(scope);
  await send(fight, { ...fight, labels: { ...fight.labels, scope: `${scope}-twin` } });
  await page.goto(`/hot-loops?subject=${fight.subject}&by=rival`);
  await expect(page.getByText('2 clusters')).toBeVisible();
  await expect(page.getByRole('heading', { level: 3, name: `${scope}-twin` })).toHaveCount(1);
  await page.getByRole('radio', { name: 'By cluster' }).click();
  const clusters = page.getByRole('heading', { level: 2 }).getByRole('link');
  await expect(clusters).toHaveCount(2);
  await clusters.last().click();
  await expect(page.getByRole('article')).toHaveCount(1);
  await expect(page).toHaveURL(new RegExp(`scope=${scope}-twin`));
});

test('a quiet watcher and a degraded controller are shown, though neither is a fight', async ({
  page,
  send,
  scope,
}) => {
  const conditions = [
    { resource: 'clusteroperators/ingress', type: 'Degraded', status: 'True', message: 'no routers' },
  ];
  await send({ kind: 'controller', subject: scope, observedAt: ago(0), expectEverySeconds: 1, conditions });
  await page.goto(`/hot-loops?subject=${scope}`);
  await expect(page.getByRole('table', { name: 'Degraded controllers' })).toContainText('no routers');
  await expect(page.getByRole('table', { name: 'Clusters that have gone quiet' })).toContainText(scope);
});

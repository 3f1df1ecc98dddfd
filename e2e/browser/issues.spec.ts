import { expect, test } from '../support/browser';
import { azureNode, stuckBoot } from '../support/browser-reports';

test('the overview reads one fault in several regions as one line', async ({ page, send, scope }) => {
  const wrong = ['westus2', 'eastus'].flatMap((region) =>
    Array.from({ length: 30 }, (_, node) => azureNode(scope, region, { name: `${node}` })),
  );
  await send(...wrong, azureNode(scope, 'uksouth', { wrong: false }));
  await page.goto('/');
  const fault = page.getByRole('listitem').filter({ hasText: scope });
  await expect(fault).toContainText('60 nodes');
  await fault.getByRole('link', { name: 'Wrong on 2 of 3 Azure regions' }).click();
  await expect(page.getByRole('row', { name: /30 nodes/ })).toHaveCount(2);
});

test('filters and search survive a reload and Back', async ({ page, send, scope }) => {
  await send(azureNode(scope, 'westus2'), azureNode(scope, 'eastus'), stuckBoot(scope));
  const rows = page.getByRole('row').filter({ hasText: scope });
  await page.goto(`/issues?scope=${scope}`);
  await expect(rows).toHaveCount(3);

  await page.getByLabel('Platform').selectOption('azure');
  await expect(rows).toHaveCount(2);
  await page.getByRole('searchbox').pressSequentially('eastus');
  await expect(page).toHaveURL(/q=eastus/);
  // Next writes each address again once it has rendered it, so a late render puts an older one back for a moment.
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
  await page.reload();
  await expect(page.getByRole('searchbox')).toHaveValue('eastus');
  await expect(rows).toHaveText([/eastus/]);

  await page.goBack();
  await expect(page.getByRole('searchbox')).toBeEmpty();
  await expect(rows).toHaveCount(2);
  await page.goBack();
  await expect(rows).toHaveCount(3);

  await page.getByRole('searchbox').fill('nothing like this');
  await expect(page.getByText('No issues match')).toBeVisible();
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await expect(page).toHaveURL('/issues');
});

test('an issue pages its subjects, and can be acknowledged and taken back by keyboard', async ({
  page,
  send,
  scope,
}) => {
  await send(...Array.from({ length: 23 }, (_, node) => azureNode(scope, 'westus2', { name: `${node}` })));
  await page.goto(`/issues?scope=${scope}`);
  await page.getByRole('link', { name: /private IP/ }).press('Enter');
  const affected = page.getByRole('region', { name: 'Affected: 23 nodes' });
  await affected.getByRole('button', { name: 'Next' }).press('Enter');
  await expect(affected).toContainText('21–23 of 23');
  await expect(affected.getByRole('button', { name: 'Details' })).toHaveCount(3);

  await page.getByRole('button', { name: 'With a note' }).press('Enter');
  await page.keyboard.type('On it');
  await page.getByLabel('Until').fill('2001-01-01T00:00');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Until')).toHaveAttribute('aria-invalid', 'true');
  await page.getByRole('button', { name: '4 hours' }).press('Enter');
  await page.getByLabel('Until').press('Enter');
  await expect(page.getByText('acknowledged this')).toContainText(/lapses in 4 hours.On it/);

  await expect(page.getByRole('button', { name: 'Edit note' })).toBeFocused();
  await page.getByRole('button', { name: 'Un-acknowledge' }).press('Enter');
  await expect(page.getByText('acknowledged this')).toBeHidden();
});

test('a half-typed note outlasts the server going away and the issue growing', async ({ page, send, scope }) => {
  await send(azureNode(scope, 'westus2'));
  await page.goto(`/issues?scope=${scope}`);
  await page.getByRole('link', { name: /private IP/ }).click();
  await expect(page.getByText('Affected: 1 node')).toBeVisible();
  await page.getByRole('button', { name: 'With a note' }).click();
  await page.getByLabel('Note').fill('Half a th');

  await page.context().setOffline(true);
  await expect(page.getByText('The server is not answering')).toContainText(/from \d\d:\d\d:\d\d/);
  await send(azureNode(scope, 'westus2', { name: 'second' }));
  await page.context().setOffline(false);
  await expect(page.getByText('Affected: 2 nodes')).toBeVisible();
  await expect(page.getByText('The server is not answering')).toBeHidden();
  await expect(page.getByLabel('Note')).toHaveValue('Half a th');
});

test('an unknown issue and an unknown page say so', async ({ page }) => {
  await page.goto('/issues/nope');
  await expect(page.getByText('There is no such issue')).toBeVisible();
  expect((await page.goto('/nope')).status()).toBe(404);
  await expect(page.getByRole('heading', { name: 'Page not found' })).toBeVisible();
});

test('the overview and an issue load no more issues than they show, and evidence leads to its node', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...Array.from({ length: 15 }, (_, region) => azureNode(scope, `r${region}`)));
  const limits = [];
  page.on('request', (request) => {
    const { pathname, searchParams } = new URL(request.url());
    if (pathname === '/api/v1/issues') limits.push(Number(searchParams.get('limit') ?? Infinity));
  });
  await page.goto('/');
  await expect(page.getByRole('region', { name: 'Needs attention' }).getByRole('listitem').first()).toBeVisible();
  expect(limits).toEqual([]);

  const { items } = await api.request('GET', '/issues', { query: { scope, region: 'r0' } });
  await page.goto(`/issues/${items[0].id}`);
  const acknowledgeAll = page.getByRole('button', { name: 'Acknowledge all 15 regions' });
  await expect(acknowledgeAll).toBeVisible();
  expect(Math.max(...limits)).toBe(10);
  await acknowledgeAll.click();
  await page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }).click();
  await expect(page.getByText('Acknowledged 15 issues.')).toBeVisible();

  await page
    .getByRole('region', { name: 'Evidence' })
    .getByRole('link', { name: `${scope}-r0-vm` })
    .click();
  await expect(page).toHaveURL(`/nodes/view?subject=${scope}-r0-vm&scope=${scope}`);
});

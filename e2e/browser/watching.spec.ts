import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { azureNode } from '../support/browser-reports';

test('a broken agent shows on the overview, which leads to the cause', async ({ page, api, scope }) => {
  const label = `<b>${scope}</b>${'w'.repeat(100)}`;
  const broken = { ...azureNode(scope, 'westus2'), labels: { [label]: 'x' } };
  expect((await api.sendReports([broken, broken])).rejected).toHaveLength(2);
  await expect.poll(async () => JSON.stringify(await api.request('GET', '/rejections'))).toContain(scope);

  await page.goto('/');
  await page.getByRole('status').filter({ hasText: 'Reports were rejected' }).getByRole('link').click();
  const row = page.getByRole('row').filter({ hasText: label }).first();
  await expect(row).toContainText(/must be a label name.*BOOTWATCH_ADMIN_TOKEN.*2 reports/);
  await row.getByRole('button', { name: 'Details' }).press('Enter');
  await expect(page.getByRole('definition').filter({ hasText: broken.subject })).toBeVisible();
  await expectAccessible(page);
  await page.setViewportSize({ width: 375, height: 740 });
  await expectNoSidewaysScroll(page);
});

test('a region that has stopped shows as no data, and its nodes as unknown', async ({ page, send, scope }) => {
  await send(azureNode(scope, 'eastus', { wrong: false, daysAgo: 2 }));
  await page.goto(`/regions?scope=${scope}`);
  const row = page.getByRole('row', { name: /eastus/ });
  await expect(row).toContainText(/No data.*Stopped reporting 2 days ago/);
  await expect(row.getByText(/^100%/)).toBeHidden();
  await expectAccessible(page);
  await row.getByRole('link', { name: '1 unknown' }).click();
  await expect(page.getByRole('table', { name: 'Nodes' })).toContainText('Silent');
  await expect(page.getByRole('table', { name: 'Nodes' })).not.toContainText('Correct');

  // The server is shared, so the fleet's totals are narrowed to this region's.
  await page.route('**/api/v1/summary*', async (route) => {
    const nodes = { total: 1, correct: 0, wrong: 0, unknown: 1 };
    const silent = { regions: 1, correct: 1, wrong: 0, unknown: 0 };
    const summary = await (await route.fetch()).json();
    await route.fulfill({ json: { ...summary, nodes, correctness: null, silent } });
  });
  await page.goto('/');
  await expect(page.getByText('1 region has stopped reporting.')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Metadata correct No data' })).toBeVisible();
  await expect(page.getByRole('link', { name: 'Nodes unknown 1' })).toHaveAttribute('href', '/nodes?verdict=unknown');
  await page.route('**/api/v1/issues?*', (route) => route.fulfill({ json: { items: [], total: 0, nextCursor: null } }));
  await page.goto('/issues');
  await expect(page.getByText('No issue needs a decision, but data is missing')).toBeVisible();
  await page.unrouteAll({ behavior: 'ignoreErrors' });

  await send(azureNode(scope, 'eastus', { wrong: false }));
  await page.goto(`/regions?scope=${scope}`);
  await expect(row.getByText(/^100%/)).toBeVisible();
});

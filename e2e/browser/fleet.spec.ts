import { DAY_MS } from '@/lib/base/time';
import { expect, expectAccessible, test } from '../support/browser';
import { azureNode, orphanPins } from '../support/browser-reports';

test('the heat map shows a fault coming and going, and a gap as no data', async ({ page, send, scope }) => {
  const days = { 6: true, 4: true, 3: false, 1: false, 0: true };
  await send(
    ...Object.entries(days).map(([daysAgo, wrong]) => azureNode(scope, 'westus2', { daysAgo: Number(daysAgo), wrong })),
    azureNode(scope, 'eastus', { wrong: false }),
    { ...azureNode(scope, 'uksouth'), host: null },
  );
  await page.goto(`/regions?scope=${scope}`);
  await expect(page.getByRole('row').nth(1)).toHaveText(/westus2.*Comes and goes: wrong 2 times, last from/);
  await expect(page.getByRole('row', { name: /eastus/ }).getByText(/^100%/)).toBeVisible();
  await expect(page.getByRole('row', { name: /uksouth/ })).toContainText('No data');

  const history = page.getByRole('slider', { name: 'History of westus2' });
  const drawn = (name) =>
    history.locator(`[data-${name}]`).evaluateAll((shapes, key) => shapes.map(({ dataset }) => dataset[key]), name);
  expect((await drawn('state')).slice(82).join(' ')).toBe('no-data wrong no-data wrong correct no-data correct wrong');
  expect(await drawn('turn')).toEqual(['recovered', 'turned-wrong']);
  await history.focus();
  for (const reading of [/1 of 1 node wrong\. Turned wrong$/, /1 node, none wrong$/, /no data$/, /Recovered$/]) {
    await expect(history).toHaveText(reading);
    await page.keyboard.press('ArrowLeft');
  }

  await page.getByRole('radio', { name: '24 hours' }).click();
  await page.reload();
  await expect(history.locator('rect')).toHaveCount(24);
  for (const [count, region] of [
    ['1 wrong', 'westus2'],
    ['1 unknown', 'uksouth'],
    ['100% correct', 'eastus'],
  ]) {
    await page.getByRole('link', { name: count }).click();
    await expect(page.getByRole('table', { name: 'Nodes' })).toContainText(`${scope}-${region}-vm`);
    await page.goBack();
  }
});

test('a cell opens its nodes and its hours, by keyboard and by mouse', async ({ page, send, scope }) => {
  await send(
    azureNode(scope, 'westus2', { name: 'then', daysAgo: 2 }),
    azureNode(scope, 'westus2', { name: 'then', wrong: false }),
    azureNode(scope, 'westus2', { name: 'now', daysAgo: 2, wrong: false }),
    azureNode(scope, 'westus2', { name: 'now' }),
  );
  await page.goto(`/regions?scope=${scope}&range=30d`);
  const history = page.getByRole('slider');
  const nodes = page.getByRole('table', { name: 'Nodes' });
  await history.focus();
  for (const key of ['PageUp', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('dialog')).toContainText('1 of 2 nodes wrong');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(history).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('link', { name: '1 wrong node' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(nodes).toContainText('westus2-then');
  await expect(nodes).not.toContainText('westus2-now');

  await page.goBack();
  const wrongCell = history.locator('[data-state=wrong]').first();
  await wrongCell.click({ position: { x: 2, y: 2 } });
  await page.getByRole('link', { name: 'Hour by hour' }).click();
  await expect(page).toHaveURL(/day=\d{4}-\d\d-\d\d/);
  await expect(history.locator('rect')).toHaveCount(24);
  await wrongCell.click({ position: { x: 2, y: 2 } });
  await expect(page.getByRole('dialog')).toContainText(/:00 UTC: 1 of 2 nodes wrong/);
  await page.getByRole('link', { name: '2 nodes judged' }).click();
  await expect(nodes).toContainText('westus2-now');

  await page.goBack();
  await page.getByRole('button', { name: 'The day after' }).click();
  await expect(history.locator('[data-state=no-data]')).toHaveCount(24);
  await page.goto(`/regions?scope=${scope}&day=2020-01-02`);
  await expect(page.getByText('so 2 Jan has none')).toBeVisible();
  await expect(history.locator('rect')).toHaveCount(90);
});

test('any days can be asked for, and the counts, the attribution and the ticket follow them', async ({
  page,
  send,
  scope,
}) => {
  const date = (daysAgo) => new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10);
  const probes = (region, isWrong) =>
    [...Array(24).keys()].map((day) => ({
      ...azureNode(scope, region, { daysAgo: 200 - day, wrong: isWrong }),
      expectEverySeconds: 86_400,
    }));
  await send(...probes('westus2', true), ...probes('eastus', false), azureNode(scope, 'westus2', { wrong: false }));
  await page.goto(`/regions?scope=${scope}`);
  await page.getByLabel('From', { exact: true }).fill(date(199));
  await page.getByLabel('to', { exact: true }).fill(date(180));
  await expect(page).toHaveURL(new RegExp(`from=${date(199)}&to=${date(180)}`));
  await page.reload();
  await expect(page.getByRole('row', { name: /westus2/ }).getByRole('cell')).toContainText(['0%', '20', '0', '20']);
  await page.getByRole('button', { name: 'Summary' }).click();
  await expect(page.getByRole('dialog').getByRole('textbox')).toHaveValue(
    /was wrong in 1 of 2 regions[^]*\| 20 \| 20 \|/,
  );

  await page.goto(`/issues?scope=${scope}&status=all`);
  await page.getByRole('link', { name: /private IP/ }).click();
  const why = page.getByRole('region', { name: 'Why' });
  await expect(why).toContainText(/48 probes.*Follows region: 1 of 2 regions \(westus2\)/);
  await why.getByLabel('From', { exact: true }).fill(date(178));
  await expect(why).toContainText('2 of 5 nodes failed');
  await page.getByRole('button', { name: 'Summary' }).click();
  await expect(page.getByRole('textbox', { name: 'Summary in Markdown' })).toHaveValue(
    new RegExp(`Period: ${date(178)}`),
  );
});

test('drift shows expected beside found, with a command to copy, until it is fixed', async ({ page, send, scope }) => {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await send(orphanPins(scope, ['memcached']));
  await page.goto(`/drift?subject=${scope}/release`);
  const row = page.getByRole('row', { name: /memcached.*a reader Wrong: 1\.6\.21/ }).first();
  await row.getByRole('button', { name: 'Details' }).click();
  await expect(page.getByText('latest/base.yml')).toBeVisible();
  await page.getByRole('button', { name: 'yq -i' }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('yq -i del(.memcached)');

  await send(orphanPins(scope, []));
  // The row is being read, so it stays until the reader lets it go.
  await page.getByRole('button', { name: '1 gone' }).click();
  await expect(page.getByText('No findings match')).toBeVisible();
});

// The four failures that Bootwatch starts from, each followed from the overview of the demo fleet.
import { seedDemo } from '@/lib/senders/demo/seed';
import { createAdmin } from '../support/accounts';
import { test as base, expect, expectAccessible, expectNoSidewaysScroll } from '../support/browser';
import { startServer } from '../support/server';

const MOST_CLICKS = 3;

const test = base.extend<{ fromOverview: undefined }>({
  // One of its own, since the overview is of the whole fleet.
  server: [
    async ({}, use) => {
      const server = await startServer();
      const cookie = await createAdmin(server);
      await seedDemo({ url: server.url, token: server.adminToken });
      await use({ ...server, cookie });
      await server.stop();
    },
    { scope: 'worker', timeout: 480_000 },
  ],
  // The page itself counts, so a test cannot leave a click out.
  fromOverview: [
    async ({ page }, use, { tags }) => {
      await page.addInitScript(() => {
        const count = () => (sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1);
        addEventListener('click', count, { capture: true });
      });
      await page.goto('/');
      await use(undefined);
      const clicks = await page.evaluate(() => Number(sessionStorage.clicks ?? 0));
      if (tags.includes('@story')) expect(clicks).toBeGreaterThan(0);
      expect(clicks).toBeLessThanOrEqual(MOST_CLICKS);
    },
    { auto: true },
  ],
});

const attention = (page) => page.getByRole('region', { name: 'Needs attention' });

async function expectSaid(page, ...phrases) {
  for (const phrase of phrases) await expect(page.getByRole('main')).toContainText(phrase, { useInnerText: true });
}

test('the wrong address follows the region, comes and goes, and has a repair', { tag: '@story' }, async ({ page }) => {
  const line = attention(page).getByRole('listitem').filter({ hasText: 'Wrong on 5 of 9 Azure regions' }).first();
  await expect(line).toContainText('Follows region: 5 of 9 regions, on every image and both architectures.');
  await line.getByRole('link', { name: /private IP/ }).click();
  await expect(page).toHaveURL(/issues\/\d+/);
  await expectSaid(
    page,
    /wireserver\s+(Wrong:)?\s*10\.10\.10\.10/,
    'Follows region',
    'Comes and goes: wrong 4 times',
    'take the address from IMDS',
  );
});

test('the boots that hang got a 404 too early', { tag: '@story' }, async ({ page }) => {
  await attention(page)
    .getByRole('link', { name: /stuck after a 404/ })
    .click();
  await expect(page).toHaveURL(/issues\/\d+/);
  await expectSaid(page, 'answers 404 until it knows the instance', 'Reboot the node', '--use-config-drive');
});

test('the hot loop names the rival, and has the commands', { tag: '@story' }, async ({ page }) => {
  await attention(page).getByRole('link', { name: 'Hot loop on the boot image' }).click();
  await expect(page).toHaveURL(/issues\/\d+/);
  await expectSaid(page, 'argocd-controller', 'machine-config-controller', /given up/, 'oc patch machineconfiguration');
});

test('of 40 clusters, the fighting, stale and opted-out ones are each one click away', async ({ page }) => {
  const totals = page.getByRole('list', { name: 'Clusters by state' });
  const rows = page.getByRole('table', { name: 'Clusters' }).getByRole('row');
  await expect(totals.getByRole('link').first()).toHaveText('Clusters 40');
  for (const [state, expected] of [
    ['In a fight', [/prod-central/, /prod-east/, /prod-europe/]],
    ['Stale report', [/build-ireland.*33 days ago/, /sandbox-iowa/]],
    ['Opted out', [/analytics-virginia.*Upgrade blocked.*for 74 days/, /staging-east/, /support-london/]],
  ]) {
    await page.goto('/');
    await totals.getByRole('link', { name: state }).click();
    await expect(rows).toHaveText([/^Cluster/, ...expected]);
  }
});

test('an opt-out has its way back in, and the filters are in the URL and in the export', async ({ page }) => {
  await page.goto('/clusters?state=off-target');
  await expect(page.getByRole('row')).toHaveText([/^Cluster/, /media-iowa/, /search-ireland/]);
  await page.getByRole('link', { name: 'Machine sets' }).click();
  await expect(page.getByRole('table', { name: 'Machine sets' })).toBeVisible();
  await page.getByLabel('State', { exact: true }).selectOption('opted-out');
  await page.getByRole('searchbox').fill('staging-east');
  await expect(page).toHaveURL(/machine-sets\?state=opted-out&q=staging-east/);
  await page.reload();
  await expect(page.getByRole('row')).toHaveText([/^Details/, /infra-us-east-1c.*Opted out\s+for 17 days/]);
  await page.getByRole('button', { name: 'Details' }).click();
  await expectSaid(page, /oc patch machineconfiguration.*"mode":"All"/);
  await expect(page.getByRole('link', { name: 'Export CSV' })).toHaveAttribute(
    'href',
    /fields\.csv\?q=staging-east&state=opted-out/,
  );
  await expectAccessible(page);
  await page.setViewportSize({ width: 375, height: 740 });
  await expectNoSidewaysScroll(page);
});

test('the orphan pin is to be wired, removed or allowlisted', { tag: '@story' }, async ({ page }) => {
  await attention(page)
    .getByRole('link', { name: /orphan/i })
    .click();
  await expect(page).toHaveURL(/issues\/\d+/);
  await expectSaid(page, 'Nothing reads the pin', /in the template that deploys it, remove the pin, or allowlist it/);
});

test('the overview names every kind of fault that is open, in six lines', async ({ page, api }) => {
  const { items } = await api.request('GET', '/issues', { query: { status: 'open' } });
  const kindOf = ({ check, cause }) => `${check} ${cause}`;
  const lines = attention(page).getByRole('list').first().getByRole('listitem');
  await expect(lines).toHaveCount(6);
  const text = await attention(page).innerText();
  const named = items.filter(({ title }) => text.includes(title));
  expect(new Set(named.map(kindOf))).toEqual(new Set(items.map(kindOf)));
  await expectAccessible(page);
  await page.setViewportSize({ width: 375, height: 740 });
  await expectNoSidewaysScroll(page);
});

import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { azureNode, bootImageFight, orphanPins, stuckBoot } from '../support/browser-reports';

const PHONE = { width: 375, height: 740 };
const PAGES = [
  '/',
  '/issues',
  '/findings',
  '/regions',
  '/nodes',
  '/boots',
  '/boots/list',
  '/images',
  '/clusters',
  '/clusters/machine-sets',
  '/hot-loops',
  '/drift',
  '/allowlist',
  '/settings',
  '/settings/notifications',
];

async function issuePages(api, scope) {
  const { items } = await api.request('GET', '/issues', { query: { scope } });
  return items.map(({ id }) => `/issues/${id}`);
}

test('no page has a serious accessibility fault in either theme', async ({ page, api, send, scope }) => {
  test.slow();
  await send(azureNode(scope, 'westus2'), stuckBoot(scope), bootImageFight(scope), orphanPins(scope, ['a', 'b']));
  await api.request('POST', '/allowlist', {
    body: { match: { check: 'drift.*', scope, key: 'a' }, reason: 'Known', link: 'https://example.com/1' },
  });
  const issues = await issuePages(api, scope);
  expect(issues).toHaveLength(4);
  await api.request('PUT', `${issues[0]}/ack`, { body: { note: 'On it' } });

  for (const path of [...PAGES, ...issues, '/nope']) {
    await page.goto(path);
    await expectAccessible(page);
  }
});

test('markup, long names and right-to-left text stay text, and fit a phone', async ({ page, api, send, scope }) => {
  test.slow();
  const markup = '<img src=x onerror=alert(1)><b>bold</b>';
  const awkward = `${markup}\u202eשלום${'w'.repeat(120)}`;
  const labels = { scope, platform: awkward, region: awkward, image: awkward };
  const scan = orphanPins(scope, [awkward]);
  const fight = bootImageFight(scope);
  await send(
    {
      ...azureNode(scope, 'x'),
      name: awkward,
      labels,
      sources: [{ name: markup, effective: true, privateIpv4: awkward }],
    },
    { ...stuckBoot(scope), name: awkward, labels },
    { ...scan, subject: scope + awkward, findings: [{ ...scan.findings[0], summary: awkward, found: awkward }] },
    { ...fight, name: awkward, writes: fight.writes.map((write) => ({ ...write, actor: write.actor + awkward })) },
  );
  await api.request('POST', '/allowlist', { body: { match: { check: awkward }, reason: awkward, owner: awkward } });
  await api.request('POST', '/tokens', { body: { name: awkward.slice(0, 100), role: 'viewer' } });
  const destination = await api.request('POST', '/notifications/destinations', {
    body: { name: awkward.slice(0, 100), type: 'slack', url: 'http://127.0.0.1:9/hook', match: labels, paused: true },
  });
  await page.setViewportSize(PHONE);

  for (const path of [...PAGES, '/audit', ...(await issuePages(api, scope))]) {
    await page.goto(path === '/issues' ? `${path}?scope=${scope}` : path);
    // The overview shows only the worst, which may be another test's.
    if (path !== '/') await expect(page.getByRole('main'), path).toContainText(markup);
    await expectNoSidewaysScroll(page);
    await expect(page.getByRole('main').locator('img, b')).toHaveCount(0);
  }
  await api.request('DELETE', `/notifications/destinations/${destination.id}`);
});

test('on a phone the sections are one row, scrolled to the current one', async ({ page }) => {
  await page.setViewportSize(PHONE);
  await page.goto('/allowlist');
  const sections = page.getByRole('navigation', { name: 'Sections' });
  await expect(sections.getByRole('link', { name: 'Allowlist' })).toBeInViewport({ ratio: 1 });
  expect((await sections.boundingBox()).height).toBeLessThan(50);
  await expectNoSidewaysScroll(page);
});

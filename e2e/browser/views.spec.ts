import { expect, expectLoaded, test } from '../support/browser';
import { azureNode, orphanPins } from '../support/browser-reports';
import { faultIn, openStream, press } from '../support/browser-triage';

test('Back, a reload and a pasted link keep the page of a list, and a filter starts again', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...Array.from({ length: 103 }, (_, region) => azureNode(scope, `r${region}`)));
  const { items } = await api.request('GET', '/issues', { query: { scope, sort: 'affected', limit: 51 } });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const shows = (range: string) => expect(page.getByText(`${range} of 103`)).toBeVisible();
  const { rows } = await openStream(page, scope, 50);
  await expect(rows.first().getByRole('button', { name: 'The same fault in 103 regions' })).toBeVisible();
  await button('Next').click();
  await shows('51–100');
  await expect(rows.first()).toHaveAttribute('data-id', items[50].id);
  await rows.first().getByRole('link').press('Enter');
  await expect(page.getByText('Affected: 1 node')).toBeVisible();
  await page.reload();
  await expectLoaded(page);
  await page.goBack();
  await shows('51–100');
  await button('Next').click();
  await expect(rows).toHaveCount(3);
  await page.goto(page.url());
  await shows('101–103');
  await button('Previous').click();
  await expect(rows.first()).toHaveAttribute('data-id', items[50].id);

  await page.getByLabel('Severity').selectOption('critical');
  await shows('1–50');
  await expect(page).not.toHaveURL(/page\./);
  await page.goBack();
  await shows('51–100');

  await page.goto(`/nodes?scope=${scope}`);
  await button('Next').click();
  await shows('51–100');
  await page.goto(page.url().replace(/=50\..*/, '=50.nonsense'));
  await expect(page.getByText('This could not be loaded')).toBeVisible();
  await button('Previous').click();
  await shows('1–50');
});

test('after a reload, Back and a filter work without asking the server for the page', async ({ page, send, scope }) => {
  await send(...faultIn(scope, 'one', 'two'));
  const { rows } = await openStream(page, scope, 2);
  await page.getByLabel('Sort').selectOption('oldest');
  await expect(page).toHaveURL(/oldest/);
  await rows.getByRole('button', { name: 'one', exact: true }).click();
  await page.reload();
  await expect(rows).toHaveText([/one/]);
  const asked: string[] = [];
  page.on('request', (request) => {
    const isPage = request.url().includes('/issues?scope') && !request.url().includes('/api/');
    if (isPage) asked.push(request.url());
  });
  await page.goBack();
  await rows.getByRole('button', { name: 'two', exact: true }).click();
  await expect(rows).toHaveText([/two/]);
  expect(asked).toEqual([]);
});

test('shortcuts work after a filter menu, whose whole text shows on a phone', async ({ page, send, scope }) => {
  await send(...faultIn(scope, 'one', 'japan'));
  const { cursor, rows } = await openStream(page, scope, 2);
  const [area, region] = [page.getByLabel('Area'), page.getByLabel('Region', { exact: true })];
  await area.focus();
  await area.selectOption('metadata');
  await press(page, 'b', 'j');
  await expect(cursor).toContainText('one');
  await expect(area).toHaveValue('metadata');

  // Someone who tabs to a menu types into it, until Escape.
  await page.getByLabel('Platform').focus();
  await press(page, 'Tab', 'j');
  await expect(region).toHaveValue('japan');
  await expect(rows).toHaveCount(1);
  await press(page, 'Escape', 'j');
  await expect(cursor).toContainText('japan');

  await page.setViewportSize({ width: 360, height: 740 });
  for (const path of ['/issues?q=ip', '/nodes', '/boots/list', '/regions', '/audit']) {
    await page.goto(path);
    await expectLoaded(page);
    const cut = await page.locator('main select:visible').evaluateAll((menus: HTMLSelectElement[]) =>
      menus.flatMap((menu) => {
        const { font, paddingLeft, paddingRight } = getComputedStyle(menu);
        // A touch screen gets 16 pixels.
        const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), {
          font: font.replace(/[\d.]+px/, '16px'),
        });
        const { text } = menu.selectedOptions[0];
        const room = menu.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
        return pen.measureText(text).width > room ? text : [];
      }),
    );
    expect.soft(cut, path).toEqual([]);
  }
});

test('on a phone, the current section is in view and the audit log breaks a name at its dots', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one'));
  await api.request('POST', '/tokens', { body: { name: scope, role: 'ingest', binding: { labels: { scope } } } });
  await page.setViewportSize({ width: 360, height: 800 });
  await page.goto('/settings');
  await expect(page.getByRole('link', { name: /^Issues \d/ })).toBeAttached();
  await expect(page.getByRole('link', { name: 'Settings' })).toBeInViewport({ ratio: 0.95 });

  await page.goto('/audit?action=token.create');
  const linesOfParts = await page
    .getByText('binding.labels.scope')
    .first()
    .evaluate((name) =>
      [...name.childNodes]
        .filter((part) => part instanceof Text)
        .map((part) => {
          const range = new Range();
          range.selectNode(part);
          return range.getClientRects().length;
        }),
    );
  expect(linesOfParts).toEqual([1, 1, 1]);
});

test("a scan's count opens the findings of that run alone", async ({ page, send, scope }) => {
  const run = (os: string, keys: string[]) => ({ ...orphanPins(scope, keys), labels: { scope, os } });
  await send(run('linux', ['old']), run('mac', ['new']));
  await send(run('linux', []), run('mac', []));
  await page.goto(`/drift?scope=${scope}`);
  await page
    .getByRole('row', { name: /os=mac/ })
    .getByRole('link', { name: '1 fixed findings' })
    .click();
  await expect(page.getByRole('table', { name: 'Drift' }).locator('tbody tr')).toHaveText([/^new/]);
  await expect(page.getByRole('button', { name: 'target os=mac' })).toBeVisible();
});

test('Back returns to the snippet, whose secret is in neither the URL nor storage', async ({ page, scope }) => {
  await page.goto('/nodes/add');
  await page.getByLabel('Scope').pressSequentially(scope);
  await page.getByLabel('Purpose').selectOption('Daily probes');
  await page.getByLabel('Bootwatch’s address').fill('https://bootwatch.example.com');
  const answer = page.waitForResponse('**/api/v1/tokens');
  await page.getByRole('button', { name: 'Make a token and a snippet' }).click();
  const { token } = await (await answer).json();
  const snippet = page.locator('pre');
  await expect(snippet).toContainText(token);
  const text = await snippet.textContent();

  await page.getByRole('navigation').getByRole('link', { name: 'Drift' }).click();
  await expect(page.getByRole('heading', { name: 'Drift', exact: true })).toBeVisible();
  await page.goBack();
  await expect(snippet).toHaveText(text);
  const kept = await page.evaluate(() => JSON.stringify([location.href, history.state, localStorage, sessionStorage]));
  expect(kept).not.toContain(token);
  await page.reload();
  await expect(page.getByText('only until a reload')).toBeVisible();
  await expect(page.getByLabel('Scope')).toHaveValue(scope);
});

test('a change of the view that comes before the last one is drawn loses neither', async ({ page }) => {
  await page.goto('/nodes/add');
  await expect(page.getByLabel('Scope')).toBeVisible();
  // As fields and filters do it, each change starts from the URL. Their pace varies, so some fall within a render.
  await page.evaluate(async () => {
    for (let change = 0; change < 150; change++) {
      const url = new URL(location.href);
      url.searchParams.set('scope', `${url.searchParams.get('scope') ?? ''}x`);
      history.replaceState(null, '', url);
      await scheduler.postTask(() => {}, { delay: change % 3 });
    }
  });
  await expect(page.getByLabel('Scope')).toHaveValue('x'.repeat(150));
  await expect(page).toHaveURL(/scope=x{150}$/);
});

test('labels typed on one line become one filter each', async ({ page, send, scope }) => {
  await send(azureNode(scope, 'westus2'), azureNode(scope, 'eastus'));
  const { rows } = await openStream(page, scope, 2);
  const filter = page.getByLabel('Filter by label');
  await filter.fill(`scope=${scope}, region=westus2`);
  await filter.press('Enter');
  await expect(page).toHaveURL(`/issues?scope=${scope}&sort=affected&region=westus2`);
  await expect(rows).toHaveText([/westus2/]);

  await filter.pressSequentially('platform=azure region=eastu');
  await page.getByRole('option', { name: 'platform=azure region=eastus', exact: true }).click();
  await expect(page).toHaveURL(`/issues?scope=${scope}&sort=affected&region=eastus&platform=azure`);
  await expect(rows).toHaveText([/eastus/]);
});

import { expect, expectAccessible, expectNoSidewaysScroll, runInShell, test } from '../support/browser';
import { azureNode } from '../support/browser-reports';
import { bearer, callAs } from '../support/busy-installation';

const PHONE = { width: 375, height: 740 };
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

test('a token is bound, shows its use, and is rotated with an overlap', async ({ page, api, scope }) => {
  test.slow();
  const taken = `taken-${scope.slice(1)}`;
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('row').filter({ hasText: scope });
  async function takeCommand() {
    await expect(dialog).toContainText('Copy your token now');
    const command = await dialog.locator('pre').last().textContent();
    await dialog.getByRole('button', { name: 'Done' }).click();
    return command;
  }

  await page.goto('/settings');
  await page.getByRole('button', { name: 'New token' }).click();
  await dialog.getByLabel('Name').fill(scope);
  for (const kind of ['inventory', 'controller', 'scan']) await dialog.getByRole('checkbox', { name: kind }).uncheck();
  await dialog.getByLabel('Labels').fill('region');
  await dialog.getByRole('button', { name: 'Create token' }).click();
  await expect(dialog.getByRole('alert')).toHaveText('Labels must be NAME=VALUE, and "region" is not.');
  await expectAccessible(page);
  await dialog.getByLabel('Labels').fill('\nscope=prod, Region = WestUS2\n');
  await api.request('POST', '/tokens', { body: { name: taken, role: 'viewer' } });
  await dialog.getByLabel('Name').fill(taken);
  await dialog.getByRole('button', { name: 'Create token' }).click();
  await expect(dialog.getByRole('alert')).toHaveText('Name is already in use: choose another.');
  await dialog.getByLabel('Name').fill(scope);
  await dialog.getByLabel('Expiry').fill('2020-01-01T00:00');
  await dialog.getByRole('button', { name: 'Create token' }).click();
  await expect(dialog.getByRole('alert')).toHaveText('Expiry must be in the future.');
  await dialog.getByRole('button', { name: '90 days' }).click();
  await dialog.getByRole('button', { name: 'Create token' }).click();
  const old = await takeCommand();
  await expect(row).toContainText('Only metadata and boot reports with scope=prod and region=westus2');
  await expect(row.getByRole('cell').nth(1)).toHaveText('in 90 days');
  await expect(row.getByRole('cell').nth(2)).toHaveText('Never');

  await row.getByRole('button', { name: 'Rotate' }).click();
  await dialog.getByRole('button', { name: 'Rotate token' }).click();
  const fresh = await takeCommand();
  await expect(row).toContainText('stops in 7 days. It has not been used since the rotation.');
  expect(await runInShell(old)).toMatchObject({ binding: { labels: { scope: 'prod', region: 'westus2' } } });
  await page.reload();
  await expect(row).toContainText('It was last used');
  await expect(row.getByRole('cell').nth(2)).toHaveText(/just now|ago/);
  await expectAccessible(page);

  await row.getByRole('button', { name: 'Stop it now' }).click();
  await dialog.getByRole('button', { name: 'Stop old secret' }).click();
  await expect(dialog).toBeHidden();
  expect([await runInShell(old), await runInShell(fresh)]).toMatchObject([{ status: 401 }, { role: 'ingest' }]);
});

test('the overview warns an admin of a token that expires soon', async ({ page, api, send, scope }) => {
  await send(azureNode(scope, 'westus2'));
  const { id } = await api.request('POST', '/tokens', { body: { name: scope, role: 'ingest', expiresAt: inDays(3) } });
  await page.goto('/');
  await expect(page.getByRole('list', { name: 'Expiring tokens' })).toContainText(`${scope} expires in 3 days`);
  await page.getByRole('link', { name: 'Open tokens' }).click();
  await expect(page.getByRole('row').filter({ hasText: scope })).toContainText('in 3 days');
  await page.setViewportSize(PHONE);
  await expectNoSidewaysScroll(page);
  await api.request('DELETE', `/tokens/${id}`);
});

test('Add nodes binds a token with a free name to the labels given, and says when its reports are refused', async ({
  page,
  api,
  server,
  scope,
}) => {
  await api.request('POST', '/tokens', { body: { name: `agent-${scope}-EastUS`, role: 'viewer' } });
  await page.goto('/nodes/add');
  await page.getByLabel('Scope').fill('scope=prod, region=westus2');
  await page.getByRole('button', { name: 'Make a token' }).click();
  await expect(page.getByText('The label “scope” must be one value on its own')).toBeVisible();
  await page.getByLabel('Scope').fill(scope);
  await page.getByLabel('Region').fill('EastUS');
  await page.getByRole('button', { name: 'Make a token' }).click();
  await expect(page.getByText('Made the ingest token')).toBeVisible();
  await expect(page.getByLabel('Scope')).toBeDisabled();
  const { id, name, binding } = (await api.request('GET', '/tokens')).items.find(({ name }) => name.includes(scope));
  expect([name, binding]).toEqual([
    `agent-${scope}-EastUS-2`,
    { kinds: ['metadata', 'boot'], labels: { scope, region: 'eastus' } },
  ]);

  const [token] = /bw_[\w-]+/.exec(await page.locator('pre').textContent());
  const report = (region) =>
    callAs(server.url, bearer(token), 'POST', '/reports', azureNode(scope, region)).catch(String);
  const refusal = page.getByRole('alert').filter({ hasText: 'Reports with this token are being refused' });
  await expect(page.getByText('Waiting for the first report')).toBeVisible();
  await report('westus2');
  await expect(refusal).toContainText(/from 127.0.0.1.*: labels.region must be "eastus" for this token/);
  await expect(page.getByText('Waiting for the first report')).toBeHidden();
  await expectAccessible(page);
  await report('eastus');
  await expect(page.getByText('The first report arrived')).toBeVisible();
  await expect(refusal).toBeHidden();

  await api.request('DELETE', `/tokens/${id}`);
  await report('eastus');
  await page.goto('/rejections');
  const row = page
    .getByRole('row')
    .filter({ hasText: 'This token was revoked' })
    .filter({ hasText: `token:${name}` });
  await row.getByRole('button', { name: 'Details' }).click();
  await expect(page.getByRole('list', { name: 'Senders' })).toContainText('127.0.0.1 · 1 request');
});

test('a viewer reads, filters and pages the audit log, and sees no secret', async ({ page, api, send, scope }) => {
  test.slow();
  const post = (path, body) => api.request('POST', path, { body });
  const markup = `<b>bold</b>${'w'.repeat(120)}`;
  await send(azureNode(scope, 'westus2'));
  const [issue] = (await api.request('GET', '/issues', { query: { scope } })).items;
  for (let count = 0; count < 51; count++) await post(`/issues/${issue.id}/comments`, { text: `Note ${count}.` });
  const entry = await post('/allowlist', { match: { check: 'boot.*', scope }, reason: 'Known' });
  await api.request('PATCH', `/allowlist/${entry.id}`, { body: { reason: markup, version: entry.version } });
  const viewer = await post('/tokens', { name: scope, role: 'viewer' });
  await page.context().clearCookies();
  await page.setExtraHTTPHeaders({ authorization: `Bearer ${viewer.token}` });
  const changes = page.getByRole('list', { name: 'Changes' }).getByRole('listitem');

  await page.goto('/audit');
  await expect(changes.first()).toContainText(`BOOTWATCH_ADMIN_TOKEN created token ${scope}`);
  await expect(changes.first()).not.toContainText(/hint|hash|bw_/);
  await expect(changes.first().getByRole('link')).toHaveCount(0);
  await expect(changes.nth(1)).toContainText(`changed allowlist entry ${entry.id}reasonKnown → ${markup}`);
  await expectAccessible(page);

  await changes
    .nth(3)
    .getByRole('button', { name: `Show the history of issue ${issue.id}` })
    .click();
  await expect(page).toHaveURL(new RegExp(`target=${issue.id}`));
  await page.reload();
  await expect(page.getByText('1–50 of 51')).toBeVisible();
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(changes).toHaveText([/commented on issue \d+textNote 0\./]);
  await expect(changes.getByRole('link')).toHaveAttribute('href', `/issues/${issue.id}`);

  await page.getByLabel('Actor').fill('nobody@example.com');
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await page.getByLabel('Action').selectOption('Allowlist');
  await expect(changes.first()).toContainText(markup);
  await page.setViewportSize(PHONE);
  await expectNoSidewaysScroll(page);
});

import { DAY_MS } from '@/lib/base/time';
import { expect, expectAccessible, test } from '../support/browser';
import { azureNode } from '../support/browser-reports';

test('labels and values are suggested, and a broad entry is called so', async ({ page, send, scope }) => {
  const node = azureNode(scope, 'westus2');
  await send({ ...node, labels: { ...node.labels, [`team-${scope}`]: 'storage' } });
  const dialog = page.getByRole('dialog');
  const preview = dialog.getByRole('region', { name: 'Preview' });
  const option = (name) => dialog.getByRole('option', { name, exact: true });
  await page.goto('/allowlist');
  await page.getByRole('button', { name: 'New entry' }).click();
  await page.keyboard.type('never.seen');
  await expect(preview).toContainText(/very broad.*future findings.*covers no open finding now/);

  await dialog.getByLabel('Value of check', { exact: true }).fill('private');
  await expect(option('metadata.private-ip')).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(option('metadata.private-ip')).toBeHidden();
  await expect(dialog.getByLabel('Value of check', { exact: true })).toHaveValue('private');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(dialog.getByLabel('Value of check', { exact: true })).toHaveValue('metadata.private-ip');

  await dialog.getByRole('button', { name: 'Add a field' }).click();
  await page.keyboard.type(scope);
  await option(`team-${scope}`).click();
  await dialog.getByLabel(`Value of team-${scope}`, { exact: true }).click();
  await option('storage').click();
  await expect(preview).toContainText('Covers 1 open finding');
  await expect(preview).not.toContainText('very broad');
});

test("another's edit or deletion shows while the editor is open, and nothing typed is lost", async ({
  page,
  api,
  scope,
}) => {
  const { id } = await api.request('POST', '/allowlist', { body: { match: { check: '*', scope }, reason: 'First' } });
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('row').filter({ hasText: scope }).first();
  await page.goto('/allowlist');
  await row.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Reason').fill('Mine');
  await api.request('PATCH', `/allowlist/${id}`, { body: { owner: 'storage-team' } });
  await expect(dialog).toContainText(/BOOTWATCH_ADMIN_TOKEN changed this entry.*Ownerstorage-team/);
  await dialog.getByRole('button', { name: 'Combine with mine' }).click();
  await dialog.getByRole('button', { name: 'Save entry' }).click();
  await expect(row).toContainText(/Mine.*storage-team/);

  await row.getByRole('button', { name: 'Details' }).click();
  await expect(page.getByRole('list', { name: 'History' }).getByRole('listitem')).toHaveText([
    /admin.* changed it.*ReasonFirst → Mine$/i,
    /changed it.*Owner.* → storage-team$/,
    /created it.*ReasonFirst/,
  ]);
  await expectAccessible(page);

  await row.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Reason').fill('Still needed');
  await api.request('DELETE', `/allowlist/${id}`);
  await expect(dialog).toContainText('Someone else deleted this entry');
  await dialog.getByRole('button', { name: 'Save entry' }).click();
  await expect(row).toContainText(/Still needed.*storage-team/);
});

test('an entry that expires soon is listed, and extended with one click', async ({ page, api, scope }) => {
  for (const days of [3, 60]) {
    const expiresAt = new Date(Date.now() + days * DAY_MS).toISOString();
    await api.request('POST', '/allowlist', {
      body: { match: { check: '*', scope }, reason: `For ${days}`, expiresAt },
    });
  }
  const rows = page.getByRole('row').filter({ hasText: scope });
  await page.goto('/allowlist');
  await page.getByRole('button', { name: 'Show expiring entries' }).click();
  await expect(rows).toHaveText([/For 3.*in 3 days.*Expiring/]);
  await rows.getByRole('button', { name: 'Extend by 30 days' }).click();
  await expect(rows).toHaveCount(0);
  await page.getByRole('radio', { name: 'All', exact: true }).click();
  await expect(rows).toHaveText([/in 60 days/, /in 33 days.*Active/]);
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(rows).toHaveText([/in 60 days/, /in 3 days/]);
});

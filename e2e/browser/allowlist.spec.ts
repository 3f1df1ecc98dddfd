import { expect, expectAccessible, test } from '../support/browser';
import { azureNode, orphanPins } from '../support/browser-reports';

test('an entry is previewed, created, edited, deleted and brought back', async ({ page, send, scope }) => {
  await send(...['westus2', 'eastus', 'uksouth'].map((region) => azureNode(scope, region)));
  const dialog = page.getByRole('dialog');
  const preview = dialog.getByRole('region', { name: 'Preview' });
  const save = () => dialog.getByRole('button', { name: 'Save entry' }).click();
  async function addField(field, value) {
    await dialog.getByRole('button', { name: 'Add a field' }).click();
    await page.keyboard.type(field);
    await expect(preview).toContainText(`Give “${field}” a value`);
    await dialog.getByLabel(`Value of ${field}`, { exact: true }).fill(value);
  }

  await page.goto('/allowlist');
  await page.getByRole('button', { name: 'New entry' }).click();
  await page.keyboard.type('metadata.*');
  await addField('scope', scope);
  await expect(preview).toContainText('Covers 3 open findings in 3 issues');
  await addField('region', 'westus2');
  await expect(preview).toContainText('Covers 1 open finding in');
  await dialog.getByRole('button', { name: 'Or another value of region' }).click();
  await page.keyboard.type('eastus');
  await expect(preview).toContainText('Covers 2 open findings');
  await dialog.getByLabel('Reason').fill('  ');
  await save();
  await expect(dialog.getByLabel('Reason')).toHaveAttribute('aria-invalid', 'true');
  await expectAccessible(page);
  await dialog.getByLabel('Reason').fill('Known to Azure');
  await save();
  const row = page.getByRole('row').filter({ hasText: scope });
  await expect(row).toContainText(/Known to Azure.*westus2 or eastus.*2 open findings.*in 30 days.*Active/);

  await row.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByRole('button', { name: 'Remove value 1 of region' }).click();
  await dialog.getByRole('button', { name: 'Never' }).click();
  await save();
  await expect(row).toContainText(/region eastus.*1 open finding.*Never/);

  await row.getByRole('button', { name: 'Delete' }).click();
  await expect(row).toBeHidden();
  await page.getByRole('button', { name: 'Undo' }).click();
  await row.getByRole('link', { name: '1 open finding' }).click();
  await expect(page.getByRole('row', { name: /Allowlisted/ })).toHaveText([/eastus/]);
});

test('an edit that crosses another is explained, and loses neither', async ({ page, api, scope }) => {
  const { id } = await api.request('POST', '/allowlist', { body: { match: { check: '*', scope }, reason: 'First' } });
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('row').filter({ hasText: scope });
  await page.goto('/allowlist');
  await row.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Reason').fill('Mine');
  await api.request('PATCH', `/allowlist/${id}`, { body: { reason: 'From a script' } });
  await dialog.getByRole('button', { name: 'Save entry' }).click();
  await expect(dialog).toContainText(/changed this entry.*From a script/);
  await expect(dialog.getByRole('alert')).toContainText('Not saved');
  await expect(dialog.getByLabel('Reason')).toHaveValue('Mine');
  await dialog.getByRole('button', { name: 'Replace theirs with mine' }).click();
  await expect(row).toContainText('Mine');
});

test('an entry for one drift finding goes stale when that is fixed', async ({ page, send, scope }) => {
  await send(orphanPins(scope, ['memcached', 'redis']));
  await page.goto(`/drift?subject=${scope}/release`);
  await page.getByRole('row', { name: /redis/ }).getByRole('button', { name: 'Details' }).click();
  await page.getByRole('button', { name: 'Allowlist this finding' }).click();
  await page.keyboard.type('Wired next week');
  await page.getByRole('button', { name: 'Save entry' }).click();
  await expect(page.getByRole('row', { name: /Allowlisted/ })).toHaveText([/redis/]);

  await send(orphanPins(scope, ['memcached']));
  await page.goto('/allowlist');
  await page.getByRole('button', { name: 'Show stale entries' }).click();
  await expect(page.getByRole('row').filter({ hasText: scope })).toContainText('Stale');
});

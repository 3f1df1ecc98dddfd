import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { createPerson } from '../support/accounts';
import { expect, expectAccessible, test } from '../support/browser';
import { orphanPins } from '../support/browser-reports';

const fileOf = (scope, reasons) =>
  `allowlist:\n${Object.entries(reasons)
    .map(([key, reason]) => `  - match: { check: drift.pins, subject: ${scope}, key: ${key} }\n    reason: ${reason}\n`)
    .join('')}`;

test('a file is compared, applied, marked as the source, and exported', async ({ page, scope }) => {
  const dialog = page.getByRole('dialog');
  const changes = dialog.getByRole('region', { name: 'Changes' });
  const rows = page.getByRole('row').filter({ hasText: scope });
  const source = dialog.getByRole('combobox', { name: 'Source' });
  async function compare(buffer, { isNew = false } = {}) {
    await page.getByRole('button', { name: 'Import' }).click();
    await dialog
      .getByLabel('File', { exact: true })
      .setInputFiles({ name: 'allowlist.yaml', mimeType: 'text/yaml', buffer });
    await expect(source, "another file may have this one's name").toHaveValue('');
    await source.fill(isNew ? `${scope}.yaml` : scope);
    if (!isNew) await dialog.getByRole('option', { name: `${scope}.yaml` }).click();
    await dialog.getByRole('button', { name: 'Show changes' }).click();
  }
  const apply = () => dialog.getByRole('button', { name: 'Apply' }).click();

  await page.goto('/allowlist');
  const asWindowsSavesIt = `\ufeff${fileOf(scope, { a: 'Für später', b: 'Old' }).replaceAll('\n', '\r\n')}`;
  await compare(Buffer.from(asWindowsSavesIt, 'utf16le'), { isNew: true });
  await expect(changes).toContainText('2 added, 0 changed, 0 removed');
  await apply();
  await expect(rows).toHaveText([/Old/, new RegExp(`Für später.*From ${scope}.yaml`)]);

  await compare(Buffer.from(fileOf(scope, { a: 'Reworded', c: 'Added' })));
  await expect(changes).toContainText(/Remove.*Old.*Change.*Line 2.*Für später → Reworded.*Add.*Line 4/);
  await expectAccessible(page);
  await apply();
  await expect(rows).toHaveText([/Added/, /Reworded/]);

  await rows.first().getByRole('button', { name: 'Edit' }).click();
  await expect(dialog).toContainText('The next apply of that file will undo an edit');
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  await rows.first().getByRole('link', { name: /^From/ }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export this file' }).click();
  await compare(readFileSync(await (await download).path()));
  await expect(changes).toContainText('This file changes nothing: 0 added, 0 changed, 0 removed, 2 unchanged');
  await expect(dialog.getByRole('button', { name: 'Apply' })).toBeHidden();
});

test('pasted text gets its error with the line or its warnings, and outlasts Esc', async ({ page, scope }) => {
  const dialog = page.getByRole('dialog');
  const apply = dialog.getByRole('button', { name: 'Apply' });
  async function compare(text) {
    await dialog.getByLabel('YAML').fill(text);
    await dialog.getByRole('button', { name: 'Show changes' }).click();
  }
  await page.goto('/allowlist');
  await page.getByRole('button', { name: 'Import' }).click();
  await dialog.getByRole('radio', { name: 'Paste' }).click();
  await dialog.getByLabel('Source').fill(scope);
  await compare(`${fileOf(scope, { a: 'Fine' })}  - match: { check: drift.pins }\n`);
  await expect(dialog.getByRole('alert')).toContainText(/line 4.*reason/i);
  await expect(apply).toBeHidden();

  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Import' }).click();
  await expect(dialog.getByLabel('YAML')).toHaveValue(/drift\.pins/);
  await expect(dialog.getByLabel('Source')).toHaveValue(scope);

  await compare(`- pattern: ${scope}.basic\n  tracker: https://tracker.example/1\n  colour: red\n`);
  await expect(dialog.getByRole('region', { name: 'Changes' })).toContainText(/1 added.*colour/);
  await dialog.getByLabel('Subject').fill(scope);
  await expect(apply, 'what is applied must be what was compared').toBeHidden();
  await dialog.getByRole('button', { name: 'Show changes' }).click();
  await apply.click();
  await expect(page.getByRole('row').filter({ hasText: scope })).toContainText(`subject ${scope}`);
  await page.getByRole('button', { name: 'Import' }).click();
  await expect(dialog.getByLabel('Source'), 'what was applied is no longer a draft').toHaveValue('');
});

test("an edited export is applied as previewed, and a colleague's edit meanwhile stops it", async ({
  page,
  api,
  send,
  server,
  scope,
}) => {
  await send(orphanPins(scope, ['a1', 'a2', 'b', 'c']));
  const ids = [];
  for (const key of ['a*', 'b', 'c']) {
    const body = { match: { check: 'drift.*', scope, key }, reason: `Known ${key}` };
    ids.push((await api.request('POST', '/allowlist', { body })).id);
  }
  await page.goto('/allowlist');
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export YAML' }).click();
  const file = parse(readFileSync(await (await download).path(), 'utf8'));
  file.allowlist.at(-3).match.key = 'a1';
  file.allowlist.splice(-2, 1);

  const dialog = page.getByRole('dialog');
  const changes = dialog.getByRole('region', { name: 'Changes' }).locator('> ul > li');
  await page.getByRole('button', { name: 'Import' }).click();
  await dialog.getByRole('radio', { name: 'Paste' }).click();
  await dialog.getByLabel('YAML').fill(stringify(file));
  await dialog.getByRole('button', { name: 'Show changes' }).click();
  await expect(changes).toHaveText([
    /Remove.*uncover 1 open finding.*\(b\)/,
    /Change.*cover 1.*\(a1\).*uncover 1.*\(a2\)/,
  ]);

  const { cookie, email } = await createPerson(server, 'operator');
  const edit = { method: 'PATCH', headers: { cookie, origin: server.url }, body: '{"reason":"Theirs"}' };
  expect((await fetch(`${server.url}/api/v1/allowlist/${ids[2]}`, edit)).status).toBe(200);
  await dialog.getByRole('button', { name: 'Apply' }).click();
  await expect(dialog).toContainText(new RegExp(`Nothing was applied.*${email} edited entry ${ids[2]}`));
  await expect(changes).toHaveText([/Not in your preview.*Theirs → Known c/, /^Remove/, /^Change/]);
  await dialog.getByRole('button', { name: 'Apply' }).click();
  await expect(page.getByRole('row').filter({ hasText: scope })).toHaveText([/Known c/, /Known a.*key a1/]);
});

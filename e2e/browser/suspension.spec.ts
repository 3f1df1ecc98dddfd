import { rmSync } from 'node:fs';
import { packagePath } from '@/lib/package';
import { ADMIN, createPerson } from '../support/accounts';
import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { bearer, callAs } from '../support/busy-installation';
import { scratchFolder, spawnBootwatch } from '../support/process';
import { startServer } from '../support/server';

const PHONE = { width: 375, height: 740 };
const statusOf = async ({ url }, { token }) => (await fetch(`${url}/api/v1/me`, { headers: bearer(token) })).status;

test('disabling someone first shows their tokens, which can be taken over', async ({ page, server, scope }) => {
  const leaver = await createPerson(server, 'admin');
  const make = (name, role) => callAs(server.url, { cookie: leaver.cookie }, 'POST', '/tokens', { name, role });
  const [fleet, script] = [await make(`${scope}-fleet`, 'ingest'), await make(`${scope}-script`, 'admin')];
  const dialog = page.getByRole('dialog');

  await page.goto('/settings/people');
  await page.getByRole('row').filter({ hasText: leaver.email }).getByRole('button', { name: 'Disable' }).click();
  await expect(dialog).toContainText('This suspends 2 tokens.');
  await expectAccessible(page);
  //SHOT disable
  await dialog.getByRole('listitem').filter({ hasText: fleet.name }).getByRole('button', { name: 'Take over' }).click();
  await expect(dialog).toContainText('This suspends 1 token.');
  await dialog.getByRole('button', { name: 'Disable' }).click();
  await expect(dialog).toBeHidden();
  expect([await statusOf(server, fleet), await statusOf(server, script)]).toEqual([200, 401]);

  await page.goto('/');
  await expect(page.getByText('1 token is suspended.')).toBeVisible();
  //SHOT overview
  await page.goto('/settings');
  const row = page.getByRole('row').filter({ hasText: script.name });
  await expect(row).toContainText(`Its maker, ${leaver.email}, is disabled.`);
  await expectAccessible(page);
  //SHOT tokens
  await page.setViewportSize(PHONE);
  await expectNoSidewaysScroll(page);
  await row.getByRole('button', { name: 'Take over' }).click();
  await dialog.getByRole('button', { name: 'Take over' }).click();
  await expect(row).not.toContainText('Suspended');
  expect(await statusOf(server, script)).toBe(200);
});

test('a rotation with no overlap first shows the tokens and links that it stops', async ({ page, server, scope }) => {
  const { cookie } = await createPerson(server, 'admin');
  const leaked = await callAs(server.url, { cookie }, 'POST', '/tokens', { name: `${scope}-leaked`, role: 'admin' });
  const post = (path, body) => callAs(server.url, bearer(leaked.token), 'POST', path, body);
  const child = await post('/tokens', { name: `${scope}-child`, role: 'ingest' });
  await post('/invitations', { email: `${scope}@example.com`, role: 'admin' });
  const dialog = page.getByRole('dialog');

  await page.goto('/settings');
  await page
    .getByRole('row')
    .filter({ hasText: leaked.token.slice(-4) })
    .getByRole('button', { name: 'Rotate' })
    .click();
  await expect(dialog).not.toContainText('This suspends');
  await dialog.getByLabel('The current secret stops').selectOption('Now');
  await expect(dialog).toContainText('This suspends 1 token.');
  await expect(dialog).toContainText(`Invitation for ${scope}@example.com`);
  await expectAccessible(page);
  //SHOT rotate
  await dialog.getByRole('button', { name: 'Rotate token' }).click();
  await dialog.getByRole('button', { name: 'Done' }).click();
  expect(await statusOf(server, child)).toBe(401);
  await callAs(server.url, { cookie }, 'DELETE', `/tokens/${child.id}`);
});

test('a restored server asks an admin to confirm', async ({ page }) => {
  test.slow();
  const dataDir = scratchFolder();
  const backup = packagePath('e2e/api/fixtures/releases/0001_initial/backup.gz');
  expect(await spawnBootwatch(['restore', backup], { env: { BOOTWATCH_DATA_DIR: dataDir } }).exited).toBe(0);
  const server = await startServer({ dataDir });
  try {
    await page.context().clearCookies();
    await page.goto(`${server.url}/settings`);
    await page.getByLabel('E-mail address').fill(ADMIN.email);
    await page.getByLabel('Password').fill(ADMIN.password);
    await page.keyboard.press('Enter');
    const banner = page.getByText('Restored from the backup of');
    const row = page.getByRole('row').filter({ hasText: 'viewer of nobody' });
    await expect(banner).toBeVisible();
    await expect(row).toContainText('Suspended');
    await expectAccessible(page);
    //SHOT banner

    await page.getByRole('button', { name: 'Review and confirm' }).click();
    const tokens = page.getByRole('list', { name: 'Tokens that will work' });
    await expect(tokens).toContainText('ingest of stays');
    await expect(tokens).not.toContainText('ingest of disabled');
    await expectAccessible(page);
    //SHOT confirm
    await page.getByRole('button', { name: 'Confirm and resume' }).click();
    await expect(banner).toBeHidden();
    await expect(row).not.toContainText('Suspended');
  } finally {
    await page.goto('about:blank');
    await server.stop();
    rmSync(dataDir, { recursive: true });
  }
});

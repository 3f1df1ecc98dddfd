import { expect, test } from '@playwright/test';
import { ADMIN, setupLink } from '../support/accounts';
import { expectAccessible, runInShell } from '../support/browser';
import { startServer } from '../support/server';

let server;
test.beforeAll(async () => {
  server = await startServer();
});
test.afterAll(() => server.stop());

test('a newcomer goes from the set-up link to an allowlisted wrong address', async ({ page }) => {
  test.slow();
  const goTo = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
  const dialog = page.getByRole('dialog');
  let token, command;

  await test.step('the sign-in page points to the link, which makes the account', async () => {
    await page.goto(server.url);
    await expect(page.getByText('it printed a one-time link')).toBeVisible();
    await page.goto(`${server.url}/setup`);
    await expect(page.getByText('This address has no token')).toBeVisible();
    await page.goto(setupLink(server));
    await page.getByLabel('Name').fill(ADMIN.name);
    await page.getByLabel('E-mail address').fill(ADMIN.email);
    await page.getByLabel('Password').fill(ADMIN.password);
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Create account' }).click();
    await expect(page.getByText('Nothing has reported yet')).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('make a token', async () => {
    await page.getByRole('link', { name: 'Make an ingest token' }).click();
    await page.getByRole('button', { name: 'New token' }).click();
    await dialog.getByLabel('Name').fill('first');
    await dialog.getByRole('button', { name: 'Create token' }).click();
    token = await dialog.locator('pre').first().textContent();
    command = await dialog.locator('pre').last().textContent();
    await dialog.getByRole('button', { name: 'Done' }).click();
  });

  await test.step('the wrong address and its region appear without a reload', async () => {
    await goTo('Regions');
    await expect(page.getByText('No node has reported its metadata yet')).toBeVisible();
    await goTo('Overview');
    await expect(page.getByText('Nothing has reported yet')).toBeVisible();
    expect(await runInShell(command)).toMatchObject({ accepted: 1 });
    await expect(page.getByRole('row', { name: /westus2/ }).getByText('0%', { exact: true })).toBeVisible();
    const attention = page.getByRole('region', { name: 'Needs attention' });
    await expect(attention).toContainText('westus2');
    await attention.getByRole('link', { name: /private IP/ }).click();
    await expect(page.locator('mark')).toHaveText('Wrong: 10.10.10.10');
    await expect(page.getByRole('row', { name: /The node itself/ })).toContainText('10.100.6.16');
  });

  await test.step('acknowledge it, then allowlist it', async () => {
    await page.getByRole('button', { name: 'With a note' }).click();
    await dialog.getByLabel('Note').fill('Asking Azure');
    await dialog.getByRole('button', { name: 'Acknowledge' }).click();
    await expect(page.getByText(`${ADMIN.email} acknowledged this`)).toContainText('Asking Azure');

    await page.getByRole('button', { name: 'Allowlist', exact: true }).click();
    await expect(dialog.getByLabel('Value of subject', { exact: true })).toHaveValue('example-vm');
    await expect(dialog.getByLabel('Expires')).not.toBeEmpty();
    await expect(dialog).toContainText('Covers 1 open finding in 1 issue');
    await dialog.getByLabel('Reason').fill('Only an example');
    await dialog.getByRole('button', { name: 'Save entry' }).click();
    await expect(page.getByText('has accepted this')).toContainText('Only an example');

    await goTo('Overview');
    await expect(page.getByText('Nothing needs a decision')).toBeVisible();
    await expect(page.getByRole('row', { name: /westus2/ }), 'it is still measured').toContainText('1 wrong');
  });

  for (const [section, never, filled] of [
    ['Clusters', 'No cluster has reported yet', 'example-cluster'],
    ['Drift', 'No scan has reported yet', 'memcached'],
  ]) {
    await test.step(`the command on the empty ${section} page fills it`, async () => {
      await goTo(section);
      await expect(page.getByText(never)).toBeVisible();
      const answer = await runInShell(await page.locator('pre').textContent(), { BOOTWATCH_TOKEN: token });
      expect(answer).toMatchObject({ accepted: 1 });
      await expect(page.getByText(never)).toBeHidden();
      await expect(page.getByText(filled, { exact: true })).toBeVisible();
    });
  }

  await test.step('the link works only once', async () => {
    await page.goto(setupLink(server));
    await expect(page.getByText('already set up')).toBeVisible();
  });
});

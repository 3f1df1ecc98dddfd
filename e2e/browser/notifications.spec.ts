import { Webhook } from 'standardwebhooks';
import { aScanReport } from '@/lib/contract/report/reports.testkit';
import { createAdmin } from '../support/accounts';
import { test as base, expect, expectAccessible, expectNoSidewaysScroll } from '../support/browser';
import { startReceiver } from '../support/receiver';
import { startServer } from '../support/server';

// A server of its own: a failing destination would put a notice on every other test's overview.
const test = base.extend({
  server: [
    async ({}, use) => {
      const server = await startServer({ env: { BOOTWATCH_NOTIFY_WAIT_SECONDS: '0' } });
      await use({ ...server, cookie: await createAdmin(server) });
      await server.stop();
    },
    { scope: 'worker', timeout: 240_000 },
  ],
});

const SLOW = { timeout: 60_000 };

test('an admin adds a destination, tests it, sees it fail, retries, edits and deletes it', async ({ page, send }) => {
  test.slow();
  const receiver = await startReceiver();
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('listitem', { name: 'on-call' });
  const deliveries = page.getByRole('table', { name: 'Recent deliveries' });
  try {
    await page.goto('/settings/notifications');
    await expect(page.getByText('Nobody is notified yet')).toBeVisible();
    await page.getByRole('button', { name: 'New destination' }).click();
    await dialog.getByLabel('Name').fill('on-call');
    await dialog.getByLabel('Type').selectOption('webhook');
    await dialog.getByLabel('URL').fill('not a URL');
    await dialog.getByRole('button', { name: 'Add a scope or label' }).click();
    await dialog.getByRole('combobox', { name: 'Label', exact: true }).fill('scope');
    await dialog.getByRole('combobox', { name: 'Value of scope' }).fill('prod*');
    await dialog.getByLabel('Name').press('Enter');
    await expect(dialog.getByRole('alert')).toHaveText(/^URL must be an http or https address/);
    await expectAccessible(page);
    const secret = await dialog.locator('pre').textContent();
    await dialog.getByLabel('URL').fill(`${receiver.url}/hook`);
    await dialog.getByRole('button', { name: 'Add destination' }).click();

    await row.getByRole('button', { name: 'Send a test' }).click();
    await expect(page.getByText('The test reached on-call.')).toBeVisible(SLOW);
    const [{ raw, headers }] = receiver.requests;
    expect(new Webhook(secret).verify(raw, headers)).toMatchObject({ type: 'test' });

    await expect(row).toContainText('Working');
    receiver.answerWith(404);
    await row.getByRole('button', { name: 'Send a test' }).click();
    await expect(page.getByText('The test failed.')).toBeVisible(SLOW);
    await page.reload();
    await expect(row).toContainText(/Failing.*The last attempt to reach it failed. The receiver answered 404/);
    receiver.answerWith(410);
    await row.getByRole('button', { name: 'Send a test' }).click();
    await expect(row).toContainText('Stopped by its receiver');
    await row.getByRole('button', { name: 'Resume' }).click();
    await expect(row.getByRole('button', { name: 'Pause' })).toBeVisible();
    receiver.requests.splice(1);

    // Held for an hour, so that only the button can make it try again.
    receiver.answerWith(503, { 'retry-after': '3600' });
    await send(aScanReport({ keys: ['etcd'], observedAt: new Date().toISOString(), labels: { scope: 'prod' } }));
    await page.goto('/');
    await expect(page.getByText('1 notification could not be delivered.')).toBeVisible(SLOW);
    await page.getByRole('link', { name: 'See why' }).click();
    await expect(row.getByRole('alert')).toContainText('503 Service Unavailable');
    await expect(deliveries.getByRole('row', { name: /Opened/ })).toContainText('Retrying');
    await expectAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await expectNoSidewaysScroll(page);

    receiver.answerWith(200);
    await row.getByRole('button', { name: 'Retry now' }).click();
    await expect(deliveries.getByRole('row', { name: /Opened/ })).toContainText('Sent', SLOW);

    await row.getByRole('button', { name: 'Edit' }).click();
    await dialog.getByLabel('Severity').selectOption('critical');
    await dialog.getByRole('button', { name: 'Save' }).click();
    await expect(row).toContainText('Critical only · scope prod*');
    await row.getByRole('button', { name: 'Pause' }).click();
    await expect(row).toContainText('Paused');
    // The edit left the URL and the secret alone.
    await row.getByRole('button', { name: 'Send a test' }).click();
    await expect.poll(receiver.types, SLOW).toEqual(['test', 'issue.opened', 'issue.opened', 'test']);
    const last = receiver.requests.at(-1);
    expect(new Webhook(secret).verify(last.raw, last.headers)).toMatchObject({ type: 'test' });

    await row.getByRole('button', { name: 'Delete' }).click();
    await dialog.getByRole('button', { name: 'Delete destination' }).click();
    await expect(page.getByText('Nobody is notified yet')).toBeVisible();
  } finally {
    receiver.close();
  }
});

import type { Page } from '@playwright/test';
import { createPerson } from '../support/accounts';
import { expect, test } from '../support/browser';
import { faultIn, issuesByRegion, press } from '../support/browser-triage';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

/** The server gets the next requests to this address, and the page gets no answers. */
const loseAnswers = (page: Page, url: string, times: number) =>
  page.route(url, (route) => route.fetch().then(() => route.abort()), { times });

test('a lost answer or a double click makes a change once', async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'one'));
  const { id } = (await issuesByRegion(api, scope)).one;
  const events = async (type) =>
    (await api.request('GET', `/issues/${id}/events`)).items.filter((event) => event.type === type);
  await page.goto(`/issues/${id}`);
  await loseAnswers(page, '**/comments', 3);
  await page.getByLabel('Comment').fill('Once');
  await button(page, 'Add comment').click();
  await expect(page.getByText('This may have been saved')).not.toContainText('not added');
  await page.reload();
  await button(page, 'Add comment').click();
  await expect(page.getByLabel('Comment')).toBeEmpty();
  expect(await events('commented')).toHaveLength(1);
  await page.getByLabel('Comment').fill('Once');
  await button(page, 'Add comment').click();
  await expect.poll(() => events('commented'), 'saying the same again is a new change').toHaveLength(2);

  // The second click lands on Un-acknowledge.
  await button(page, 'Acknowledge').dblclick({ delay: 100 });
  await expect(page.getByText('Acknowledged 1 issue.')).toBeVisible();
  await button(page, 'Allowlist').click();
  await page.getByLabel('Reason').fill(scope);
  await loseAnswers(page, '**/api/v1/allowlist', 1);
  await button(page, 'Save entry').evaluate(({ form }) => [form.requestSubmit(), form.requestSubmit()]);
  await expect(page.getByText('Saved. The entry covers')).toBeVisible();
  expect((await api.request('GET', '/allowlist')).items.filter(({ reason }) => reason === scope)).toHaveLength(1);
  expect(await events('unacknowledged')).toEqual([]);
});

test('a rotation cannot be cancelled half way, and its secret outlasts a lost answer, Back and a reload', async ({
  page,
  api,
  scope,
}) => {
  const { id } = await api.request('POST', '/tokens', { body: { name: scope, role: 'viewer' } });
  const dialog = page.getByRole('dialog');
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  async function expectAskedBeforeReload() {
    const asked = page.waitForEvent('dialog');
    await page.evaluate(() => void setTimeout(() => location.reload()));
    expect((await asked).type()).toBe('beforeunload');
    await (await asked).dismiss();
  }
  await page.goto('/audit');
  await page.getByRole('link', { name: 'Settings' }).click();
  await page.route('**/rotate', (route) => held.then(() => route.continue()));
  await loseAnswers(page, '**/rotate', 1);
  await page.getByRole('row').filter({ hasText: scope }).getByRole('button', { name: 'Rotate' }).click();
  await button(page, 'Rotate token').click();
  await expect(button(page, 'Cancel')).toBeDisabled();
  await press(page, 'Escape');
  await expectAskedBeforeReload();
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'Audit log' })).toBeVisible();
  letThrough();
  await expect(dialog).toContainText('Copy your token now');
  await expectAskedBeforeReload();
  await press(page, 'Escape');
  const headers = { authorization: `Bearer ${await dialog.locator('pre').first().textContent()}` };
  expect((await page.request.get('/api/v1/me', { headers })).status()).toBe(200);
  expect((await api.request('GET', '/audit', { query: { target: id, action: 'token.rotate' } })).total).toBe(1);
  await button(page, 'Done').click();
  page.on('dialog', (asked) => asked.dismiss());
  await page.reload();
});

test('a refusal is told even if Back has closed its form', async ({ page, api, scope }) => {
  await api.request('POST', '/tokens', { body: { name: scope, role: 'viewer' } });
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await page.goto('/audit');
  await page.getByRole('link', { name: 'Settings' }).click();
  await button(page, 'New token').click();
  await page.route('**/api/v1/tokens', (route) => held.then(() => route.continue()));
  await page.getByLabel('Name').fill(scope);
  await button(page, 'Create token').click();
  await expect(button(page, 'Cancel')).toBeDisabled();
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'Audit log' })).toBeVisible();
  letThrough();
  await expect(page.getByText(/Your change was not saved\. Name /)).toBeVisible();
});

test('what was typed outlasts Esc and an ended session, until Cancel', async ({ page, api, send, server, scope }) => {
  await send(...faultIn(scope, 'one'));
  const person = await createPerson(server, 'operator');
  const dialog = page.getByRole('dialog');
  async function signIn() {
    await page.getByLabel('E-mail address').fill(person.email);
    await page.getByLabel('Password').fill(person.password);
    await button(page, 'Sign in').click();
  }
  await page.context().clearCookies();
  await page.goto(`/issues/${(await issuesByRegion(api, scope)).one.id}`);
  await signIn();
  await page.getByLabel('Comment').fill('Half a comment');
  await button(page, 'With a note').click();
  await dialog.getByLabel('Note').fill('Half a note');
  await press(page, 'Escape');
  await button(page, 'Allowlist').click();
  await dialog.getByLabel('Reason').fill('Half a reason');
  await press(page, 'Escape');
  await button(page, 'Allowlist').click();
  await expect(dialog.getByLabel('Reason')).toHaveValue('Half a reason');

  for (const disabled of [true, false]) await api.request('PATCH', `/users/${person.id}`, { body: { disabled } });
  await signIn();
  await expect(dialog.getByLabel('Reason')).toHaveValue('Half a reason');
  await button(page, 'Cancel').click();
  await expect(page.getByLabel('Comment')).toHaveValue('Half a comment');
  await button(page, 'With a note').click();
  await expect(dialog.getByLabel('Note')).toHaveValue('Half a note');
  await press(page, 'Escape');
  await button(page, 'Allowlist').click();
  await expect(dialog.getByLabel('Reason')).toBeEmpty();
});

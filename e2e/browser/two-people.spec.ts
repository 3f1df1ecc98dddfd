// The page is the admin's. A colleague, who is signed in too, gets in first.
import type { Page } from '@playwright/test';
import { DAY_MS } from '@/lib/base/time';
import { createPerson } from '../support/accounts';
import { test as base, expect, expectAccessible, expectNoSidewaysScroll } from '../support/browser';
import { faultIn, issuesByRegion, openStream, press } from '../support/browser-triage';

const test = base.extend({
  colleague: [
    async ({ server }, use) => {
      const { email, cookie } = await createPerson(server, 'admin');
      async function request(method, path, body) {
        const headers = { cookie, origin: server.url };
        const response = await fetch(`${server.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
        expect(response.ok, await response.clone().text()).toBe(true);
        return response.status === 204 ? undefined : response.json();
      }
      await use({ email, request });
    },
    { scope: 'worker' },
  ],
});

/** Runs `theirs` as the page's next change is on its way, so that no poll can have shown it. */
async function justBefore(page: Page, theirs: () => Promise<unknown>) {
  let isDone = false;
  await page.route('**/api/v1/**', async (route) => {
    if (!isDone && route.request().headers()['idempotency-key']) {
      isDone = true;
      await theirs();
    }
    await route.fallback();
  });
}

const click = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const sidesOf = (page: Page) => page.getByRole('table', { name: 'Both changes' }).getByRole('cell');

test('two edits of an entry are combined, and a deletion and its undo respect a newer edit', async ({
  page,
  api,
  colleague,
  scope,
}) => {
  const match = { check: '*', scope, region: 'one' };
  const { id } = await api.request('POST', '/allowlist', { body: { match, reason: 'Known' } });
  const edit = (body) => colleague.request('PATCH', `/allowlist/${id}`, body);
  const entries = async () => (await api.request('GET', '/allowlist')).items.filter((e) => e.match.scope === scope);
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('row').filter({ hasText: scope });
  await page.goto('/allowlist');
  await row.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByRole('button', { name: 'Or another value of region' }).click();
  await page.keyboard.type('mine');
  await dialog.getByLabel('Reason').fill('Mine too');
  await dialog.getByLabel('Owner').fill('me');
  await edit({ match: { ...match, region: ['one', 'theirs'] }, reason: 'Theirs too', owner: 'them' });
  await click(page, 'Save entry');
  await expect(dialog).toContainText(`${colleague.email} changed this entry`);
  await expect(sidesOf(page)).toHaveText(['one or theirs', 'one or mine', 'Theirs too', 'Mine too', 'them', 'me']);
  await expect(dialog.getByRole('button', { name: 'Combine with mine' })).toBeDisabled();
  await expectAccessible(page);
  await dialog.getByRole('radio', { name: 'them' }).check();
  await click(page, 'Combine with mine');
  await click(page, 'Save entry');
  await expect(dialog).toBeHidden();
  expect(await entries()).toMatchObject([
    { match: { region: ['one', 'theirs', 'mine'] }, reason: 'Theirs too\nMine too', owner: 'them' },
  ]);

  await expect(row).toContainText('Mine too');
  await justBefore(page, () => edit({ reason: 'Newer' }));
  await row.getByRole('button', { name: 'Delete' }).click();
  await expect(sidesOf(page)).toHaveText(['Newer', 'Deleted']);
  expect(await entries()).toHaveLength(1);
  await click(page, 'Delete it anyway');
  await click(page, 'Undo');
  await expect(page.getByText('Undone: the deletion of the allowlist entry “Newer”.')).toBeVisible();
  expect(await entries()).toMatchObject([{ id, reason: 'Newer' }]);
});

test('an ack and an assignment show a colleague’s newer one, but never conflict with one’s own', async ({
  page,
  api,
  send,
  colleague,
  scope,
}) => {
  await send(...faultIn(scope, 'one', 'two', 'three'));
  const { one, three } = await issuesByRegion(api, scope);
  const until = new Date(Date.now() + DAY_MS).toISOString();
  const { rows } = await openStream(page, scope, 3);
  await justBefore(page, () => colleague.request('PUT', `/issues/${one.id}/ack`, { note: 'Ticket 7', until }));
  await press(page, 'j', 'x', 'j', 'x', 'a');
  await expect(sidesOf(page)).toHaveText([new RegExp(`${colleague.email} until .*\\sTicket 7`), /by admin/]);
  await page.setViewportSize({ width: 375, height: 740 });
  await expectAccessible(page);
  await expectNoSidewaysScroll(page);
  await click(page, 'Change only the rest');
  await expect(page.getByText('Acknowledged 1 issue.')).toBeVisible();
  await expect(rows.filter({ hasText: 'two' })).toBeHidden();
  expect(await issuesByRegion(api, scope)).toMatchObject({
    one: { ack: { note: 'Ticket 7', until } },
    two: { ack: {} },
  });

  await page.goto(`/issues/${three.id}`);
  const details = page.getByRole('region', { name: 'Details' });
  await expect(details).toContainText(/Checkmetadata.private-ip\/unassigned.*AssigneeNobody/);
  await justBefore(page, () => colleague.request('PUT', `/issues/${three.id}/assignee`, { assignee: 'me' }));
  await press(page, 'i');
  await expect(sidesOf(page)).toHaveText([`Assigned to ${colleague.email}`, /Assigned to admin/]);
  await click(page, 'Keep theirs');
  await expect(details).toContainText(colleague.email);

  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await justBefore(page, () => held);
  await press(page, 'a');
  await expect(page.getByRole('button', { name: 'Un-acknowledge' })).toBeVisible();
  await press(page, 'u');
  letThrough();
  await expect(page.getByText('Un-acknowledged 1 issue.')).toBeVisible();
});

test('edits of a destination are combined, and a role and a token are not changed unseen', async ({
  page,
  api,
  server,
  colleague,
  scope,
}) => {
  const dialog = page.getByRole('dialog');
  const body = { name: scope, type: 'slack', url: 'http://127.0.0.1:9/hook', paused: true };
  const path = `/notifications/destinations/${(await api.request('POST', '/notifications/destinations', { body })).id}`;
  await page.goto('/settings/notifications');
  await page.getByRole('listitem', { name: scope }).getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Severity').selectOption('critical');
  await justBefore(page, () => colleague.request('PATCH', path, { match: { scope: 'prod' } }));
  await click(page, 'Save');
  await expect(sidesOf(page)).toHaveText(['prod', 'Any', 'Any severity', 'Critical only']);
  await click(page, 'Combine with mine');
  await click(page, 'Save');
  await expect(page.getByRole('listitem', { name: scope })).toContainText(/Critical only.*scope prod/);
  await api.request('DELETE', path);

  const person = await createPerson(server, 'viewer');
  await page.goto('/settings/people');
  await page.getByRole('row').filter({ hasText: person.email }).getByRole('button', { name: 'Change role' }).click();
  await colleague.request('PATCH', `/users/${person.id}`, { role: 'operator' });
  await dialog.getByRole('button', { name: 'Change role' }).click();
  await expect(sidesOf(page)).toHaveText(['operator', 'viewer']);
  await click(page, 'Replace theirs with mine');
  await expect(dialog).toHaveCount(0);

  const token = await api.request('POST', '/tokens', { body: { name: scope, role: 'viewer' } });
  await page.goto('/settings');
  await page.getByRole('row').filter({ hasText: scope }).getByRole('button', { name: 'Rotate' }).click();
  const { hint } = await colleague.request('POST', `/tokens/${token.id}/rotate`, { overlapSeconds: 0 });
  await click(page, 'Rotate token');
  await expect(sidesOf(page).first()).toHaveText(`Ends in ${hint}`);
  await click(page, 'Keep theirs');
  await expect(dialog).toContainText('You kept their change.');
});

test('a form outlives the entry or destination that a colleague deletes, and saves a new one', async ({
  page,
  api,
  colleague,
  scope,
}) => {
  const dialog = page.getByRole('dialog');
  const entry = await api.request('POST', '/allowlist', { body: { match: { check: '*', scope }, reason: 'Known' } });
  await page.goto('/allowlist');
  await page.getByRole('row').filter({ hasText: scope }).getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Reason').fill('Typed');
  await justBefore(page, () => colleague.request('DELETE', `/allowlist/${entry.id}`));
  await click(page, 'Save entry');
  await expect(dialog).toContainText('Someone else deleted this entry');
  await click(page, 'Save entry');
  await expect(page.getByRole('row').filter({ hasText: scope })).toContainText('Typed');

  const list = '/notifications/destinations';
  const url = 'http://127.0.0.1:9/hook';
  const body = { name: scope, type: 'slack', url, match: { scope } };
  const { id } = await api.request('POST', list, { body });
  await page.goto('/settings/notifications');
  await page.getByRole('listitem', { name: scope }).getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Severity').selectOption('critical');
  await dialog.getByLabel('URL').fill(url);
  await justBefore(page, () => colleague.request('DELETE', `${list}/${id}`));
  await click(page, 'Save');
  await expect(dialog).toContainText('Someone else deleted this destination');
  await expect(dialog).toContainText('Not saved, since it was deleted.');
  await expectAccessible(page);
  await click(page, 'Add destination');
  await expect(page.getByRole('listitem', { name: scope })).toContainText('Critical only');
  const made = (await api.request('GET', list)).items.find(({ name }) => name === scope);
  await api.request('DELETE', `${list}/${made.id}`);
});

test('a reset link does not replace a colleague’s unseen', async ({ page, server, colleague }) => {
  const dialog = page.getByRole('dialog');
  const person = await createPerson(server, 'viewer');
  const reset = page.getByRole('row').filter({ hasText: person.email }).getByRole('button', { name: 'Reset password' });
  await page.goto('/settings/people');
  await reset.click();
  await justBefore(page, () => colleague.request('POST', `/users/${person.id}/reset-link`));
  await click(page, 'Create link');
  await expect(sidesOf(page)).toHaveText([new RegExp(`Made by ${colleague.email}`), /A new one/]);
  await click(page, 'Make mine anyway');
  await expect(dialog).toContainText('Copy the link now');
  await click(page, 'Done');
  await expect(reset).toBeFocused();
  await page.reload();
  await reset.click();
  await expect(dialog).toContainText(/admin.* has made a link that works until/);
});

test('Undo reverses the last action or nothing, and never a colleague’s later change', async ({
  page,
  api,
  send,
  colleague,
  scope,
}) => {
  await send(...faultIn(scope, 'one'));
  const expiresAt = new Date(Date.now() + DAY_MS).toISOString();
  const other = { match: { check: 'boot.*', scope }, reason: 'Other', expiresAt };
  await api.request('POST', '/allowlist', { body: other });
  const entries = async () => (await api.request('GET', '/allowlist')).items.filter((e) => e.match.scope === scope);
  async function allowlist(reason) {
    await page.goto(`/issues/${(await issuesByRegion(api, scope)).one.id}`);
    await click(page, 'Allowlist');
    await page.getByLabel('Reason').fill(reason);
    await click(page, 'Save entry');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  async function expectUndo(says) {
    await press(page, 'z');
    await expect(page.getByText(says).first()).toBeVisible();
  }

  await allowlist('First');
  await page.getByRole('link', { name: 'See the allowlist' }).click();
  const row = page.getByRole('row').filter({ hasText: scope }).filter({ hasText: 'Other' });
  await row.getByRole('button', { name: 'Extend by 30 days' }).click();
  await expectUndo('Undone: the extension of the allowlist entry “Other”.');
  await expectUndo('There is nothing to undo.');
  expect(await entries()).toMatchObject([{ reason: 'First' }, other]);

  await api.request('DELETE', `/allowlist/${(await entries())[0].id}`);
  await allowlist('Second');
  const [{ id }] = await entries();
  await colleague.request('PATCH', `/allowlist/${id}`, { reason: 'Rewritten' });
  await expectUndo(`Not undone: the creation of the allowlist entry “Second”. ${colleague.email} has changed`);
  await api.request('DELETE', `/allowlist/${id}`);

  await click(page, 'Acknowledge');
  await page.getByLabel('Comment').fill('Looking');
  await click(page, 'Add comment');
  await expect(page.getByLabel('Comment')).toBeEmpty();
  await page.getByRole('heading').first().click();
  await expectUndo('There is nothing to undo.');
  expect((await issuesByRegion(api, scope)).one.status).toBe('acknowledged');
});

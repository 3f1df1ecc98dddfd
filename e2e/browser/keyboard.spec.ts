import { ADMIN } from '../support/accounts';
import { expect, expectAccessible, test } from '../support/browser';
import { stuckBoot } from '../support/browser-reports';
import { faultIn, issuesByRegion, openStream, press, statusesOf } from '../support/browser-triage';

test('a whole triage by keyboard alone', async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'one', 'two', 'three', 'four', 'five'));
  const { rows, cursor } = await openStream(page, scope, 5);
  const dialog = page.getByRole('dialog');

  await press(page, 'j', 'j', 'k');
  await expect(cursor).toContainText('one');
  await press(page, 'i');
  await expect(cursor).toContainText(ADMIN.email);
  await press(page, 'a');
  await expect(rows).toHaveText([/two/, /three/, /four/, /five/]);
  await expect(rows.first().getByRole('link')).toBeFocused();

  await press(page, 'x', 'j', 'x', 'Shift+A');
  await expect(dialog).toContainText('Acknowledge 2 issues');
  await page.keyboard.type('just a ticket, like x');
  await press(page, 'Control+Enter');
  await expect(rows).toHaveText([/four/, /five/]);
  await expect(rows.first().getByRole('link')).toBeFocused();

  await press(page, 'l');
  await expect(dialog.getByLabel('Value of region', { exact: true })).toHaveValue('four');
  await page.keyboard.type('Being rebuilt');
  await press(page, 'Tab', 'Enter');
  await expect(rows).toHaveText([/five/]);
  await expect(rows.first().getByRole('link')).toBeFocused();

  await press(page, 'Enter');
  await expect(page.getByText('Affected: 1 node')).toBeVisible();
  await press(page, 'c');
  await page.keyboard.type('a lone node');
  await press(page, 'Control+Enter');
  await expect(page.getByRole('region', { name: 'Timeline' }).getByRole('listitem').first()).toContainText(
    'a lone node',
  );
  await press(page, 'Escape', 'b');
  await expect(cursor).toContainText('five');
  await press(page, 'a');
  await expect(page.getByText('No issues match')).toBeVisible();
  await press(page, 'z');
  await expect(page.getByText(/^Undone: the ack of .* in five/)).toBeVisible();
  await expect(rows).toHaveText([/five/]);

  expect(await issuesByRegion(api, scope)).toMatchObject({
    one: { status: 'acknowledged', assignee: ADMIN.email },
    two: { ack: { note: 'just a ticket, like x' } },
    three: { ack: { note: 'just a ticket, like x' } },
    four: { status: 'allowlisted' },
    five: { status: 'open', ack: null },
  });
});

test('letters are inert in a field, and with Ctrl or Alt', async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'alike', 'other'));
  const { rows, cursor } = await openStream(page, scope, 2);
  await press(page, 'j', 'j', 'Alt+a', 'Control+i', '/');
  await expect(page.getByRole('searchbox')).toBeFocused();
  await page.keyboard.type('alike');
  await expect(rows).toHaveText([/alike/]);
  await press(page, 'Enter', 'j');
  await expect(cursor).toContainText('alike');
  const untouched = { ack: null, assignee: null };
  expect(await issuesByRegion(api, scope)).toMatchObject({ alike: untouched, other: untouched });
});

test('the palette runs an action, finds an issue and a node, opens a page and sets the theme', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one', 'two'));
  await openStream(page, scope, 2);
  async function choose(text: string, name: RegExp) {
    await press(page, 'Control+k');
    await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused();
    await page.keyboard.type(text);
    await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toHaveText(name);
    await press(page, 'Enter');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await press(page, 'j');
  await choose('ack', /^AcknowledgeA$/);
  await expect.poll(() => statusesOf(api, scope)).toEqual(['one acknowledged', 'two open']);
  await choose(`${scope} two`, /private IP.*two/);
  await expect(page).toHaveURL(`/issues/${(await issuesByRegion(api, scope)).two.id}`);
  const [node] = faultIn(scope, 'three');
  await send({ ...node, name: 'etcd-7', host: { interfaces: [{ addresses: ['10.77.0.7/24'] }] } });
  await choose('10.77.0.7:2379', /^etcd-7.*Wrong$/);
  await expect(page).toHaveURL(new RegExp(`/nodes/view.*${node.subject}`));
  await page.goto('/issues?q=10.77.0.7');
  await expect(page.getByRole('navigation', { name: 'Matching nodes' }).getByRole('link')).toHaveText(/^etcd-7/);
  await expect(page.getByRole('link', { name: /private IP/ })).toHaveCount(1);
  await choose('drift', /Go to Drift/);
  await expect(page).toHaveURL('/drift');
  await choose('dark', /dark theme/);
  await expect(page.locator('html')).toHaveClass('dark');
});

test('the palette, the dialogs, a selection and a toast have no serious accessibility fault', async ({
  page,
  send,
  scope,
}) => {
  test.slow();
  await send(...faultIn(scope, 'one', 'two'), stuckBoot(scope));
  await openStream(page, scope, 3);
  await press(page, 'j', 'i', 'Shift+X');
  await page.getByRole('button', { name: 'Undo' }).last().hover();
  await expect(page.getByText('Assigned 1 issue to you.')).toBeVisible();
  await page.waitForFunction(() => document.getAnimations().length === 0);
  await expectAccessible(page);
  await page.mouse.move(0, 0);
  await expect(page.getByText('Assigned 1 issue to you.')).toBeHidden({ timeout: 30_000 });
  const opened = {
    'Control+k': /Go to Overview.*Issues/,
    '?': /Next issue/,
    'Shift+A': /Acknowledge 3 issues/,
    'Shift+I': /Nobody/,
    l: /need 2 entries/,
  };
  for (const [key, text] of Object.entries(opened)) {
    await press(page, key);
    await expect(page.getByRole('dialog')).toContainText(text);
    await expectAccessible(page);
    await press(page, 'Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await expect(page.getByText('3 selected')).toBeVisible();
});

test('a viewer can move and open, and is offered nothing else', async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'one', 'two'));
  const { token } = await api.request('POST', '/tokens', { body: { name: scope, role: 'viewer' } });
  await page.context().clearCookies();
  await page.setExtraHTTPHeaders({ authorization: `Bearer ${token}` });
  const refused = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  const CHANGES = /acknowledge|allowlist \d|^allowlist|assign|comment|note|undo|same fault/i;
  const changes = page.getByRole('main').getByRole('button', { name: CHANGES });

  await page.goto('/');
  await expect(page.getByText(/Wrong on \d+ of/).first()).toBeVisible();
  await expect(changes).toHaveCount(0);
  const { cursor } = await openStream(page, scope, 2);
  await press(page, 'j', 'x', 'a', 'i', 'l', 'e');
  await expect(cursor).toContainText('one');
  await expect(changes.or(page.getByRole('checkbox'))).toHaveCount(0);
  await press(page, 'Control+k');
  await expect(page.getByRole('option', { name: 'Go to Issues' })).toBeVisible();
  await expect(page.getByRole('dialog').getByRole('option', { name: /^(acknowledge|assign|undo)/i })).toHaveCount(0);
  await press(page, 'Escape');
  await expect(cursor.getByRole('link')).toBeFocused();
  await press(page, 'Enter');
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('Opened');
  await expect(changes.or(page.locator('textarea, input:not([type=date])'))).toHaveCount(0);
  expect(refused).toEqual([]);
});

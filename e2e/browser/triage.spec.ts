import { DAY_MS } from '@/lib/base/time';
import { ADMIN } from '../support/accounts';
import { expect, expectNoSidewaysScroll, test } from '../support/browser';
import { azureNode, stuckBoot } from '../support/browser-reports';
import { faultIn, issuesByRegion, nodesIn, openStream, press, statusesOf } from '../support/browser-triage';

const FIVE = ['r1', 'r2', 'r3', 'r4', 'r5'];
const all = (status: string) => FIVE.map((region) => `${region} ${status}`);

test('a row has severity, trend, size and age, and labels, assignee and sort live in the URL', async ({
  page,
  send,
  scope,
}) => {
  const old = azureNode(scope, 'old', { daysAgo: 3 });
  await send({ ...old, labels: { ...old.labels, [scope]: 'databases' } }, ...nodesIn(scope, 'big', 3));
  const { rows } = await openStream(page, scope, 2);
  await expect(rows).toHaveText([/big.*\+3.*3 nodes.*just now/, /old.*1 node.*3 days ago/]);
  await expect(rows.first().getByRole('img', { name: 'Critical' })).toBeVisible();
  await expect(rows.last().getByRole('img', { name: '1 open a day ago, 1 now' })).toBeVisible();
  await page.getByLabel('Sort').selectOption('oldest');
  await expect(rows).toHaveText([/old/, /big/]);

  await page.getByLabel('Filter by label').pressSequentially(scope.slice(0, 6));
  await page.getByRole('option', { name: `${scope}=`, exact: true }).click();
  await page.getByRole('option', { name: `${scope}=databases` }).click();
  await expect(page).toHaveURL(`/issues?scope=${scope}&sort=oldest&label.${scope}=databases`);
  await page.reload();
  await expect(rows).toHaveText([/old/]);
  await page.goBack();
  await expect(rows).toHaveText([/old/, /big/]);

  await rows.getByRole('button', { name: 'big', exact: true }).click();
  await expect(page.getByLabel('Region', { exact: true })).toHaveValue('big');
  await expect(rows).toHaveText([/big/]);
  await press(page, 'j', 'i');
  await expect(page.getByText('Assigned 1 issue to you.')).toBeVisible();
  await page.goBack();
  await page.getByLabel('Assignee').selectOption('none');
  await expect(rows).toHaveText([/old/]);
  await page.getByLabel('Assignee').selectOption('me');
  await expect(rows).toHaveText([/big/]);
});

test('an ack shows before the server answers, and is rolled back with its reason', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one', 'two', 'three'));
  const { rows, toolbar } = await openStream(page, scope, 3);
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await page.route('**/issues/ack', (route) => held.then(() => route.continue()));

  for (const row of [0, 1]) await rows.nth(row).getByRole('checkbox').check();
  await toolbar.getByRole('button', { name: 'Acknowledge', exact: true }).click();
  await expect(rows).toHaveText([/three/]);
  await page.waitForResponse(/\/issues\?/);
  await expect(rows).toHaveText([/three/]);

  await api.request('POST', '/subjects/retire', { body: { match: { scope, region: 'two' } } });
  letThrough();
  await expect(page.getByText(/The ack was not saved. Issue \d+ is resolved/)).toBeVisible();
  await expect(rows.first()).toContainText('one');
  expect(await statusesOf(api, scope)).toEqual(['one open', 'three open', 'two resolved']);
});

test("Undo restores someone else's ack with its note and end", async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'one'));
  const { id } = (await issuesByRegion(api, scope)).one;
  const until = new Date(Date.now() + DAY_MS).toISOString();
  const { ack } = await api.request('PUT', `/issues/${id}/ack`, { body: { note: 'Ticket 7', until } });
  await page.goto(`/issues/${id}`);
  await page.getByRole('button', { name: 'Un-acknowledge' }).click();
  await expect(page.getByText('acknowledged this')).toBeHidden();
  await expect(page.getByRole('button', { name: 'Acknowledge', exact: true })).toBeFocused();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(page.getByText('restored the earlier ack')).toBeVisible();
  expect((await issuesByRegion(api, scope)).one.ack).toEqual(ack);
});

test('a fault in five regions is one action in the stream, on the overview and on an issue', async ({
  page,
  api,
  send,
  scope,
}) => {
  // Large enough to be among the overview's worst.
  await send(...faultIn(scope, ...FIVE), ...nodesIn(scope, 'r1', 70));
  async function expectAckedAndUndo() {
    await expect(page.getByText('Acknowledged 5 issues.')).toBeVisible();
    expect(await statusesOf(api, scope)).toEqual(all('acknowledged'));
    await press(page, 'z');
    await expect.poll(() => statusesOf(api, scope)).toEqual(all('open'));
  }
  const { rows } = await openStream(page, scope, 5);
  await rows.first().getByRole('button', { name: 'The same fault in 5 regions' }).click();
  await page.getByRole('menuitem', { name: 'Acknowledge in every region' }).click();
  await expectAckedAndUndo();

  await page.goto('/');
  const fault = page.getByRole('listitem').filter({ hasText: scope });
  await fault.getByRole('button', { name: 'Acknowledge all 5 regions' }).click();
  await page.getByLabel('Note').fill('One ticket');
  await page.getByRole('button', { name: '1 day' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Acknowledge' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(fault).toBeHidden();
  for (const { ack } of Object.values(await issuesByRegion(api, scope)))
    expect(ack).toMatchObject({ note: 'One ticket', until: expect.any(String) });
  await expectAckedAndUndo();

  await fault.getByRole('link', { name: /private IP/ }).click();
  await page
    .getByRole('region', { name: 'The same fault elsewhere' })
    .getByRole('button', { name: 'Allowlist all 5 regions' })
    .click();
  await page.getByLabel('Reason').fill('Known to Azure');
  await page.getByRole('button', { name: 'Save entry' }).click();
  await expect.poll(() => statusesOf(api, scope)).toEqual(all('allowlisted'));
  const [{ match, expiresAt }] = (await api.request('GET', '/allowlist')).items;
  expect(match).toEqual({ check: 'metadata.private-ip', cause: 'unassigned', scope, platform: 'azure', region: FIVE });
  expect(Date.parse(expiresAt)).toBeGreaterThan(Date.now());
});

test('allowlisting is undone by its toast or by z, and a refusal gives its reason', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one'));
  const { id } = (await issuesByRegion(api, scope)).one;
  const entries = async () => (await api.request('GET', '/allowlist')).items.filter(({ reason }) => reason === scope);
  async function allowlist() {
    await page.goto(`/issues/${id}`);
    await page.getByRole('button', { name: 'Allowlist', exact: true }).click();
    await page.getByLabel('Reason').fill(scope);
    await page.getByRole('button', { name: 'Save entry' }).click();
    await expect(page.getByText('Saved. The entry covers 1 open finding.')).toBeVisible();
    await expect(page.getByRole('dialog')).toBeHidden();
    expect(await statusesOf(api, scope)).toEqual(['one allowlisted']);
  }
  for (const undo of [() => page.getByRole('button', { name: 'Undo' }).click(), () => press(page, 'z')]) {
    await allowlist();
    await undo();
    await expect(page.getByText('Undone: the creation of the allowlist entry')).toBeVisible();
    await expect(page.getByRole('button', { name: 'Allowlist', exact: true })).toBeVisible();
    expect(await entries()).toEqual([]);
  }
  await allowlist();
  await api.request('DELETE', `/allowlist/${(await entries())[0].id}`);
  await press(page, 'z');
  await expect(page.getByText(/Not undone: .*There is no allowlist entry/)).toBeVisible();
});

test('a selection that one entry cannot cover is split, and a match that reaches further says so', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one', 'two', 'r*', 'rest'), stuckBoot(scope));
  const { rows, toolbar } = await openStream(page, scope, 5);
  const dialog = page.getByRole('dialog');
  for (const name of [/, one$/, /, two$/, /, eu01$/]) await rows.getByRole('checkbox', { name }).check();
  await toolbar.getByRole('button', { name: 'Allowlist' }).click();
  await expect(dialog).toContainText('These issues need 2 entries');
  await dialog.getByRole('button', { name: 'Allowlist 2 issues' }).click();
  await dialog.getByLabel('Reason').fill('Known');
  await dialog.getByRole('button', { name: 'Save entry' }).click();
  await expect(toolbar).toContainText('1 selected');
  expect(await statusesOf(api, scope)).toEqual([
    'eu01 open',
    'one allowlisted',
    'r* open',
    'rest open',
    'two allowlisted',
  ]);

  await press(page, 'Escape');
  await rows.getByRole('checkbox', { name: /, r\*$/ }).check();
  await toolbar.getByRole('button', { name: 'Allowlist' }).click();
  await expect(dialog).toContainText('Also covers 1 other issue');
});

test('the timeline tells the story in plain words, with an assignee and a comment as text', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one'));
  const { id } = (await issuesByRegion(api, scope)).one;
  await api.request('PUT', `/issues/${id}/ack`);
  await send(...nodesIn(scope, 'one', 11));
  await api.request('POST', '/subjects/retire', { body: { match: { scope } } });
  await send(azureNode(scope, 'one', { name: 'new' }));

  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto(`/issues/${id}`);
  await page.getByRole('button', { name: 'Assign…' }).click();
  await page.getByRole('option', { name: ADMIN.email }).click();
  await expect(page.getByRole('region', { name: 'Details' })).toContainText(ADMIN.email);
  const text = `<b>bold</b>\u202eשלום${'w'.repeat(200)}`;
  await page.getByLabel('Comment').fill(text);
  await page.getByRole('button', { name: 'Add comment' }).click();
  await expect(page.getByRole('region', { name: 'Timeline' }).getByRole('listitem')).toContainText([
    text,
    `assigned it to ${ADMIN.email}`,
    'Came back as critical, with 1 node',
    'Closed with no fix seen: its findings were retired',
    'lapsed, because the issue grew',
    'Grew to 11 nodes',
    'acknowledged it',
    'Opened as critical, with 1 node',
  ]);
  await expect(page.getByLabel('Comment')).toBeEmpty();
  await expectNoSidewaysScroll(page);
});

test('a bracket in a remedy stays on the line of its code, at any width', async ({ page, api, send, scope }) => {
  await send(...faultIn(scope, 'one'));
  await page.goto(`/issues/${(await issuesByRegion(api, scope)).one.id}`);
  const remedy = page.getByRole('region', { name: 'What to do' });
  await expect(remedy).toContainText('(ip -4');
  const splitAt = await remedy.evaluate((panel) => {
    const walker = document.createTreeWalker(panel, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    const topOf = (node, offset) => {
      const range = new Range();
      range.setStart(node, offset);
      range.setEnd(node, offset + 1);
      return range.getBoundingClientRect().top;
    };
    const isSplit = (node, index) =>
      node.data.endsWith('(') && topOf(texts[index + 1], 0) - topOf(node, node.length - 1) > 10;
    return Array.from({ length: 200 }, (_, step) => 340 + 3 * step).filter((width) => {
      panel.style.width = `${width}px`;
      return texts.some(isSplit);
    });
  });
  expect(splitAt).toEqual([]);
});

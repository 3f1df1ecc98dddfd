import { ADMIN, createAdmin, createPerson } from '../support/accounts';
import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { startProvider } from '../support/oidc';
import { startServer } from '../support/server';

const accountMenu = (page) => page.getByRole('button', { name: 'Account and theme' });

async function takeLink(page) {
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'Create link' }).click();
  const link = await dialog.locator('pre').textContent();
  await dialog.getByRole('button', { name: 'Done' }).click();
  return link;
}

test('someone is invited, joins, changes and loses their password, and is disabled', async ({
  page,
  browser,
  scope,
}) => {
  test.slow();
  const email = `${scope}@example.com`;
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('table', { name: 'People' }).getByRole('row').filter({ hasText: email });
  const guest = await (await browser.newContext()).newPage();

  await page.goto('/settings/people');
  await expect(page.getByRole('row').filter({ hasText: 'You' }).getByRole('button')).toHaveCount(0);
  await page.getByRole('button', { name: 'Invite' }).click();
  await dialog.getByLabel('E-mail address').fill(email);
  await dialog.getByLabel('Role').selectOption('operator');
  const invitation = await takeLink(page);
  await expect(page.getByRole('table', { name: 'Invitations' })).toContainText(email);
  await expectAccessible(page);

  await guest.goto(invitation);
  await expect(guest.getByLabel('E-mail address')).toHaveValue(email);
  await expectAccessible(guest);
  await guest.getByLabel('Name').fill('<b>New</b>');
  await guest.getByLabel('Password').fill('the first password');
  await guest.keyboard.press('Enter');

  await accountMenu(guest).click();
  await guest.getByRole('menuitem', { name: 'Change password' }).click();
  await guest.getByLabel('Current password').fill('not the password');
  await guest.getByLabel('New password').fill('the second password');
  await guest.keyboard.press('Enter');
  await expect(guest.getByText('Current password is wrong.')).toBeVisible();
  await guest.getByLabel('Current password').fill('the first password');
  await guest.keyboard.press('Enter');
  await expect(guest.getByText('Your password is changed.')).toBeVisible();
  await expect(accountMenu(guest)).toBeFocused();
  await guest.goto(invitation);
  await expect(guest.getByText('This invitation has been used')).toBeVisible();

  await page.reload();
  await expect(row).toContainText('<b>New</b>');
  await row.getByRole('button', { name: 'Change role' }).click();
  await dialog.getByLabel('Role').selectOption('viewer');
  await dialog.getByRole('button', { name: 'Change role' }).click();
  await expect(row).toContainText('viewer');

  await row.getByRole('button', { name: 'Reset password' }).click();
  await guest.goto(await takeLink(page));
  await guest.getByLabel('Password').fill('the third password');
  await guest.keyboard.press('Enter');
  await expect(accountMenu(guest)).toContainText(email);

  await row.getByRole('button', { name: 'Disable' }).click();
  await dialog.getByRole('button', { name: 'Disable' }).click();
  await expect(row).toContainText('Disabled');
  await expect(guest.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  await guest.getByLabel('E-mail address').fill(email);
  await guest.getByLabel('Password').fill('the third password');
  await guest.keyboard.press('Enter');
  await expect(guest.getByText('This account is disabled.')).toBeVisible();
  await guest.context().close();
});

function wordsOnTwoLines(root) {
  const words = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    for (const { 0: word, index } of text.data.matchAll(/\w+/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (range.getClientRects().length > 1 && !text.parentElement.closest('.sr-only')) words.push(word);
    }
  }
  return words;
}

test('on a phone, the lists fit with no word broken, and an invitation can be withdrawn', async ({
  page,
  api,
  server,
  scope,
}) => {
  await createPerson(server, 'operator');
  const email = `${scope}${'w'.repeat(50)}@example.com`;
  await api.request('POST', '/invitations', { body: { email, role: 'admin' } });
  const long = `site.reliability.engineering.${scope}@infrastructure.example.com`;
  await api.request('POST', '/invitations', { body: { email: long, role: 'operator' } });
  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto('/settings/people');
  await expect(page.getByText(long)).toBeVisible();
  await expectNoSidewaysScroll(page);
  // Only a word that is wider than the screen may break.
  expect(await page.getByRole('main').evaluate(wordsOnTwoLines)).toEqual([email.split('@')[0]]);
  const row = page.getByRole('row').filter({ hasText: email });
  await row.getByRole('button', { name: 'Withdraw' }).click();
  await expect(row).toBeHidden();
});

test('single sign-on refuses someone in no group, and takes a member to the page asked for', async ({ page }) => {
  test.slow();
  const provider = await startProvider({ claimsInIdToken: true });
  // Another site than the provider's, as in real life, so that the browser applies its SameSite rules.
  const server = await startServer({ env: { ...provider.env, BOOTWATCH_HOST: 'localhost' } });
  async function signInAs(login) {
    await page.context().clearCookies();
    await page.goto(`${server.url}/issues?severity=critical`);
    await page.getByRole('button', { name: 'Use single sign-on' }).click();
    await page.getByLabel('Login').fill(login);
    await page.getByRole('button', { name: 'Continue' }).click();
  }
  try {
    await createAdmin(server);
    provider.open(server.url);
    provider.people.outsider = { email: 'outsider@example.com', email_verified: true, groups: ['sales'] };
    provider.people.member = { email: 'member@example.com', email_verified: true, groups: ['sre'] };

    await signInAs('outsider');
    await expect(page.getByText('you are in no group that may use Bootwatch')).toBeVisible();
    await expectAccessible(page);

    const pointer = {
      _claim_names: { groups: 'src1' },
      _claim_sources: { src1: { endpoint: `${server.url}/groups` } },
    };
    provider.people.busy = { email: 'busy@example.com', ...pointer };
    await signInAs('busy');
    await expect(page.getByText('You are in more groups than your provider will list')).toBeVisible();

    await signInAs('member');
    await expect(page).toHaveURL(`${server.url}/issues?severity=critical`);
    await accountMenu(page).click();
    await expect(page.getByRole('menu')).toContainText('member@example.com · operator');
    await expect(page.getByRole('menuitem', { name: 'Change password' })).toBeHidden();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();

    provider.fault = 'down';
    await page.getByRole('button', { name: 'Use single sign-on' }).click();
    await expect(page.getByText('Bootwatch cannot reach your provider')).toBeVisible();
    await page.getByLabel('E-mail address').fill(ADMIN.email);
    await page.getByLabel('Password').fill(ADMIN.password);
    await page.keyboard.press('Enter');
    await expect(accountMenu(page)).toContainText(ADMIN.email);
  } finally {
    provider.close();
    await server.stop();
  }
});

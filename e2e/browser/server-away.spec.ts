import { ADMIN, createPerson } from '../support/accounts';
import { expect, test } from '../support/browser';
import { nodesIn, openStream } from '../support/browser-triage';

test('with the server away a link waits, and the banner goes as soon as it is back', async ({ page, send, scope }) => {
  await send(...nodesIn(scope, 'one', 1));
  await page.clock.install();
  const { rows } = await openStream(page, scope, 1);
  const banner = page.getByRole('alert').filter({ hasText: 'The server is not answering' });
  const ways = {
    Nodes: (route) => route.abort(),
    Drift: (route) => route.fulfill({ status: 502, body: 'Bad Gateway' }),
  };
  for (const [name, fail] of Object.entries(ways)) {
    await page.route('**', fail);
    // Long enough for what is polled once a minute to fail too.
    await page.clock.fastForward(61_000);
    await expect(banner).toContainText('What you see is from');
    await page
      .getByRole('navigation')
      .getByRole('link', { name: new RegExp(`^${name}`) })
      .click();
    await expect(banner).toContainText('opens when it is back');
    if (name === 'Nodes') await expect(rows).toHaveCount(1);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await expect(page.getByRole('heading', { name, exact: true })).toBeVisible();
    await expect(banner).toBeHidden();
  }
});

test('a script that cannot be fetched, and signing in, say that the server is away', async ({ context, server }) => {
  // Not the fixture's page, on which an uncaught error is a failure.
  const page = await context.newPage();
  await page.goto(`${server.url}/sign-in`);
  await page.getByLabel('E-mail address').fill(ADMIN.email);
  await page.getByLabel('Password').fill(ADMIN.password);
  await context.setOffline(true);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByText('The server did not answer.')).toBeVisible();
  await context.setOffline(false);
  await page.route(/healthz|chunks\/app\/.*\/drift\//, (route) => route.abort());
  await page.getByRole('button', { name: 'Sign in' }).click();

  await page.getByRole('navigation').getByRole('link', { name: 'Drift' }).click();
  await expect(page.getByRole('heading', { name: 'The server is not answering' })).toBeVisible();
  await page.unrouteAll();
  await expect(page.getByRole('heading', { name: 'Drift', exact: true })).toBeVisible();
});

test('someone who loses a role is told so, and not that the server is away', async ({ page, api, server }) => {
  const { id, cookie } = await createPerson(server, 'admin');
  await page.context().clearCookies();
  await page.setExtraHTTPHeaders({ cookie });
  await page.goto('/settings/people');
  await expect(page.getByText(ADMIN.email).first()).toBeVisible();
  await api.request('PATCH', `/users/${id}`, { body: { role: 'viewer' } });
  await expect(page.getByText('Settings are for admins')).toBeVisible();
  await expect(page.getByText('The server is not answering')).toBeHidden();
});

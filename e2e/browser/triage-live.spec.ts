import { expect, test } from '../support/browser';
import { azureNode, orphanPins } from '../support/browser-reports';
import { faultIn, issuesByRegion, nodesIn, openStream, press } from '../support/browser-triage';

/** Rests the pointer on a row, and returns a check that the row has not moved since. */
async function pointAt(row) {
  await row.hover();
  const { y } = await row.boundingBox();
  return async () => expect((await row.boundingBox()).y).toBeCloseTo(y, 0);
}

test('the row under the pointer stays put while its values change and others come and go', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one', 'two', 'three'));
  const { rows } = await openStream(page, scope, 3);
  const expectUnmoved = await pointAt(rows.filter({ hasText: 'three' }));
  await api.request('PUT', `/issues/${(await issuesByRegion(api, scope)).one.id}/ack`);
  await send(...nodesIn(scope, 'fresh', 9), ...nodesIn(scope, 'three', 5));

  const offer = page.getByRole('button', { name: '1 new, 1 gone' });
  await expect(offer).toBeVisible();
  await expect(rows).toHaveText([/one/, /two/, /three.*5 nodes/]);
  await expect(rows.first().getByRole('checkbox')).toBeDisabled();
  await expectUnmoved();
  await offer.click();
  await expect(rows).toHaveText([/fresh/, /three/, /two/]);

  await page.mouse.move(0, 0);
  await send(...nodesIn(scope, 'later', 10));
  await expect(rows).toHaveText([/later/, /fresh/, /three/, /two/]);
});

test("the keyboard's row stays put too, also through its own triage", async ({ page, send, scope }) => {
  await send(...faultIn(scope, 'one', 'two', 'three'));
  const { rows, cursor } = await openStream(page, scope, 3);
  await press(page, 'j');
  await send(...nodesIn(scope, 'fresh', 9));
  await expect(page.getByRole('button', { name: '1 new' })).toBeVisible();
  await press(page, 'a');
  await expect(page.getByText('Acknowledged 1 issue.')).toBeVisible();
  await page.waitForResponse(/\/issues\?/);
  await expect(rows).toHaveText([/two/, /three/]);
  await press(page, 'n');
  await expect(rows).toHaveText([/fresh/, /two/, /three/]);
  await expect(cursor).toContainText('two');
});

test('the overview and other lists hold still as well', async ({ page, send, scope }) => {
  await send(...nodesIn(scope, 'one', 80), orphanPins(scope, ['a', 'b']));
  await page.goto('/');
  let expectUnmoved = await pointAt(
    page
      .getByRole('listitem')
      .filter({ hasText: `${scope} ·` })
      .first(),
  );
  await send(...nodesIn(`worse-${scope.slice(1)}`, 'one', 90));
  await expect(page.getByRole('button', { name: /^1 new/ })).toBeVisible();
  await expectUnmoved();

  await page.goto(`/findings?scope=${scope}&area=drift`);
  expectUnmoved = await pointAt(page.getByRole('row').nth(2));
  await send(orphanPins(scope, ['a', 'b', 'c']));
  await expect(page.getByRole('button', { name: '1 new' })).toBeVisible();
  await expect(page.getByRole('row')).toHaveCount(3);
  await expectUnmoved();
});

test('a notice that appears above a list does not push the row from under the pointer', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(...nodesIn(scope, 'one', 20));
  const { id } = (await issuesByRegion(api, scope)).one;
  await page.goto(`/issues/${id}`);
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  await page.setViewportSize({ width: 1440, height: 1500 });
  const expectUnmoved = await pointAt(page.getByRole('table', { name: 'Affected subjects' }).getByRole('row').nth(1));
  await api.request('PUT', `/issues/${id}/ack`);
  await expect(page.getByText('acknowledged this')).toBeAttached();
  await expect(expectUnmoved).toPass({ timeout: 2000 });
});

test('a half-typed comment outlasts a live update, a server that is away and a look elsewhere', async ({
  page,
  send,
  scope,
}) => {
  await send(...faultIn(scope, 'one'));
  const { rows } = await openStream(page, scope, 1);
  await rows.getByRole('link').click();
  await page.getByLabel('Comment').fill('Half a th');
  await send(azureNode(scope, 'one', { name: 'second' }));
  await expect(page.getByText('Affected: 2 nodes')).toBeVisible();
  await page.context().setOffline(true);
  await page.getByRole('button', { name: 'Add comment' }).click();
  await expect(page.getByText('it is safe to try again')).toBeVisible();
  await expect(page.getByText('The server is not answering')).toContainText(/from \d\d:\d\d:\d\d/);
  await page.context().setOffline(false);
  await page.goBack();
  await rows.getByRole('link').click();
  await expect(page.getByLabel('Comment')).toHaveValue('Half a th');
});

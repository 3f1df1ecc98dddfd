import { expect, expectAccessible, expectNoSidewaysScroll, test } from '../support/browser';
import { azureNode } from '../support/browser-reports';

const nodesOf = (scope, region, { count = 12, wrong, image }) =>
  Array.from({ length: count }, (_, index) => {
    const node = azureNode(scope, region, { name: `${image}-${index}`, wrong });
    return { ...node, labels: { ...node.labels, image, arch: 'amd64' } };
  });

async function openWhy(page, api, scope) {
  const { items } = await api.request('GET', '/issues', { query: { scope } });
  await page.goto(`/issues/${items[0].id}`);
  return page.getByRole('region', { name: 'Why' });
}

test('an issue says what its failures follow, and each number leads to its rows', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(
    ...['westus2', 'eastus'].flatMap((region) => [
      ...nodesOf(scope, region, { wrong: true, image: 'new' }),
      ...nodesOf(scope, region, { wrong: false, image: 'old', count: 11 }),
    ]),
  );
  const why = await openWhy(page, api, scope);
  await expect(why).toContainText('Follows image: 1 of 2 images (new), on both regions.');
  await expect(why.getByRole('table', { name: 'Nodes by image' })).toContainText('Follows this');
  await expectAccessible(page);

  await why.getByRole('row', { name: /^new/ }).getByRole('link', { name: '24 failing' }).click();
  await expect(page.getByRole('table', { name: 'Nodes' }).getByRole('row', { name: /-new-/ })).toHaveCount(24);
  await page.goBack();
  await why
    .getByRole('row', { name: /eastus/ })
    .getByRole('link', { name: '11 passing' })
    .click();
  const nodes = page.getByRole('table', { name: 'Nodes' });
  await expect(nodes.getByRole('row', { name: /eastus-old-/ })).toHaveCount(11);
  await expect(nodes.getByRole('row')).toHaveCount(12);
  await page.getByRole('button', { name: 'passing metadata.private-ip' }).click();
  await expect(nodes.getByRole('row')).toHaveCount(24);
});

test('labels that cannot be told apart are both named, with the node that would settle it', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(
    ...nodesOf(scope, 'westus2', { wrong: true, image: 'new' }),
    ...nodesOf(scope, 'eastus', { wrong: false, image: 'old' }),
  );
  await page.setViewportSize({ width: 375, height: 740 });
  const why = await openWhy(page, api, scope);
  await expect(why).toContainText(
    /Cannot tell region and image apart.*A node with image old in westus2 would settle it/,
  );
  await expect(why.getByText('Could be this')).toHaveCount(2);
  await expectNoSidewaysScroll(page);
});

test('with too few nodes nothing is claimed, and a failure to load can be retried', async ({
  page,
  api,
  send,
  scope,
}) => {
  await send(azureNode(scope, 'westus2'), azureNode(scope, 'eastus', { wrong: false }));
  await page.route('**/attribution?*', (route) => route.abort());
  const why = await openWhy(page, api, scope);
  await expect(why.getByRole('button', { name: 'Try again' })).toBeVisible();
  await page.unrouteAll();
  await expect(why).toContainText('Too few nodes to say why: 1 of 2 nodes fails.');
  await expect(why.getByText(/Follows this|Could be this/)).toHaveCount(0);
});

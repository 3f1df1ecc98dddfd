// The real agent, behind its guard, against a mock of Azure.
import { randomUUID } from 'node:crypto';
import { ADDRESS, startNode, type TestNode } from '../agent/node';
import { test as base, expect, expectAccessible, expectNoSidewaysScroll } from '../support/browser';
import { azureNode } from '../support/browser-reports';

const test = base.extend<{ node: TestNode }>({
  async node({ server }, provide) {
    const node = await startNode('azure', { id: randomUUID() });
    node.sandbox.allow(server.url);
    node.runAfterburn();
    node.runIgnition();
    await provide(node);
    node.close();
  },
});

const SENT = { status: 0, stdout: '', stderr: '' };

test('a region goes wrong, and the repair makes the finding a warning', async ({ page, api, server, node, scope }) => {
  const { token } = await api.request<{ token: string }>('POST', '/tokens', { body: { name: scope, role: 'ingest' } });
  node.reportTo(server.url, token);
  node.sandbox.env.BOOTWATCH_SCOPE = scope;
  expect(await node.agent()).toEqual(SENT);
  await page.goto(`/regions?scope=${scope}`);
  const region = page.getByRole('row', { name: /westus2/ });
  await expect(region.getByText(/^100%/)).toBeVisible();

  node.instance.wireServerAddress = '10.10.10.10';
  node.runAfterburn();
  expect(await node.agent()).toEqual(SENT);
  await expect(region.getByText('0%', { exact: true })).toBeVisible();

  await page.goto(`/nodes?scope=${scope}&region=westus2&verdict=wrong`);
  await page.getByRole('table', { name: 'Nodes' }).getByRole('link').click();
  const finding = page.getByRole('table', { name: 'Findings' }).locator('tbody tr');
  const wrongCells = page.getByRole('row', { name: /^Private address/ }).locator('mark');
  await expect(finding).toHaveText([/metadata\.private-ip.*Critical/]);
  await expect(wrongCells).toHaveCount(2);

  expect((await node.repair()).status).toBe(0);
  expect(await node.agent()).toEqual(SENT);
  await expect(finding).toHaveText([/metadata\.private-ip.*Warning/]);
  await expect(wrongCells).toHaveText(['Wrong: 10.10.10.10']);
  await expect(page.getByRole('row', { name: /^Private address/ }).getByText(ADDRESS, { exact: true })).toHaveCount(2);
  await page.goto(`/regions?scope=${scope}`);
  await expect(region.getByText('0%', { exact: true })).toBeVisible();
});

test('the shown snippet installs the agent, whose report turns the page green', async ({ page, node, send, scope }) => {
  await page.goto('/nodes/add');
  const loopback = page.getByText('no other machine can reach');
  await expect(loopback).toBeVisible();
  await page.getByLabel('Platform').selectOption('azure');
  await page.getByLabel('Scope').fill(scope);
  await page.getByRole('button', { name: 'Make a token' }).click();
  const snippet = page.locator('pre');
  await expect(snippet).toContainText(/[0-9a-f]{64} +bootwatch-agent/);

  const { sandbox } = node;
  sandbox.program('sudo', 'exec "$@"');
  expect(await sandbox.run((await snippet.textContent()) ?? '')).toMatchObject({ status: 0, stderr: '' });
  await send(azureNode(scope, 'eastus'));
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/first-report/);
  await expect(page.getByText('Waiting for the first report')).toBeVisible();

  expect(await sandbox.run(sandbox.read('opt/bootwatch/bin/bootwatch-agent'))).toEqual(SENT);
  await expect(page.getByRole('status').filter({ hasText: 'The first report arrived' })).toContainText(
    node.instance.id,
  );
  await expectAccessible(page);

  await page.getByLabel('Format').selectOption('butane');
  await expect(snippet).toContainText('variant: flatcar');
  await page.getByLabel('Format').selectOption('cloud-init');
  await page.getByLabel('Bootwatch’s address').fill('https://bootwatch.example.com/');
  await expect(snippet).toContainText(/^#!\/bin\/bash[^]*BOOTWATCH_URL="https:\/\/bootwatch\.example\.com"/);
  await expect(loopback).toBeHidden();
  await page.getByLabel('Purpose').selectOption('Daily probes');
  await expect(snippet).toContainText('BOOTWATCH_PROBE_EVERY_SECONDS="86400"');
  await page.setViewportSize({ width: 375, height: 740 });
  await expectNoSidewaysScroll(page);
  await page.getByRole('link', { name: 'Open the node' }).click();
  await expect(page.getByRole('list', { name: 'Labels' })).toContainText(scope);
});

import { expect, test } from 'vitest';
import { NOW, imported, refusal } from '../format.testkit';
import { argocd } from './argocd';
import { endingsBy, fixture, keysOf, resolvedBy, statusesOf } from './scan.testkit';

const CART = 'argocd/shop#Deployment.apps/web/cart';
const minutesAgo = (minutes) => new Date(NOW.getTime() - minutes * 60_000).toISOString();
const cart = (status, rest?) => ({
  group: 'apps',
  version: 'v2',
  kind: 'Deployment',
  namespace: 'web',
  name: 'cart',
  status,
  ...rest,
});
const app = (status = {}, name = 'shop') => ({
  metadata: { name, namespace: 'argocd' },
  status: { sync: { status: 'Synced' }, reconciledAt: minutesAgo(2), resources: [cart('Synced')], ...status },
});
const run = (content, parameters?) => imported(argocd, content, parameters);
const earlier = run(fixture('argocd.yaml'));
const whole = { checks: 'argocd' };

test('a resource that is out of sync is a finding; a hook is nothing', () => {
  expect(earlier.findings).toMatchObject([
    {
      key: CART,
      severity: 'warning',
      expected: 'Synced to 3f2a9c1',
      labels: { application: 'shop', project: 'retail', kind: 'Deployment', namespace: 'web' },
    },
  ]);
  expect(earlier.checks).toMatchObject([
    { status: 'partial', passed: ['argocd/shop', 'argocd/shop#Service/web/cart'] },
  ]);
});

test('an explicit Synced resolves it, in an object, an array or a list, whatever the API version', () => {
  for (const content of [app(), [app()], { items: [app()] }]) expect(resolvedBy(earlier, run(content))).toEqual([CART]);
});

const selfHealing = { startedAt: minutesAgo(1), operation: { sync: { autoHealAttemptsCount: 50 } } };

test.each([
  ['an unknown Application', [app({ sync: { status: 'Unknown' } })]],
  ['a ComparisonError', [app({ conditions: [{ type: 'ComparisonError' }] })]],
  ['an unknown resource', [app({ resources: [cart('Unknown')] })]],
  ['an old reconciledAt', [app({ reconciledAt: minutesAgo(61) })]],
  ['an Application with no status yet', [{ ...app(), status: undefined }, app({}, 'blog')]],
  ['a self-healing fight', [app({ operationState: selfHealing })]],
  ['an empty list', []],
  ['one page of a list', { metadata: { continue: 'x' }, items: [app({}, 'blog')] }],
])('%s resolves nothing, even in a list said to be whole', (_, content) =>
  expect(resolvedBy(earlier, run(content, whole))).toEqual([]),
);

test('what is left out of the list is resolved only if the list is said to be whole', () => {
  for (const content of [[app({}, 'blog')], [app({ resources: [] })]]) {
    expect([endingsBy(earlier, run(content)), endingsBy(earlier, run(content, whole))]).toEqual([
      {},
      { [CART]: 'unreported' },
    ]);
  }
  expect(endingsBy(earlier, run([app()], whole))).toEqual({ [CART]: 'fixed' });
});

test('unknown is never a pass', () => {
  const unknown = app({ sync: { status: 'Unknown' } });
  expect(statusesOf(run([unknown]))).toEqual({ argocd: 'failed' });
  expect(statusesOf(run([app()], { exitCode: '1' }))).toEqual({ argocd: 'failed' });
  const mixed = run([unknown, app({}, 'blog')]);
  expect([keysOf(mixed), resolvedBy(mixed, run([app()]))]).toEqual([['argocd/shop'], ['argocd/shop']]);
  expect(keysOf(run(app({ sync: { status: 'OutOfSync' }, resources: undefined })))).toEqual(['argocd/shop']);
});

test('an extraneous resource of a Synced Application is info', () => {
  const { findings } = run(app({ resources: [cart('OutOfSync', { requiresPruning: true })] }));
  expect(findings).toMatchObject([{ key: CART, severity: 'info', remediation: expect.stringContaining('--prune') }]);
});

test('only an ignoreDifferences that is new, and may cover the resource, keeps Synced from being a fix', () => {
  const ignoring = (status, ...ignoreDifferences) =>
    run({ ...app({ sync: { status }, resources: [cart(status)] }), spec: { ignoreDifferences } });
  const replicas = { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] };
  const reordered = { jsonPointers: ['/spec/replicas'], kind: 'Deployment', group: 'apps' };
  const ending = (before, after) => endingsBy(ignoring('OutOfSync', ...before), ignoring('Synced', ...after))[CART];
  expect(ending([], [replicas])).toBe('unreported');
  expect(ending([], [{ group: '*', kind: '*', managedFieldsManagers: ['hpa'] }])).toBe('unreported');
  expect(ending([replicas], [{ ...replicas, jsonPointers: ['/spec'] }])).toBe('unreported');
  expect(ending([replicas], [reordered])).toBe('fixed');
  expect(ending([replicas], [])).toBe('fixed');
  expect(ending([], [{ ...replicas, name: 'search' }, { kind: 'Secret' }])).toBe('fixed');
});

test.each([
  ['three heals months apart', 3, 1, 200 * 1440, []],
  ['three heals, with no word of since when', 3, 1, undefined, []],
  ['many heals, the last of them a while ago', 50, 40, 60, []],
  ['three heals just after a deployment', 3, 1, 10, ['argocd/shop']],
  ['many heals that go on, long after a deployment', 50, 4, 200 * 1440, ['argocd/shop']],
])('%s', (_, autoHealAttemptsCount, healedAgo, deployedAgo, keys) => {
  const operationState = { startedAt: minutesAgo(healedAgo), operation: { sync: { autoHealAttemptsCount } } };
  const history = deployedAgo && [{ deployedAt: minutesAgo(deployedAgo) }];
  expect(keysOf(run(app({ operationState, history })))).toEqual(keys);
});

test('other objects are refused', () => {
  expect(refusal(() => run({ items: [{ kind: 'Pod', metadata: { name: 'a' } }] }))).toMatch(/"items.0.kind"/);
});

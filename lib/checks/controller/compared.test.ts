import { expect, test } from 'vitest';
import { clusterAfter, FIGHT, minutesAgo, repeat, writes } from './controller.testkit';
import { controllerInParts } from './parts';

const WEB = 'deployments/shop/web';
const fought = (steps = FIGHT, where = { resource: WEB, field: 'spec.paused' }) =>
  clusterAfter({ writes: writes(repeat(3, steps), { ago: 300, ...where }) }, 290);

test.each([
  ['its kind', 'deployments', 0, ['fixed']],
  ['its namespace', 'deployments/shop', 0, ['fixed']],
  ['another namespace', 'deployments/sho', 0, []],
  ['another kind', 'services', 0, []],
  ['its kind, too soon to have found it again', 'deployments', 200, []],
])('a fight that the watcher no longer mentions, when it compares %s', (_, resource, ago, endings) => {
  const prod = fought();
  prod.send(ago, { compared: [{ resource }] });
  expect(prod.endings).toEqual(endings);
});

test('a gap starts the wait again, and a boot image needs its value', () => {
  const [gapped, image] = [fought(), fought(FIGHT, {})];
  gapped.send(0, { compared: [{ resource: 'deployments' }], gaps: [{ to: minutesAgo(10) }] });
  image.send(0, { compared: [{ resource: 'machinesets' }] });
  expect([gapped.endings, image.endings]).toEqual([[], []]);
});

test.each([
  ['untouched for an hour', FIGHT, 90, ['fixed']],
  ['written lately', FIGHT, 10, []],
  ['with no time', FIGHT, undefined, ['unreported']],
  ['whose field may have been removed unseen', [['helm', null], FIGHT[1]], 90, ['unreported']],
])('a snapshot of an object %s', (_, steps, ago, endings) => {
  const prod = fought(steps);
  prod.send(0, { fromFile: true, compared: [{ resource: WEB, since: ago && minutesAgo(ago) }] });
  expect(prod.endings).toEqual(endings);
});

const autoscalers = ['cpu', 'queue'].map((name) => `horizontalpodautoscalers/shop/${name}`);
const sharedTargets = [{ resource: WEB, autoscalers }];

test('two autoscalers on one workload are a finding until their kind is compared without them', () => {
  const compared = [{ resource: 'horizontalpodautoscalers' }, { resource: 'deployments' }];
  const prod = clusterAfter({ sharedTargets, compared }, 300);
  prod.send(1, { compared: compared.slice(1), gaps: [{ to: minutesAgo(299) }] });
  expect(prod.findings()).toMatchObject([
    {
      cause: 'autoscalers',
      summary: `The autoscalers cpu and queue have the same target, ${WEB}.`,
      remediation: expect.stringContaining('kubectl get horizontalpodautoscalers/queue -n shop'),
    },
  ]);
  prod.send(0, { compared });
  expect(prod.endings).toEqual(['fixed']);
});

test('in a split report, the compared objects come last and end nothing that it opened', () => {
  const compared = [...autoscalers, WEB].map((resource) => ({ resource }));
  const report = { kind: 'controller' as const, subject: 'c', observedAt: minutesAgo(0), sharedTargets, compared };
  const parts = controllerInParts(report, undefined, 2);
  expect(parts.map((part) => part.compared?.length)).toEqual([undefined, 2, 1]);
  const prod = clusterAfter({});
  for (const part of parts) prod.send(0, part);
  expect([prod.verdicts(), prod.endings]).toEqual([['autoscalers warning'], []]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluster, FIGHT, KEY, minutesAgo, repeat, state, writes } from './controller.testkit';
import { wayBackIn } from './opt-out';

const old = { states: [state('ami-old')] };
const as = (value, rest?) => ({ states: [state(value, rest)] });

function after(...reports) {
  const prod = cluster({}, { withTargets: true });
  for (const [ago, body] of reports) prod.send(ago, body);
  return prod;
}

test.each([
  [
    '59 minutes',
    [
      [60, old],
      [1, old],
    ],
    false,
  ],
  [
    'an hour',
    [
      [61, old],
      [1, old],
    ],
    true,
  ],
  [
    'an hour on two wrong values',
    [
      [61, old],
      [1, as('ami-other')],
    ],
    true,
  ],
  [
    'an hour of reports that leave it out',
    [
      [200, old],
      [1, {}],
    ],
    false,
  ],
  [
    'an hour with a moment on target',
    [
      [90, old],
      [50, { writes: writes([['mcc', 'ami-new']], { ago: 51 }) }],
      [1, old],
    ],
    false,
  ],
  [
    'an hour of which half was opted out',
    [
      [90, as('ami-old', { managed: false })],
      [40, old],
      [1, old],
    ],
    false,
  ],
  [
    'an hour with no known enrolment',
    [
      [90, as('a', { managed: undefined })],
      [1, as('a', { managed: undefined })],
    ],
    false,
  ],
  [
    'an hour of being skipped',
    [
      [90, as('a', { skipped: 'windows' })],
      [1, as('a', { skipped: 'windows' })],
    ],
    false,
  ],
  [
    'an hour with no value told',
    [
      [90, as(undefined)],
      [1, as(undefined)],
    ],
    false,
  ],
  [
    'an hour on a new value whose target is unknown',
    [[200, as('ami-new')], ...[90, 1].map((ago) => [ago, as('b', { target: undefined, targetUnknown: true })])],
    false,
  ],
  [
    'an hour of an upgrade',
    [
      [90, { ...old, cluster: { isUpgrading: true } }],
      [20, old],
      [1, { ...old, cluster: { isUpgrading: false } }],
    ],
    false,
  ],
  ['an hour that a file shows', [[1, { ...as('ami-old', { offTargetSince: minutesAgo(70) }), fromFile: true }]], true],
  ["an hour by a watcher's word", [[1, as('ami-old', { offTargetSince: minutesAgo(70) })]], false],
  [
    'an hour that ends in a stale report',
    [
      [200, old],
      [1, {}],
      [100, old],
    ],
    false,
  ],
  [
    'a moment, beside a late write',
    [
      [5, old],
      [300, { writes: writes([['ci', 'ami-old']], { ago: 301 }) }],
      [1, old],
    ],
    false,
  ],
])('off its target for %s', (_, reports, fails) => {
  expect(after(...reports).verdicts()).toEqual(fails ? ['off-target warning'] : []);
});

test.each([
  ['on its target', as('ami-new'), ['fixed']],
  ['opted out', as('ami-old', { managed: false }), ['unreported']],
  ['skipped', as('ami-old', { skipped: 'custom-image' }), ['unreported']],
  ['deleted', as(undefined, { deleted: true }), ['retired']],
  ['fought over', { writes: writes(repeat(3, FIGHT)) }, ['superseded']],
  ['on a value whose target is unknown', as('b', { target: undefined, targetUnknown: true }), []],
  ['in an upgrade', { ...old, cluster: { isUpgrading: true } }, []],
  ['left out', {}, []],
])('a finding whose field is then %s', (_, body, endings) => {
  expect(after([200, old], [100, old], [1, body]).endings).toEqual(endings);
});

test('a fight that is open is the only finding', () => {
  const fight = { ...old, writes: writes(repeat(4, FIGHT).slice(0, 7), { ago: 300 }) };
  expect(after([200, fight], [1, old]).verdicts()).toEqual(['fight critical']);
});

test('for any run of states, the finding and the opt-out follow from the last unbroken spell', () => {
  const step = fc.record({ gap: fc.integer({ min: 1, max: 50 }), isRight: fc.boolean(), managed: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 8 }), (steps) => {
      let ago = 500;
      const dated = steps.map((each) => ({ ...each, ago: (ago -= each.gap) }));
      const prod = after(
        ...dated.map((each) => [each.ago, as(each.isRight ? 'ami-new' : 'a', { managed: each.managed })]),
      );
      const startOf = (holds) => dated[dated.findLastIndex((each) => !holds(each)) + 1]?.ago;
      const [off, out] = [startOf((each) => each.managed && !each.isRight), startOf((each) => !each.managed)];
      expect(prod.findings()).toHaveLength(off - ago >= 60 ? 1 : 0);
      expect(prod.standings.get(KEY).optedOutSince).toBe(out ? Date.parse(minutesAgo(out)) : null);
    }),
    { seed: 18, numRuns: 200 },
  );
});

test('a field that nobody aims at or fights over is not kept', () => {
  const replicas = { resource: 'deployments/shop/web', field: 'spec.replicas' };
  const body = { states: [{ ...replicas, value: 3 }], writes: writes([['hpa', '3']], replicas) };
  expect(after([1, body]).standings.size).toBe(0);
});

const manager = (selection) => ({ apiGroup: 'machine.openshift.io', resource: 'machinesets', selection });
const partial = (machineResourceSelector) => manager({ mode: 'Partial', partial: { machineResourceSelector } });

test('the way back in restores the selection that the opt-out replaced', () => {
  const team = partial({ matchLabels: { team: 'a' } });
  const prod = after(
    [9, { cluster: { machineManagers: [team] } }],
    [1, { cluster: { machineManagers: [manager({ mode: 'None' })] } }],
  );
  const { facts, lastEnrolled } = JSON.parse(prod.memory()['controller:cluster']);
  expect(wayBackIn(state().resource, { ...facts, lastEnrolled })[0].command).toContain(JSON.stringify([team]));
});

test('a machine set that a selector leaves out is told the labels', () => {
  const matchExpressions = [
    { key: 'zone', operator: 'In', values: ['x', 'y'] },
    { key: 'frozen', operator: 'DoesNotExist' },
  ];
  const machineManagers = [partial({ matchLabels: { team: "o'neil" }, matchExpressions })];
  expect(wayBackIn(state().resource, { machineManagers })[0].command).toMatch(
    /^oc label .* -- frozen- 'zone=x' 'team=o.+neil'$/,
  );
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  cluster,
  clusterAfter,
  condition,
  FIGHT,
  hotLoopError,
  MACHINE_SET,
  minutesAgo,
  repeat,
  state,
  writes,
} from './controller.testkit';
import { CONTROL_PLANE_CONDITION, WATCHER_CONDITION } from './remedy';

const fighting = (field = 'bootImage') => clusterAfter({ writes: writes(repeat(3, FIGHT), { ago: 605, field }) }, 600);
const onTarget = { states: [state('ami-new')] };
const snapshot = (value, since?) => ({ fromFile: true, states: [state(value, { since: since && minutesAgo(since) })] });

function endingsAfter(prod, ...reports) {
  for (const [ago, body] of reports) prod.send(ago, body);
  return prod.endings;
}

describe('a fight', () => {
  test.each([
    ['on its target', {}, ['fixed']],
    ['deleted', { deleted: true }, ['retired']],
    ['opted out', { managed: false }, ['unreported']],
    ['not known to be enrolled', { managed: undefined }, ['unreported']],
    ['with no target told', { target: undefined }, []],
  ])('whose boot image is %s', (_, rest, endings) => {
    expect(endingsAfter(fighting(), [5, { states: [state('ami-new', rest)] }])).toEqual(endings);
  });

  test('ends in its own way beside others in one report', () => {
    const resources = ['a', 'b', 'c'];
    const prod = clusterAfter(
      { writes: resources.flatMap((resource) => writes(repeat(3, FIGHT), { ago: 605, resource })) },
      600,
    );
    const states = [{}, { deleted: true }, { managed: false }].map((rest, index) =>
      state('ami-new', { ...rest, resource: resources[index] }),
    );
    expect(endingsAfter(prod, [5, { states }])).toEqual(['fixed', 'retired', 'unreported']);
  });

  test('is not ended by a state with no value', () => {
    const states = [{ resource: MACHINE_SET, field: 'spec.replicas', managed: true }];
    expect(endingsAfter(fighting('spec.replicas'), [5, { states }])).toEqual([]);
  });

  test.each([
    ['a restart', [{ to: minutesAgo(100) }]],
    ['a gap in its kind', [{ from: minutesAgo(500), to: minutesAgo(100), resource: 'machinesets' }]],
    ['a gap that ends in the future', [{ to: minutesAgo(-500) }]],
    [
      'a gap among many',
      Array.from({ length: 80 }, (_, n) => ({
        from: minutesAgo(500 + n),
        to: minutesAgo(100),
        resource: n ? `d/${n}` : MACHINE_SET,
      })),
    ],
  ])('needs a whole quiet hour after %s', (_, gaps) => {
    const prod = fighting();
    expect(endingsAfter(prod, [100, { ...onTarget, gaps }], [41, onTarget])).toEqual([]);
    expect(endingsAfter(prod, [40, onTarget])).toEqual(['fixed']);
  });

  test("heeds a stale report's gap, and no gap of another object", () => {
    const gaps = [{ to: minutesAgo(30) }];
    expect(endingsAfter(fighting(), [10, {}], [20, { gaps }], [5, onTarget])).toEqual([]);
    const others = [{ ...gaps[0], resource: `${MACHINE_SET}2` }];
    expect(endingsAfter(fighting(), [5, { ...onTarget, gaps: others }])).toEqual(['fixed']);
  });

  test('needs an hour after a change whose write was not seen', () => {
    const prod = fighting('spec.replicas');
    const replicas = (value) => ({ states: [{ resource: MACHINE_SET, field: 'spec.replicas', value }] });
    expect(endingsAfter(prod, [300, replicas(3)], [200, replicas(8)], [141, replicas(8)])).toEqual([]);
    expect(endingsAfter(prod, [140, replicas(8)])).toEqual(['fixed']);
  });

  test('on vSphere that only a condition showed is not seen to end', () => {
    const location = { apiGroup: 'g', kind: 'MachineSet', pointer: '/spec/template/spec/providerSpec/value/template' };
    const states = [state('ami-new', { location })];
    const prod = clusterAfter({ states, conditions: [condition('True', hotLoopError('worker-a'))] }, 300);
    expect(endingsAfter(prod, [5, { states, conditions: [condition('False')] }])).toEqual(['unreported']);
  });

  test('stays open while it goes on, however wrong the clock of its writes', () => {
    fc.assert(
      fc.property(fc.integer({ min: -600, max: 600 }), fc.constantFrom('bootImage', 'spec.replicas'), (slow, field) => {
        const prod = cluster();
        for (let ago = 400; ago > 0; ago -= 40) {
          const round = writes(FIGHT, { ago: ago + slow + 1, field });
          const body = { writes: round, states: [state('ami-new', { field })] };
          for (const late of [0, 20]) prod.send(ago - late, body, Date.parse(minutesAgo(ago - late)));
        }
        expect([prod.endings, prod.finding().evidence.rounds]).toEqual([[], 10]);
      }),
      { seed: 12, numRuns: 100 },
    );
  });
});

describe('a snapshot', () => {
  const named = () => {
    const prod = clusterAfter(snapshot('ami-old', 700), 600);
    prod.send(599, { conditions: [condition('True', hotLoopError('worker-a'))] });
    prod.send(500, { conditions: [condition('False')] });
    return prod;
  };

  test.each([
    ['has stood for an hour', 65, ['fixed']],
    ['was written just now', 6, []],
    ['is from before the fight', 900, []],
    ['has no time', undefined, []],
  ])('whose value %s', (_, since, endings) => {
    expect(endingsAfter(named(), [5, snapshot('ami-new', since)])).toEqual(endings);
  });

  test('with no times proves no fix, even the second', () => {
    expect(endingsAfter(named(), [200, snapshot('ami-new')], [5, snapshot('ami-new')])).toEqual(['unreported']);
  });

  test('shows that a fight goes on behind one value', () => {
    expect(endingsAfter(fighting(), [200, snapshot('ami-new', 201)], [5, snapshot('ami-new', 6)])).toEqual([]);
  });

  test("ends yesterday's fight just after its audit log", () => {
    const prod = clusterAfter({ fromFile: true, writes: writes(repeat(3, FIGHT), { ago: 605 }) }, 6);
    expect(endingsAfter(prod, [5, snapshot('ami-new', 600)])).toEqual(['fixed']);
  });
});

describe('a condition that turns false', () => {
  const managers = (mode) => ({ machineManagers: [{ apiGroup: 'g', resource: 'machinesets', selection: { mode } }] });
  const watcher = (status, reason) => condition(status, '', { type: WATCHER_CONDITION, reason });
  const ingress = (status) => condition(status, 'no routers', { type: 'Degraded' });
  const controlPlane = condition('True', '', { type: CONTROL_PLANE_CONDITION });

  test.each([
    ['with the machine sets enrolled', condition('True', 'x'), [condition('False')], managers('All'), 'fixed'],
    ['after an opt-out', condition('True', 'x'), [condition('False')], managers('None'), 'unreported'],
    ['of another operator, after an opt-out', ingress('True'), [ingress('False')], managers('None'), 'fixed'],
    ['of a watcher of the same kinds', watcher('True', 'a'), [watcher('False', 'a')], undefined, 'fixed'],
    ['of a watcher of other kinds', watcher('True', 'a'), [watcher('False', 'b')], undefined, 'unreported'],
    [
      "and hides the control plane's error",
      condition('True', 'error syncing ControlPlaneMachineSet cluster: x'),
      [condition('False'), controlPlane],
      undefined,
      'superseded',
    ],
  ])('%s', (_, first, conditions, facts, ending) => {
    const prod = clusterAfter({ conditions: [first] }, 9);
    expect(endingsAfter(prod, [5, { conditions, cluster: facts }])).toEqual([ending]);
  });
});

describe('a fight that has ended says how, and on which value', () => {
  function closingAfter(last) {
    const prod = clusterAfter(
      { writes: writes(repeat(4, FIGHT).slice(0, 7), { ago: 605 }), states: [state('ami-old')] },
      590,
    );
    expect(prod.finding().summary).toContain('has given up');
    const results = prod.send(5, { fromFile: true, states: [{ ...last, since: minutesAgo(300) }] });
    return results.flatMap(([, { closings }]) => [...(closings?.values() ?? [])])[0];
  }

  test.each([
    ['fixed', state('ami-new'), /was fixed. It ended on ami-new.$/, /^Nothing/],
    ['quiet', state('ami-new', { managed: undefined }), /cannot show a fix/, /^No fix was seen/],
    [
      'opted-out',
      state('ami-old', { managed: false }),
      /opted out. It ended on ami-old, where the target was ami-new/,
      /^1. Fix the rival[^]*2. Opt back in/,
    ],
    [
      'skipped',
      state('ami-10', { skipped: 'os-stream' }),
      /skips it \(its OS stream.*ended on ami-10/,
      /yours to keep/,
    ],
    ['deleted', state(undefined, { deleted: true }), /was deleted.$/, /^Nothing/],
  ])('%s', (how, last, summary, remediation) => {
    expect(closingAfter(last)).toMatchObject({
      summary: expect.stringMatching(summary),
      remediation: expect.stringMatching(remediation),
      evidence: { ended: { how }, gaveUp: false },
    });
  });
});

describe('skew enforcement', () => {
  const upgradeable = (status, reason?, message?) => ({
    conditions: [{ resource: 'clusteroperators/machine-config', type: 'Upgradeable', status, reason, message }],
  });
  const skewed = (message?) => clusterAfter(upgradeable('False', 'ClusterBootImageSkewError', message), 9);

  test.each([
    ['Upgrades have been disabled because the cluster is using OCP boot image version 4.12.0', 'too-old'],
    [`Upgrades have been disabled due to boot image update failures: ${hotLoopError('a')}`, 'update-failed'],
  ])('%s', (message, cause) => expect(skewed(message).findings()).toMatchObject([{ check: 'controller.skew', cause }]));

  test('is not another reason against an upgrade', () => {
    expect(clusterAfter(upgradeable('False', 'DegradedPool')).findings()).toEqual([]);
  });

  test.each([
    [upgradeable('True'), ['fixed']],
    [{ ...upgradeable('True'), cluster: { skewMode: 'None' } }, ['unreported']],
    [upgradeable('False', 'DegradedPool'), []],
    [{}, []],
  ])('after %j ends as %j', (body, endings) => expect(endingsAfter(skewed(), [5, body])).toEqual(endings));
});

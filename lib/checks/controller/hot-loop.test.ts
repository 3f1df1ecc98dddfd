import { describe, expect, test } from 'vitest';
import {
  cluster,
  clusterAfter,
  condition,
  FIGHT,
  hotLoopError,
  KEY,
  MACHINE_SET,
  minutesAgo,
  NOW,
  repeat,
  state,
  writes,
} from './controller.testkit';
import { controllerIssueTitle, HOT_LOOP } from './index';

const MCC = 'machine-config-controller';
const verdictsOn = (steps, options?) => clusterAfter({ writes: writes(steps, options) }).verdicts();
const EDITS = ['a', 'b', 'c', 'd'].flatMap((image) => [
  ['kubectl-edit', `ami-${image}`],
  [MCC, 'ami-new'],
]);
const named = condition('True', hotLoopError('worker-a'));

describe('rounds', () => {
  test.each([
    [2, []],
    [3, ['fight warning']],
    [4, ['fight critical']],
  ])('%i rounds', (rounds, expected) => expect(verdictsOn(repeat(rounds, FIGHT))).toEqual(expected));

  test.each([
    [
      'an autoscaler alone',
      repeat(20, [
        ['hpa', '3'],
        ['hpa', '8'],
      ]),
      { gap: 0.5, field: 'spec.replicas' },
    ],
    [
      'one rollback',
      [
        ['ci', 'v2'],
        ['kubectl', 'v1'],
        ['ci', 'v2'],
      ],
      {},
    ],
    [
      'successive upgrades',
      [1, 2, 3, 4, 5].flatMap((n) => [
        ['ci', `a${n}`],
        [MCC, `b${n}`],
      ]),
      {},
    ],
    [
      'writes that change nothing',
      repeat(6, [
        ['a', 'initial'],
        ['b', 'initial'],
      ]),
      {},
    ],
    ['a weekly routine', repeat(5, FIGHT), { ago: 40 * 1440, gap: 3.5 * 1440, field: 'spec.replicas' }],
    [
      'a new value between rounds',
      [...EDITS.slice(0, 4), ['x', 'other'], [MCC, 'ami-newer'], ...EDITS.slice(4, 6)],
      {},
    ],
  ])('%s is no fight', (_, steps, options) => expect(verdictsOn(steps, options)).toEqual([]));

  test('a round needs another actor in between', () => {
    const list = writes(repeat(5, [[MCC, 'ami-new']])).map((write) => ({ ...write, from: 'ami-old' }));
    expect(clusterAfter({ writes: list }).verdicts()).toEqual([]);
  });

  test('a number equals its text', () => {
    const list = writes(
      repeat(4, [
        ['a', 3],
        ['b', '3'],
      ]),
    ).slice(1);
    expect(clusterAfter({ writes: list }).verdicts()).toEqual([]);
  });

  test('long values that differ only at the end are different', () => {
    expect(
      verdictsOn(
        repeat(
          3,
          FIGHT.map(([actor, to]) => [actor, 'x'.repeat(1000) + to]),
        ),
      ),
    ).toEqual(['fight warning']);
  });

  test('the window is 24 hours, except on a boot image', () => {
    const replicas = { field: 'spec.replicas', gap: 200 };
    expect(verdictsOn(EDITS.slice(1, 6), { ...replicas, ago: 1441 })).toEqual(['fight warning']);
    expect(verdictsOn(EDITS.slice(1, 6), { ...replicas, ago: 1442 })).toEqual([]);
    expect(verdictsOn(EDITS.slice(1, 6), { ago: 300 * 1440, gap: 50 * 1440 })).toEqual(['fight warning']);
  });

  test('the thresholds are settings', () => {
    const strict = cluster({ hotLoopWarningRounds: 2, hotLoopCriticalRounds: 6 });
    strict.send(1, { writes: writes(repeat(5, FIGHT)) });
    expect([strict.verdicts(), strict.finding().evidence.limit]).toEqual([['fight warning'], 6]);
  });

  test('the evidence has everyone in the fight, and nobody from before it', () => {
    const steps = [
      ['installer', 'ami-first'],
      ['upgrader', 'ami-new'],
      ['ann', 'a'],
      [MCC, 'ami-new'],
      ['bob', 'b'],
      [MCC, 'ami-new'],
      ['cy', 'c'],
      [MCC, 'ami-new'],
    ];
    const finding = clusterAfter({ writes: writes(steps) }).finding();
    expect(finding).toMatchObject({
      key: KEY,
      facet: 'bootImage',
      evidence: { rounds: 3, limit: 4, gaveUp: false, value: 'ami-new' },
    });
    expect(finding.evidence.actors).toEqual(['ann', MCC, 'bob', 'cy']);
    expect(finding.evidence.rivals).toEqual(['ann', 'bob', 'cy']);
    expect(finding.summary).toContain('one more degrades the cluster');
  });

  test('writes in one second are ordered by their values, not their ids', () => {
    const list = writes(repeat(3, FIGHT), { gap: 0 }).map((write) => ({ ...write, id: write.actor + write.id }));
    expect(clusterAfter({ writes: list }).verdicts()).toEqual(['fight warning']);
  });
});

describe('giving up', () => {
  test('off target after three rounds is critical', () => {
    const prod = clusterAfter({ writes: writes(EDITS.slice(0, 6)), states: [state('ami-new')] }, 20);
    expect(prod.verdicts()).toEqual(['fight warning']);
    prod.send(10, { states: [state('ami-d')] });
    expect(prod.finding()).toMatchObject({
      severity: 'critical',
      evidence: { gaveUp: true, value: 'ami-d', target: 'ami-new' },
    });
    expect(prod.finding().summary).toMatch(/given up .* kubectl-edit; ami-d is in place/);
  });

  test('off target after two is not, nor is a state that the third round overtook', () => {
    const prod = clusterAfter({ writes: writes(EDITS.slice(0, 5)), states: [state('ami-c')] }, 25.5);
    expect(prod.verdicts()).toEqual([]);
    prod.send(24, { writes: writes(EDITS).slice(5, 6) });
    expect(prod.verdicts()).toEqual(['fight warning']);
  });

  test('a new target has had no rounds', () => {
    const prod = clusterAfter({
      writes: writes(EDITS.slice(0, 6)),
      states: [state('ami-new', { target: 'ami-newer' })],
    });
    expect(prod.verdicts()).toEqual(['fight warning']);
  });
});

describe('resolving', () => {
  const fighting = (field = 'bootImage') =>
    clusterAfter({ writes: writes(EDITS.slice(0, 6), { ago: 305, field }) }, 299);

  test('the target must hold for an hour', () => {
    const prod = fighting();
    prod.send(240.1, { states: [state('ami-new')] });
    expect(prod.verdicts()).toEqual(['fight warning']);
    prod.send(240, { states: [state('ami-new')] });
    expect(prod.endings).toEqual(['fixed']);
  });

  test('a field with no target only needs the hour', () => {
    const prod = fighting('spec.replicas');
    prod.send(5, { states: [{ resource: MACHINE_SET, field: 'spec.replicas', value: 'ami-new' }] });
    expect(prod.endings).toEqual(['fixed']);
  });

  test('silence, a false condition, the wrong value and an unknown target resolve nothing', () => {
    const prod = fighting();
    prod.send(9, {});
    prod.send(8, { conditions: [condition('False')] });
    prod.send(7, { states: [state('ami-d', { target: undefined, targetUnknown: true })] });
    expect(prod.verdicts()).toEqual(['fight warning']);
    prod.send(6, { states: [state('ami-d')] });
    prod.send(5, { states: [state('ami-d', { target: undefined })] });
    expect(prod.verdicts()).toEqual(['fight critical']);
  });

  test('a stale report counts only for its writes', () => {
    const prod = fighting();
    prod.send(1, {});
    prod.send(5, {
      states: [state('ami-new', { managed: false })],
      conditions: [named, condition('True', 'x', { type: 'Degraded' })],
    });
    expect(prod.verdicts()).toEqual(['fight warning']);
    prod.send(5, { writes: writes(EDITS, { ago: 305 }) });
    expect(prod.verdicts()).toEqual(['fight critical']);
  });

  test.each([{ managed: false }, { deleted: true }])(
    '%o resolves whatever the conditions say, and resets',
    (release) => {
      const prod = fighting();
      prod.send(200, { conditions: [named] });
      prod.send(100, { states: [state('ami-d', release)], conditions: [named] });
      prod.send(99, { conditions: [named], writes: writes(EDITS.slice(0, 6), { ago: 305 }) });
      expect(prod.verdicts()).toEqual([]);
      prod.send(50, {
        states: [state('ami-new')],
        conditions: [condition('False')],
        writes: writes(EDITS.slice(0, 4), { ago: 60 }),
      });
      expect(prod.verdicts()).toEqual([]);
      prod.send(20, { writes: writes(EDITS.slice(4, 6), { ago: 30 }) });
      expect(prod.verdicts()).toEqual(['fight warning']);
    },
  );

  test('an old write does not reopen it, and one more round does', () => {
    const prod = fighting();
    prod.send(100, { states: [state('ami-new')] });
    prod.send(99, { writes: [...writes(EDITS.slice(0, 6), { ago: 305 }), ...writes(FIGHT, { ago: 290 })] });
    expect(prod.verdicts()).toEqual([]);
    prod.send(10, { writes: writes(FIGHT, { ago: 20 }) });
    expect(prod.verdicts()).toEqual(['fight critical']);
  });

  test('an upgrade does not reopen it', () => {
    const prod = fighting();
    prod.send(100, { states: [state('ami-new')] });
    prod.send(10, {
      writes: writes([[MCC, 'ami-newer']], { ago: 20 }),
      states: [state('ami-newer', { target: 'ami-newer' })],
    });
    expect(prod.verdicts()).toEqual([]);
  });

  test('a fight that has only gone quiet keeps its severity and its actors', () => {
    const field = 'spec.replicas';
    const prod = clusterAfter({ writes: writes(repeat(5, FIGHT), { ago: 5000, field }) }, 4900);
    prod.send(1, { states: [state('ami-new', { field, target: 'else' })] });
    expect(prod.finding()).toMatchObject({
      severity: 'critical',
      evidence: { rounds: 5, actors: ['argocd-controller', MCC] },
    });
  });
});

describe('conditions', () => {
  test('one stands until it is reported again', () => {
    const prod = clusterAfter({ conditions: [named] }, 300);
    expect(prod.finding()).toMatchObject({
      key: KEY,
      cause: 'fight',
      severity: 'critical',
      evidence: { gaveUp: true },
    });
    prod.send(100, { states: [state('ami-new')] });
    expect(prod.verdicts()).toEqual(['fight critical']);
    prod.send(90, { conditions: [condition('False')] });
    expect(prod.verdicts()).toEqual(['fight critical']);
    prod.send(40, { states: [state('ami-new')] });
    expect(prod.verdicts()).toEqual([]);
  });

  test('every condition that names it must clear', () => {
    const operator = { ...named, resource: 'clusteroperators/machine-config', type: 'Degraded' };
    const prod = clusterAfter({ conditions: [named, operator] }, 300);
    prod.send(100, { conditions: [condition('False')], states: [state('ami-new')] });
    expect(prod.finding().evidence.namedBy).toEqual(['clusteroperators/machine-config#Degraded']);
  });

  test('the owner of the wrong value is the rival when no write was seen', () => {
    const prod = clusterAfter({ conditions: [named], states: [state('ami-old', { owner: 'argocd-controller' })] });
    expect(prod.finding().evidence.rivals).toEqual(['argocd-controller']);
  });

  test('a loop that is named anew after an opt-out opens again', () => {
    const prod = clusterAfter({ conditions: [named] }, 300);
    prod.send(200, { conditions: [condition('False')], states: [state('ami-old', { managed: false })] });
    prod.send(100, { conditions: [named] });
    expect(prod.verdicts()).toEqual(['fight critical']);
  });

  test('any other true …Degraded is a warning until it is False', () => {
    const prod = clusterAfter(
      { conditions: [condition('True', 'no stream'), condition('True', '', { type: 'Progressing' })] },
      9,
    );
    expect(prod.findings()).toMatchObject([
      {
        check: 'controller.degraded',
        key: 'machineconfigurations/cluster#BootImageUpdateDegraded',
        severity: 'warning',
        facet: 'BootImageUpdateDegraded',
      },
    ]);
    prod.send(8, { conditions: [condition('Unknown')] });
    expect(prod.findings()).toHaveLength(1);
    prod.send(7, { conditions: [condition('False', hotLoopError('worker-a'))] });
    expect(prod.findings()).toEqual([]);
  });
});

describe('oscillation', () => {
  const flips = (times) =>
    repeat(times, [
      ['olm', 'a'],
      ['olm', 'b'],
    ]);
  const labels = { field: 'metadata.labels', ago: 200 };

  test('is ten returns to one value in an hour', () => {
    expect(verdictsOn(flips(10), labels)).toEqual([]);
    expect(verdictsOn(flips(11), labels)).toEqual(['oscillation info']);
    expect(verdictsOn(flips(20), { ...labels, gap: 3.4 })).toEqual([]);
  });

  test('names its actor, and no rival', () => {
    const { evidence } = clusterAfter({ writes: writes(flips(11), labels) }).finding();
    expect(evidence).toMatchObject({ actors: ['olm'], rivals: [] });
  });

  test('needs a lone actor, and spares replica counts', () => {
    expect(verdictsOn([...flips(8), ['other', 'c'], ...flips(8)], labels)).toEqual([]);
    expect(verdictsOn(flips(20), { ...labels, field: 'spec.minReplicas' })).toEqual([]);
  });

  test('resolves after a quiet hour, and becomes a fight when a rival shows', () => {
    const prod = clusterAfter({ writes: writes(flips(11), labels) }, 170);
    prod.send(100, { states: [{ resource: MACHINE_SET, field: labels.field, value: 'b' }] });
    expect(prod.verdicts()).toEqual([]);
    prod.send(60, { writes: writes(flips(11), { ...labels, ago: 90 }) });
    prod.send(1, { writes: writes(repeat(3, FIGHT), { ...labels, ago: 30 }) });
    expect(prod.verdicts()).toEqual(['fight warning']);
  });
});

describe('clocks and cost', () => {
  const future = (count) => writes(repeat(count, FIGHT), { ago: -1e7 });

  test('writes from the future keep their order, count once, and freeze nothing', () => {
    const prod = cluster();
    for (const ago of [300, 299]) prod.send(ago, { writes: future(150) }, NOW - ago * 60_000);
    expect(prod.finding().evidence.rounds).toBe(150);
    prod.send(200, { states: [state('ami-new')] });
    expect(prod.verdicts()).toEqual([]);
    prod.send(1, { writes: writes(FIGHT) });
    expect(prod.finding().evidence.rounds).toBe(151);
  });

  test.each([
    [state('ami-old', { deleted: true }), 8, []],
    [state('ami-old', { managed: false }), 8, []],
    [state('ami-old'), 7, ['critical']],
  ])('the state %o counts for writes that arrive after it', (entry, count, severities) => {
    const prod = clusterAfter({ states: [entry] }, 5);
    prod.send(20, { writes: writes(repeat(4, FIGHT).slice(0, count), { ago: 30 }) });
    expect(prod.verdicts().map((verdict) => verdict.split(' ').at(-1))).toEqual(severities);
  });

  test.each([{}, { managed: false }])('a repeated state %o leaves memory as it is', (rest) => {
    const prod = clusterAfter({ writes: writes(repeat(3, FIGHT)), states: [state('ami-old', rest)] }, 20);
    const before = prod.memory();
    prod.send(10, { states: [state('ami-old', rest)] });
    expect(prod.memory()).toEqual(before);
  });

  test('a report about one field does not judge another', () => {
    const prod = clusterAfter({ writes: writes(repeat(3, FIGHT)) }, 20);
    expect(prod.send(10, { states: [state('x', { field: 'other' })] }).filter(([check]) => check === HOT_LOOP)).toEqual(
      [[HOT_LOOP, { failures: [], passes: [] }]],
    );
  });

  test.each(['bootImage', 'spec.replicas'])(
    'ten writes a second on %s cost bounded memory, and every round counts',
    (field) => {
      const all = writes(repeat(6000, FIGHT), { ago: 30, gap: 1 / 600, field });
      const prod = cluster();
      for (let sent = 0; sent < all.length; sent += 50)
        prod.send(1, { writes: all.slice(Math.max(0, sent - 200), sent + 50) });
      expect(prod.finding().evidence.rounds).toBe(6000);
      expect(JSON.stringify(prod.memory()).length).toBeLessThan(20_000);
      expect(JSON.stringify(prod.finding().evidence).length).toBeLessThan(6000);
    },
  );

  test("a boot image's count outlives the writes that made it", () => {
    const noise = Array.from({ length: 500 }, (_, index) => ['ci', `build-${index}`]);
    const prod = clusterAfter({ writes: writes([...EDITS.slice(0, 4), ...noise], { ago: 200_000, gap: 100 }) }, 100);
    expect(prod.verdicts()).toEqual([]);
    prod.send(1, { writes: writes([[MCC, 'ami-new']]) });
    expect(prod.verdicts()).toEqual(['fight warning']);
  });
});

test('open findings learn of gaps and of the cluster', () => {
  const prod = clusterAfter({ writes: writes(repeat(3, FIGHT)) }, 20);
  const gaps = [
    { to: minutesAgo(12), resource: 'machinesets', reason: 'restart' },
    { from: minutesAgo(15), to: minutesAgo(14), resource: 'deployments' },
    { from: minutesAgo(90), to: minutesAgo(80) },
  ];
  prod.send(10, { gaps, cluster: { version: '4.20.1' } });
  expect(prod.finding().evidence).toMatchObject({
    gaps: [{ from: minutesAgo(25), to: minutesAgo(12), reason: 'restart' }],
    cluster: { version: '4.20.1' },
  });
});

test.each([
  [{ check: HOT_LOOP, cause: 'fight', facet: 'bootImage' }, 'Hot loop on the boot image'],
  [{ check: HOT_LOOP, cause: 'oscillation', facet: 'spec.paused' }, 'One actor keeps flipping spec.paused'],
  [{ check: 'controller.degraded', facet: 'NodeDegraded' }, 'Controller reports NodeDegraded'],
])('the title of %o', (issue, title) => expect(controllerIssueTitle(issue)).toBe(title));

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { clusterAfter, minutesAgo, NOW, repeat } from '@/lib/checks/controller/controller.testkit';
import { imported } from '../format.testkit';
import { kubernetesAudit } from './audit';
import { Contests } from './contests';
import { Discovery } from './discovery';
import { owns } from './kubernetes.testkit';
import { kubernetesObjects } from './objects';
import { changesBetween, outlineOf } from './outline';
import { asText, parsePath, pathText, valueAt } from './path';

const HPA = 'kube-controller-manager';
const nested = (path, value) => path.reduceRight((inner, key) => ({ [key]: inner }), value);

function object(rest, managedFields = [], [apiVersion, kind] = ['apps/v1', 'Deployment']) {
  return { apiVersion, kind, ...rest, metadata: { name: 'web', namespace: 'shop', managedFields, ...rest.metadata } };
}

/** Versions in which actors set one field, a minute apart. */
const turns = (field, steps, type?) =>
  steps.map(([actor, value], index) => {
    const path = parsePath(field);
    return object(nested(path, value), [owns(actor, path, { ago: 50 - index })], type);
  });

const read = (versions) => imported(kubernetesObjects, versions);
const findingsOf = (report) => clusterAfter(report, 0).findings();
const between = (a, b) => repeat(4, Object.entries({ one: a, other: b }));

describe('what is sent', () => {
  test.each([
    ['spec.minReadySeconds', 0, 5],
    ['spec.paused', false, true],
    ['spec.image', 'registry.example/web:1', 'web@sha256:0123'],
  ])('%s has its values', (field, a, b) => {
    const [{ key, evidence }] = findingsOf(read(turns(field, between(a, b))));
    expect([key, evidence.actors.sort()]).toEqual([`deployments/shop/web#${field}`, ['one', 'other']]);
    expect(evidence.writes[0]).toMatchObject({ from: String(a), to: String(b) });
  });

  test.each([
    ['metadata.annotations["example.com/note"]', 'private-a', 'private-b'],
    ['spec.args', ['private-a'], ['private-b']],
    ['metadata.annotations.image', 'private-a', 'private-b'],
    ['data.image', 'private-a', 'private-b'],
    ['spec.image', 'me:private-a@registry.example/web', 'me:private-b@registry.example/web'],
    ['spec.image', 'a private text', 'another private text'],
    ['spec.password', 987654321, 987654322],
    ['subjects', [{ name: 'private-a' }], [{ name: 'private-b' }]],
  ])('%s has digests', (field, a, b) => {
    const report = read(turns(field, between(a, b)));
    expect(findingsOf(report)).toMatchObject([
      { facet: field, evidence: { value: expect.stringMatching(/^\[hidden-/) } },
    ]);
    expect(JSON.stringify(report)).not.toMatch(/private|98765432/);
  });

  test('only the contested field of an object', () => {
    const versions = turns('spec.paused', between(false, true));
    for (const [index, { spec }] of versions.entries()) Object.assign(spec, { replicas: index, image: 'web' });
    const { writes, states } = read(versions);
    expect(new Set([...writes, ...states].map(({ field }) => field))).toEqual(new Set(['spec.paused']));
  });

  test('nothing of a Secret, not even its name', () => {
    const report = read(turns('data.key', between('a', 'b'), ['v1', 'Secret']));
    expect(JSON.stringify(report)).not.toMatch(/web|key/);
  });

  test("Knative's service is not the Service of the same name", () => {
    const types = [
      ['v1', 'Service'],
      ['serving.knative.dev/v1', 'Service'],
    ];
    const [plain, knative] = types.map((type) => turns('spec.size', between(1, 2), type));
    expect(
      findingsOf(read(plain.flatMap((version, index) => [version, knative[index]]))).map(({ key }) => key),
    ).toEqual(['services/shop/web#spec.size', 'services.serving.knative.dev/shop/web#spec.size']);
  });
});

test.each([
  ['a lease', 'spec.holderIdentity', between('a', 'b'), ['coordination.k8s.io/v1', 'Lease']],
  ['status', 'status.ready', between(1, 2)],
  ['a heartbeat', 'metadata.annotations.seen', [1, 2, 3, 4].flatMap((n) => between(`a${n}`, `b${n}`).slice(0, 2))],
  ['an election', 'metadata.annotations["control-plane.alpha.kubernetes.io/leader"]', between('a', 'b')],
  ['a rollout', 'spec.image', [1, 2, 3, 4, 5].map((n) => ['ci', `v${n}`])],
  [
    'a rollback',
    'spec.image',
    [
      ['ci', 'v1'],
      ['ci', 'v2'],
      ['kubectl', 'v1'],
      ['ci', 'v3'],
    ],
  ],
  [
    'one autoscaler',
    'spec.replicas',
    repeat(15, [
      [HPA, 2],
      [HPA, 8],
    ]),
  ],
  [
    'KEDA going to zero and back',
    'spec.replicas',
    repeat(5, [
      ['keda', 1],
      [HPA, 4],
      ['keda', 0],
    ]),
  ],
  [
    'a bad day of rollbacks',
    'spec.image',
    [2, 3, 4, 5].flatMap((n) => Object.entries({ ci: `v${n}`, 'kubectl-rollout': 'v1' })),
  ],
  [
    'a canary that is woken for each release, beside its autoscaler',
    'spec.replicas',
    repeat(5, [
      ['flagger', 1],
      [HPA, 2],
      ['flagger', 0],
    ]),
  ],
  [
    "a restart's mark",
    'spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]',
    [1, 2, 3, 4].flatMap((n) => Object.entries({ 'kubectl-rollout': `t${n}`, helm: '' })),
  ],
  ['a cordon', 'spec.unschedulable', between(true, false), ['v1', 'Node']],
])('%s is not contested', (_, field, steps, type?) => {
  expect(read(turns(field, steps, type))).toMatchObject({ writes: [], states: [] });
});

test.each([
  [1, 1],
  [120, 0],
])('two people who switch a selector every %i minutes have %i fights', (gap, count) => {
  const path = ['spec', 'selector', 'slot'];
  const versions = repeat(5, Object.entries({ 'kubectl-patch': 'blue', 'kubectl-edit': 'green' })).map(
    ([actor, slot], index) => object(nested(path, slot), [owns(actor, path, { ago: (10 - index) * gap })]),
  );
  expect(findingsOf({ writes: read(versions).writes })).toHaveLength(count);
});

test('two scheduled scripts that take a workload to zero and back are no fight', () => {
  const path = ['spec', 'replicas'];
  const versions = repeat(4, Object.entries({ 'kubectl-down': 0, 'kubectl-up': 2, [HPA]: 3 })).map(
    ([actor, count], index) => object(nested(path, count), [owns(actor, path, { ago: (12 - index) * 60 })]),
  );
  expect(read(versions).writes).toEqual([]);
});

test("a script that keeps applying a count is found, whatever the autoscaler's counts", () => {
  const steps = [3, 4, 5, 6].flatMap((count) => Object.entries({ [HPA]: count, 'kubectl-client-side-apply': 2 }));
  expect(findingsOf(read(turns('spec.replicas', steps)))).toMatchObject([{ evidence: { rounds: 4 } }]);
});

test.each([
  ['named items', [{ name: 'A' }, { name: 'B' }]],
  ['plain items', ['get', 'list']],
])("the order of %s is a fight only if it is each write's whole purpose", (_, items) => {
  const versions = (release) =>
    turns(
      'spec',
      between(items, items.toReversed()).map(([actor, list], at) => [actor, { list, release: release(at) }]),
    );
  expect(read(versions((at) => at)).writes).toEqual([]);
  expect(findingsOf(read(versions(() => 1)))).toMatchObject([{ facet: 'spec.list' }]);
});

test('objects that follow one another under one name do not add up to a fight', () => {
  const lives = turns(
    'spec.size',
    repeat(4, [
      ['maker', 0],
      ['one', 1],
      ['other', 2],
    ]),
  );
  for (const [index, { metadata }] of lives.entries()) metadata.uid = String(Math.floor(index / 3));
  expect(read(lives).writes).toEqual([]);
});

test('a slow rival is found however busy the autoscaler is between its turns', () => {
  const climb = Array.from({ length: 14 }, (_, step) => [HPA, 3 + step]);
  const versions = turns('spec.replicas', [[HPA, 9], ...repeat(3, [['flux', 2], ...climb])]);
  expect(findingsOf(read(versions))).toMatchObject([{ evidence: { rounds: 3, rivals: ['flux'] } }]);
});

describe('a removed field', () => {
  const BUNDLE = ['config', 'caBundle'];
  /** The maker owns the field's neighbour. `removedAgo` is its time after each removal. */
  const stripped = (maker, injector, removedAgo: (index: number) => number = () => 60) =>
    [0, 1, 2, 3].flatMap((round) => {
      const made = (index) => owns(maker, ['config', 'url'], { ago: removedAgo(index) });
      return [
        object({ config: { url: 'u', caBundle: 'x' } }, [made(round), owns(injector, BUNDLE, { ago: 40 - 2 * round })]),
        object({ config: { url: 'u' } }, [made(round + 1)]),
      ];
    });

  test('is blamed on the manager whose time moved', () => {
    const [{ evidence, remediation }] = findingsOf(read(stripped('helm', 'cainjector', (index) => 41 - 2 * index)));
    expect([evidence.rivals, evidence.location.pointer]).toEqual([['helm'], '/config/caBundle']);
    expect(remediation).not.toContain('most likely');
  });

  test('with no trace, is blamed on the manager of its neighbours, as likely', () => {
    const [{ evidence, remediation }] = findingsOf(read(stripped('helm', 'cainjector')));
    expect(evidence.rivals).toEqual(['helm']);
    expect(remediation).toContain('most likely `helm`');
  });

  test('is not blamed on a manager that only created the object', () => {
    expect(findingsOf(read(stripped('kubectl-create', 'cainjector')))[0].evidence.rivals).toEqual(['unknown']);
  });

  test('that a person sets and clears is no fight', () => {
    expect(findingsOf(read(stripped('helm', 'kubectl-rollout')))).toEqual([]);
  });

  test.each([
    ['put back at once', 3600, 1, true],
    ['put back after a minute, once an hour', 3600, 60, true],
    ['held for a moment, like a lock', 1, 60, false],
  ])('%s, before a watcher', (_, presentSeconds, absentSeconds, isFight) => {
    let now = NOW - 5 * 3_600_000;
    const discovery = new Discovery(() => now, new Contests(true));
    const writes = stripped('helm', 'operator').flatMap((version, index) => {
      now += 1000 * (index % 2 ? presentSeconds : absentSeconds);
      return discovery.observe(version, 'deployments/shop/web');
    });
    expect(findingsOf({ writes }).length > 0).toBe(isFight);
  });
});

describe("a watcher's memory", () => {
  const write = (field, actor, to, minute) => ({ id: '', at: minutesAgo(-minute), resource: 'r/n', field, actor, to });
  const fought = () => {
    const contests = new Contests(true);
    for (const [minute, [actor, to]] of between('2', '5').entries()) contests.add(write('replicas', actor, to, minute));
    return contests;
  };

  test("holds the winner's writes back again, until the rival returns", () => {
    const contests = fought();
    expect(contests.add(write('replicas', 'other', '6', 60))).toEqual([]);
    expect(contests.states()).toEqual([]);
    expect(contests.add(write('replicas', 'one', '2', 61))).toMatchObject([{ to: '6' }, { to: '2' }]);
  });

  test('drops the oldest quiet fields, and keeps a contested one', () => {
    const contests = fought();
    for (let index = 0; index < 16_000; index++) contests.add(write(`f${index}`, 'ci', 'a', 9));
    const isKnown = (field) => contests.lastWriteAt({ resource: 'r/n', field }) !== undefined;
    expect(['replicas', 'f0', 'f15999'].map(isKnown)).toEqual([true, false, true]);
    expect(contests.forget('r/n')).toEqual([{ resource: 'r/n', field: 'replicas', deleted: true }]);
  });
});

test('two autoscalers with one target are found in a snapshot, until one goes', () => {
  const hpa = (name, target, namespace = 'shop') =>
    object(
      { metadata: { name, namespace }, spec: { scaleTargetRef: { kind: 'Deployment', name: target } } },
      [],
      ['autoscaling/v2', 'HorizontalPodAutoscaler'],
    );
  const others = [hpa('cpu', 'web'), hpa('api', 'api'), hpa('cpu', 'web', 'test')];
  const prod = clusterAfter(read([...others, hpa('queue', 'web')]));
  expect(prod.findings()).toMatchObject([{ cause: 'autoscalers', evidence: { resource: 'deployments/shop/web' } }]);
  prod.send(0, read(others));
  expect(prod.endings).toEqual(['unreported']);
});

describe('an audit log of 40 alternating webhook updates', () => {
  const TYPE = ['admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration'];
  const hook = (caBundle) =>
    object({ webhooks: [{ name: 'a.example', clientConfig: { url: 'u', caBundle } }] }, [], TYPE);
  const path = '/webhooks/0/clientConfig/caBundle';
  const log = (bodyOf, resource = 'mutatingwebhookconfigurations') =>
    Array.from({ length: 40 }, (_, index) => ({
      auditID: `id-${index}`,
      stage: 'ResponseComplete',
      stageTimestamp: minutesAgo(50 - index),
      user: { username: index % 2 ? 'system:serviceaccount:cert-manager:cainjector' : 'deployer' },
      userAgent: index % 2 ? 'cainjector/v1' : 'Helm/3.16',
      objectRef: { apiGroup: 'admissionregistration.k8s.io', resource, name: 'hook' },
      responseStatus: { code: 200 },
      verb: 'update',
      ...bodyOf(index % 2 ? 'private' : undefined),
    }));

  test.each([
    ['responses', (value) => ({ responseObject: hook(value) })],
    ['requests', (value) => ({ requestObject: hook(value) })],
    ['merge patches', (value) => ({ verb: 'patch', requestObject: { webhooks: hook(value ?? null).webhooks } })],
    [
      'JSON patches and updates',
      (value) =>
        value ? { verb: 'patch', requestObject: [{ op: 'add', path, value }] } : { requestObject: hook(value) },
    ],
  ])('with %s', (_, bodyOf) => {
    const report = imported(kubernetesAudit, log(bodyOf));
    const [{ key, severity, evidence, remediation }, ...others] = findingsOf(report);
    expect([key, severity, evidence.rivals, others]).toEqual([
      'mutatingwebhookconfigurations/hook#webhooks[name=a.example].clientConfig.caBundle',
      'critical',
      ['deployer'],
      [],
    ]);
    expect(remediation).toContain('`deployer` is Helm');
    expect(JSON.stringify(report)).not.toContain('private');
  });

  test('is judged as of its end, however long ago that was', () => {
    const DAY = 1440;
    const old = log((value) => ({ responseObject: hook(value) })).map((event, index) => ({
      ...event,
      stageTimestamp: minutesAgo(4 * DAY - index),
    }));
    expect(findingsOf(imported(kubernetesAudit, old))).toMatchObject([{ severity: 'critical' }]);
    const later = { ...old[0], auditID: 'later', verb: 'get', stageTimestamp: minutesAgo(2 * DAY) };
    expect(findingsOf(imported(kubernetesAudit, [...old, later]))).toEqual([]);
  });

  test('has nothing to say of Secrets, or of fields that only one version of an API has', () => {
    const secrets = log((value) => ({ responseObject: hook(value) }), 'secrets');
    const versions = log((value) => ({ responseObject: { ...hook(value), apiVersion: value ? 'a/v1' : 'a/v2' } }));
    for (const events of [secrets, versions]) expect(imported(kubernetesAudit, events).writes).toEqual([]);
  });

  test('without values is refused, even if other kinds have theirs', () => {
    const [other] = log((value) => ({ auditID: 'other', responseObject: hook(value) }), 'pods');
    expect(() => imported(kubernetesAudit, [...log(() => ({})), other])).toThrow(/level RequestResponse/);
  });
});

test('outlines differ exactly where a change is named, and each name leads to its field', () => {
  const key = fc.constantFrom('a', 'name', 'image', 'x.y/z', 'labels', 'constructor');
  const { value } = fc.letrec((again) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 1, true, 'p', 'q'),
      fc.dictionary(key, again('value'), { maxKeys: 3 }),
      fc.array(fc.record({ name: fc.constantFrom('p', 'q'), a: again('value') }), { maxLength: 2 }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (one, other) => {
      const [before, after] = [one, other].map((spec) => outlineOf(object({ spec })));
      const changes = changesBetween(before, after);
      expect(changes.length > 0).toBe(asText(before) !== asText(after));
      for (const change of changes) {
        const path = parsePath(pathText(change.path));
        expect([valueAt(before, ...path), valueAt(after, ...path)]).toEqual([change.before, change.after]);
      }
    }),
    { seed: 18, numRuns: 300 },
  );
});

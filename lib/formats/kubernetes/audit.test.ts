import { expect, test } from 'vitest';
import { clusterAfter, MACHINE_SET, minutesAgo, repeat } from '@/lib/checks/controller/controller.testkit';
import { imported, refusal } from '../format.testkit';
import { kubernetesAudit } from './audit';
import { AMI, aws, machineSet } from './kubernetes.testkit';

const CONTROLLER = 'system:serviceaccount:openshift-machine-config-operator:machine-config-controller';
const objectRef = {
  apiGroup: 'machine.openshift.io',
  resource: 'machinesets',
  namespace: 'openshift-machine-api',
  name: 'worker-a',
};

const events = (steps) =>
  steps.map(([username, image, rest], index) => ({
    kind: 'Event',
    auditID: `id-${index}`,
    stage: 'ResponseComplete',
    verb: 'patch',
    requestURI: '/apis/x',
    user: { username },
    userAgent: 'oc/4.20.0 (linux/amd64)',
    objectRef,
    responseStatus: { code: 200 },
    stageTimestamp: minutesAgo(30 - index),
    responseObject: image && machineSet(aws(image)),
    ...rest,
  }));

const lines = (list, prefix = '') => list.map((event) => `${prefix}${JSON.stringify(event)}\n`).join('');
const read = (content) => imported(kubernetesAudit, content);
const written = (steps) =>
  read(lines(events([['installer', 'start'], ...steps]))).writes.map(({ actor, to }) => `${actor} ${to}`);
const fight = events(
  repeat(3, [
    ['ops', 'ami-old'],
    [CONTROLLER, 'ami-new'],
  ]),
);

test.each([
  ['lines', lines(fight)],
  ['a list', { kind: 'EventList', items: fight }],
  ["several servers' logs, with their names", lines([...fight, ...fight].reverse(), 'master-0.example.com ')],
])('a fight in %s', (_, content) => {
  const { severity, evidence, remediation } = clusterAfter(read(content)).finding();
  expect([severity, evidence.resource, evidence.rivals, evidence.writes.length]).toEqual([
    'warning',
    MACHINE_SET,
    ['ops'],
    5,
  ]);
  expect(remediation).toContain('`ops` is a person');
});

test.each([
  ['an earlier stage', { stage: 'RequestReceived' }],
  ['a conflict', { responseStatus: { code: 409 } }],
  ['a dry run', { requestURI: '/apis/x?fieldManager=a&dryRun=All' }],
  ['a read', { verb: 'get' }],
  ['a status update', { objectRef: { ...objectRef, subresource: 'status' } }],
  ['a creation', { verb: 'create' }],
  ['a write that changes nothing', { responseObject: machineSet(aws('start')) }],
])('%s is no write', (_, rest) => expect(written([['ops', 'other', rest]])).toEqual([]));

test('the impersonated account is the actor', () => {
  expect(written([['proxy', 'other', { impersonatedUser: { username: 'ops' } }]])).toEqual(['ops other']);
});

test('at level Request, the value comes from the object or patch that was sent', () => {
  expect(
    written([
      ['a', undefined, { verb: 'update', requestObject: machineSet(aws('1')) }],
      ['b', undefined, { requestObject: { spec: machineSet({ ami: { id: '2' } }).spec } }],
      ['c', undefined, { requestObject: [{ op: 'replace', path: `/${AMI.join('/')}`, value: '3' }] }],
      ['d', undefined, { requestObject: { metadata: { labels: { a: 'b' } } } }],
      ['e', undefined, { requestObject: [{ op: 'test', path: `/${AMI.join('/')}`, value: '4' }] }],
    ]),
  ).toEqual(['a 1', 'b 2', 'c 3']);
});

test('an autoscaler writes through scale', () => {
  const scale = (spec) => ({
    verb: 'update',
    objectRef: { ...objectRef, subresource: 'scale' },
    responseObject: { kind: 'Scale', spec },
  });
  const steps = repeat(3, [
    ['argocd', undefined, scale({ replicas: 2 })],
    ['hpa', undefined, scale({})],
  ]);
  expect(read(events(steps)).writes.slice(0, 2)).toMatchObject([
    { field: 'spec.replicas', actor: 'hpa', from: '2', to: '0' },
    { actor: 'argocd', to: '2' },
  ]);
});

test('writes within a millisecond keep their order', () => {
  const at = (micros) => ({ stageTimestamp: `2026-03-01T11:59:00.000${micros}Z` });
  expect(
    written([
      ['second', '2', at(900)],
      ['first', '1', at(100)],
    ]),
  ).toEqual(['first 1', 'second 2']);
});

test('a write without values is a gap, and its change is not pinned on the next writer', () => {
  const report = read(lines(events([['a', 'start'], ['b'], ['c', 'other']])));
  expect(report).toMatchObject({ writes: [], gaps: [{ resource: MACHINE_SET, from: minutesAgo(29) }] });
});

test.each([
  ['only metadata', lines(events([['a'], ['b']])), /level RequestResponse/],
  ['nothing', '\n', /empty/],
  ['objects', machineSet(aws('a')), /not a Kubernetes audit event: "auditID"/],
])('a log of %s is refused', (_, content, message) => expect(refusal(() => read(content))).toMatch(message));

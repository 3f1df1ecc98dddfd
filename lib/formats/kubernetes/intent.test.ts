import { describe, expect, test } from 'vitest';
import { clusterAfter, FIGHT, minutesAgo, repeat } from '@/lib/checks/controller/controller.testkit';
import { imported } from '../format.testkit';
import {
  AMI,
  aws,
  AZURE_IMAGE,
  clusterOperator,
  controlPlaneMachineSet,
  machineConfiguration,
  machineManager,
  machineSet,
  MCC,
  onArchitecture,
  owns,
  streamConfigMap,
} from './kubernetes.testkit';
import { kubernetesObjects } from './objects';

const read = (...objects) => imported(kubernetesObjects, objects.flat(), { observedAt: minutesAgo(0) });
const stateOf = (...objects) => read(...objects).states[0];
const dated = (object, ago, path = ['data']) => ({
  ...object,
  metadata: { ...object.metadata, managedFields: [owns('someone', path, { ago })] },
});

const release = (version, conditions = []) =>
  clusterOperator({ versions: [{ name: 'operator', version }], conditions });
const degraded = (status) => ({ type: 'BootImageUpdateDegraded', status });
const pass = (ago, status = 'False') => ({
  type: 'BootImageUpdateProgressing',
  status,
  message: 'Reconciled 1 of 1 MAPI MachineSets',
  lastTransitionTime: minutesAgo(ago),
});
const enrolled = (...conditions) =>
  machineConfiguration({
    status: { managedBootImagesStatus: { machineManagers: [machineManager('All')] }, conditions },
  });
const optedOut = (...machineManagers) => machineConfiguration({ spec: { managedBootImages: { machineManagers } } });
const setBy = (actor, image, ago) =>
  machineSet(aws(image), { ...onArchitecture('amd64'), managedFields: [owns(actor, AMI, { ago })] });
const turns = (steps, ago) => steps.map(([actor, image], index) => setBy(actor, image, ago - index));

describe('a machine set that the controller skips', () => {
  const gcp = (image) => machineSet({ kind: 'GCPMachineProviderSpec', disks: [{ boot: true, image }] });
  const stream = (name) => machineSet(aws('a'), { labels: { 'machineconfiguration.openshift.io/osstream': name } });
  const secure = machineSet({
    kind: 'AzureMachineProviderSpec',
    image: AZURE_IMAGE,
    securityProfile: { settings: { securityType: 'TrustedLaunch' } },
  });
  const windows = machineSet(aws('a'));
  windows.spec.template.metadata = { labels: { 'machine.openshift.io/os-id': 'Windows' } };

  test.each([
    ['owned', machineSet(aws('a'), { ownerReferences: [{ name: 'pool' }] }), '4.17.0'],
    ['windows', windows, '4.17.0'],
    ['os-stream', stream('rhel-10'), '4.22.0'],
    ['os-stream', stream('rhel-10'), '5.0.0'],
    [undefined, stream('rhel-10'), '4.21.9'],
    [undefined, stream('rhel-9'), '4.22.0'],
    ['security-type', secure, '4.21.0'],
    [undefined, secure, '4.20.0'],
    ['custom-image', gcp('projects/mine/global/images/golden'), '4.19.0'],
    [undefined, gcp('projects/mine/global/images/golden'), '4.17.0'],
    [undefined, gcp('projects/rhcos-cloud/global/images/rhcos-412'), '4.19.0'],
    ['custom-image', machineSet({ ...aws(), ami: { filters: [{ name: 'tag:Name' }] } }), '4.19.0'],
  ])('case %#: %s', (skipped, object, version) => {
    const state = stateOf(object, enrolled(), release(version));
    expect([state.skipped, state.managed]).toEqual([skipped, !skipped]);
  });

  test('the control plane is opted out only if the spec says so', () => {
    const controlPlane = controlPlaneMachineSet(aws('a'));
    expect(stateOf(controlPlane, enrolled()).skipped).toBe('not-enrolled');
    const state = stateOf(controlPlane, optedOut(machineManager('None', 'controlplanemachinesets')));
    expect([state.skipped, state.managed]).toEqual([undefined, false]);
  });

  const custom = setBy('kubectl-edit', 'ami-custom', 100);
  const afterFight = (last) => [...turns(repeat(3, FIGHT), 200), last];

  test.each([
    ['a pass that left it', 'custom-image', custom, [degraded('False'), pass(99)]],
    ['a pass from before it was set', undefined, custom, [degraded('False'), pass(101)]],
    ['a pass that failed', undefined, custom, [degraded('True'), pass(99)]],
    ['a pass under way', undefined, afterFight(custom), [degraded('False'), pass(99, 'True')]],
    ['a pass a moment ago', undefined, setBy('ci', 'ami-x', 2), [degraded('False'), pass(1)]],
    ['no sign of the controller', undefined, custom, [degraded('False')]],
    ['a fight that it ended', 'custom-image', afterFight(custom), [degraded('False')]],
    ['a fight over it', undefined, afterFight(setBy('ci', 'ami-old', 100)), [degraded('False'), pass(99)]],
  ])('an AMI with %s: %s', (_, skipped, sets, conditions) => {
    expect(stateOf(sets, streamConfigMap(), enrolled(...conditions)).skipped).toBe(skipped);
  });

  test('is no fight that the controller has given up', () => {
    const report = read(afterFight(custom), streamConfigMap(), enrolled(degraded('False')));
    expect(clusterAfter(report).findings()).toEqual([]);
  });

  test('an old AMI is not taken for a custom one when the stream is newer than the last pass', () => {
    const state = stateOf(custom, dated(streamConfigMap(), 50), enrolled(degraded('False'), pass(99)));
    expect(state).toMatchObject({ managed: true, target: 'ami-new' });
  });
});

describe("an AMI that the controller wrote, and that is not the stream's", () => {
  const written = setBy(MCC, 'ami-marketplace', 100);
  const healthy = (passedAgo) => enrolled(degraded('False'), pass(passedAgo));

  test.each([
    ['with no times', 'ami-marketplace', streamConfigMap(), enrolled()],
    ['after the stream changed', 'ami-marketplace', dated(streamConfigMap(), 500), enrolled()],
    ['before the stream changed', 'ami-new', dated(streamConfigMap(), 50), healthy(99)],
    ['and kept in a pass after the stream changed', 'ami-marketplace', dated(streamConfigMap(), 50), healthy(40)],
    ['before an opt-out', 'ami-new', streamConfigMap(), optedOut(machineManager('None'))],
  ])('%s has the target %s', (_, target, stream, configuration) => {
    expect(stateOf(written, stream, configuration).target).toBe(target);
  });

  test('ends a fight once it has stood for an hour', () => {
    const fight = turns(repeat(3, [FIGHT[0], [MCC, 'ami-marketplace']]), 200);
    const prod = clusterAfter({ ...read(fight, streamConfigMap(), enrolled()), observedAt: minutesAgo(190) });
    expect(prod.finding().evidence).toMatchObject({ gaveUp: false, target: 'ami-marketplace' });
    prod.send(0, read(fight.at(-1), streamConfigMap(), enrolled()));
    expect(prod.endings).toEqual(['fixed']);
  });
});

test('managedFields date an opt-out, and a wrong image only if every part has a time', () => {
  const old = setBy('installer', 'ami-old', 900);
  const out = dated(optedOut(machineManager('None')), 300, ['spec', 'managedBootImages', 'machineManagers']);
  expect(stateOf(old, out).optedOutSince).toBe(minutesAgo(300));
  const stream = dated(streamConfigMap(), 200);
  expect(stateOf(old, stream, dated(enrolled(), 400)).offTargetSince).toBe(minutesAgo(200));
  expect(stateOf(old, stream, enrolled()).offTargetSince).toBeUndefined();
});

test('the operator tells of an upgrade and of the skew, which it does not check while the controller is busy', () => {
  const operator = release('4.22.1', [
    { type: 'Progressing', status: 'True' },
    { type: 'Upgradeable', status: 'True' },
  ]);
  expect(read(operator)).toMatchObject({ cluster: { isUpgrading: true }, conditions: [{ type: 'Upgradeable' }] });
  expect(read(operator, enrolled(pass(1, 'True'))).conditions).toEqual([]);
});

test.each([
  ['m6i.xlarge', 'ami-old', 'ami-new'],
  ['g4dn.xlarge', 'ami-old', 'ami-new'],
  ['m7gd.xlarge', 'ami-old', 'ami-new-arm'],
  ['unheard-of', 'ami-new-arm', 'ami-new-arm'],
])('with no annotation, %s on %s has the target %s', (instanceType, image, target) => {
  expect(stateOf(machineSet({ ...aws(image), instanceType }), streamConfigMap()).target).toBe(target);
});

test('a vSphere template is on target once the controller has made a pass and left it', () => {
  const template = machineSet(
    { kind: 'VSphereMachineProviderSpec', template: 'rhcos-1' },
    { managedFields: [owns('installer', [...AMI.slice(0, -2), 'template'], { ago: 100 })] },
  );
  const after = (...conditions) => stateOf(template, enrolled(...conditions), release('4.20.0'));
  expect(after(pass(50), degraded('False'))).toMatchObject({ target: 'rhcos-1', managed: true });
  expect(after(pass(150), degraded('False'))).toMatchObject({ targetUnknown: true });
  expect(after(pass(50), degraded('True'))).toMatchObject({ targetUnknown: true });
});

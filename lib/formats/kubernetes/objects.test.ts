import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  clusterAfter,
  FIGHT,
  hotLoopError,
  KEY,
  MACHINE_SET,
  minutesAgo,
  repeat,
} from '@/lib/checks/controller/controller.testkit';
import { bytes, imported, refusal, resultOrRefusal } from '../format.testkit';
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

const read = (content) => imported(kubernetesObjects, content);
const keysAfter = (content) =>
  clusterAfter(read(content))
    .findings()
    .map(({ key }) => key);
const stateOf = (...objects) => read(objects).states[0];
const lines = (values) => values.map((value) => JSON.stringify(value)).join('\n');
const PROVIDER = AMI.slice(0, -2);

const versions = repeat(4, FIGHT).map(([actor, image], index) =>
  machineSet(aws(image), {
    uid: 'u',
    resourceVersion: String(index + 8),
    managedFields: [owns(actor, AMI, { ago: 30 - index })],
  }),
);

describe('writes', () => {
  const yaml = versions.map((object) => stringify(object)).join('---\n');
  test.each([
    ['indented objects', versions.map((object) => JSON.stringify(object, null, 4)).join('\n')],
    [
      'watch events',
      lines([
        ...versions.map((object, index) => ({ type: index ? 'MODIFIED' : 'ADDED', object })),
        { type: 'BOOKMARK', object: {} },
      ]),
    ],
    ['a list', { apiVersion: 'v1', kind: 'List', items: versions }],
    [
      "the API's list",
      {
        apiVersion: versions[0].apiVersion,
        kind: 'MachineSetList',
        items: versions.map(({ metadata, spec }) => ({ metadata, spec })),
      },
    ],
    ['YAML', yaml],
    ['YAML from PowerShell', Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['a stream that repeats itself', lines([...versions, ...versions])],
  ])('%s', (_, content) => {
    const { writes } = read(content);
    expect(writes.map(({ actor, to }) => [actor, to])).toEqual(repeat(4, FIGHT).slice(1));
    expect(writes[0]).toMatchObject({ resource: MACHINE_SET, field: 'bootImage', from: 'ami-old', at: minutesAgo(29) });
    expect(writes.map(({ id }) => id)).toEqual(read(versions).writes.map(({ id }) => id));
  });

  test('a listing, a status update and a new object under an old name are none', () => {
    const status = {
      ...versions[0],
      metadata: { ...versions[0].metadata, resourceVersion: '99' },
      status: { replicas: 2 },
    };
    expect(read([versions[0], status, machineSet(aws('ami-x'), { uid: 'other' })]).writes).toEqual([]);
  });

  test('without managedFields the actor is unknown', () => {
    expect(read([machineSet(aws('a')), machineSet(aws('b'))]).writes).toMatchObject([
      { actor: 'unknown', from: 'a', to: 'b' },
    ]);
  });

  test('writes within one second keep their order', () => {
    const { writes } = read(
      ['a', 'b', 'c', 'd'].map((image) => machineSet(aws(image), { managedFields: [owns(image, AMI)] })),
    );
    expect(writes.map(({ at }) => Date.parse(at) % 1000)).toEqual([0, 1, 2]);
  });

  test('a deletion is a state, and an expired watch a gap', () => {
    const events = [
      ...versions.slice(0, 2),
      { type: 'ERROR', object: { kind: 'Status', code: 410 } },
      versions[2],
      { type: 'DELETED', object: versions[2] },
    ];
    expect(read(lines(events))).toMatchObject({
      states: [{ resource: MACHINE_SET, field: 'bootImage', deleted: true }],
      gaps: [{ from: minutesAgo(29), to: minutesAgo(28) }],
    });
  });
});

describe('images and targets', () => {
  const gcp = {
    kind: 'GCPMachineProviderSpec',
    disks: [
      { boot: false, image: 'data' },
      { boot: true, image: 'old' },
    ],
  };
  const azure = (image) => ({
    kind: 'AzureMachineProviderSpec',
    image: { resourceID: '', type: 'MarketplaceNoPlan', ...image },
  });
  const AZURE_TEXT = 'azureopenshift:aro4:420-v2:9.6.2 (MarketplaceNoPlan)';

  test.each([
    ['AWS', aws('ami-old'), 'amd64', { value: 'ami-old', target: 'ami-new' }],
    ['AWS on Arm', aws('ami-old'), 'arm64', { target: 'ami-new-arm' }],
    ['AWS, architecture not given', aws('ami-new-arm'), undefined, { target: 'ami-new-arm' }],
    ['AWS, architecture not given and off target', aws('ami-old'), undefined, { targetUnknown: true }],
    [
      'GCP',
      gcp,
      'amd64',
      {
        value: 'old',
        target: 'projects/rhcos-cloud/global/images/rhcos-new',
        location: { pointer: `/${PROVIDER.join('/')}/disks/1/image` },
      },
    ],
    ['Azure', azure(AZURE_IMAGE), 'amd64', { value: AZURE_TEXT, target: AZURE_TEXT }],
    ['Azure, off target', azure({ ...AZURE_IMAGE, version: '1' }), 'amd64', { target: AZURE_TEXT }],
    [
      'Azure, uploaded',
      azure({ resourceID: '/images/x' }),
      'amd64',
      { target: AZURE_TEXT.replace('420-v2', 'aro_420') },
    ],
    ['Azure, of another publisher', azure({ ...AZURE_IMAGE, publisher: 'p' }), 'amd64', { targetUnknown: true }],
    [
      'vSphere',
      { kind: 'VSphereMachineProviderSpec', template: 'rhcos-1' },
      'amd64',
      { value: 'rhcos-1', targetUnknown: true },
    ],
  ])('%s', (_, provider, architecture, expected) => {
    expect(
      stateOf(machineSet(provider, architecture && onArchitecture(architecture)), streamConfigMap()),
    ).toMatchObject(expected);
  });

  test('the control plane', () => {
    expect(stateOf(controlPlaneMachineSet(aws('ami-old')))).toMatchObject({
      resource: 'controlplanemachinesets/openshift-machine-api/cluster',
      value: 'ami-old',
    });
  });

  test('where the stream cannot tell, the target is what the controller last wrote', () => {
    expect(stateOf(...versions.slice(0, 3))).toMatchObject({
      value: 'ami-old',
      target: 'ami-new',
      owner: 'argocd-controller',
    });
  });

  test('another platform is left alone', () => {
    expect(read(machineSet({ kind: 'NutanixMachineProviderConfig', image: { name: 'x' } })).states).toEqual([]);
  });

  test('one snapshot of a degraded cluster names the rival', () => {
    const conditions = [{ type: 'BootImageUpdateDegraded', status: 'True', message: hotLoopError('worker-a') }];
    const { evidence } = clusterAfter(read([versions[0], machineConfiguration({ status: { conditions } })])).finding();
    expect([evidence.rivals, evidence.gaveUp]).toEqual([['argocd-controller'], true]);
    expect(evidence.actors).not.toContain(MCC);
  });
});

describe('enrolment', () => {
  const inStatus = (...machineManagers) => ({ status: { managedBootImagesStatus: { machineManagers } } });
  const inSpec = (...machineManagers) => ({ spec: { managedBootImages: { machineManagers } } });
  const partial = (selector) => inStatus(machineManager('Partial', 'machinesets', selector));
  const expression = (operator, values?) => partial({ matchExpressions: [{ key: 'team', operator, values }] });

  test.each([
    ['All', inStatus(machineManager('All')), '4.20.0', true],
    ['None', inSpec(machineManager('None')), undefined, false],
    [
      'the status over the spec',
      { ...inSpec(machineManager('None')), ...inStatus(machineManager('All')) },
      '4.20.0',
      true,
    ],
    ['an empty list', inSpec(), '4.18.2', false],
    ['no list on 4.17', {}, '4.17.0', false],
    ['no list on a later version', {}, '4.20.0', undefined],
    [
      'only the control plane in the spec',
      inSpec(machineManager('All', 'controlplanemachinesets')),
      '4.21.0',
      undefined,
    ],
    ['matching labels', partial({ matchLabels: { team: 'a' } }), '4.20.0', true],
    ['other labels', partial({ matchLabels: { team: 'b' } }), '4.20.0', false],
    ['In', expression('In', ['a']), '4.20.0', true],
    ['NotIn', expression('NotIn', ['a']), '4.20.0', false],
    ['Exists', expression('Exists'), '4.20.0', true],
    ['DoesNotExist', expression('DoesNotExist'), '4.20.0', false],
    ['a list that cannot be read', inStatus('nonsense'), '4.20.0', undefined],
  ])('%s', (_, configuration, version, managed) => {
    const operator = clusterOperator({ versions: [{ name: 'operator', version }] });
    expect(
      stateOf(machineSet(aws('a'), { labels: { team: 'a' } }), machineConfiguration(configuration), operator).managed,
    ).toBe(managed);
  });

  test('a machine set with an owner is not managed', () => {
    expect(stateOf(machineSet(aws('a'), { ownerReferences: [{ name: 'pool' }] })).managed).toBe(false);
  });

  test('an opt-out covers what a condition still names', () => {
    const conditions = [{ type: 'BootImageUpdateDegraded', status: 'True', message: hotLoopError('worker-a') }];
    expect(keysAfter(machineConfiguration({ ...inSpec(machineManager('None')), status: { conditions } }))).toEqual([]);
  });

  test('the remedy is told the version, the managers and the skew mode', () => {
    const status = { ...inStatus(machineManager('All')).status, bootImageSkewEnforcementStatus: { mode: 'Automatic' } };
    expect(
      read([machineConfiguration({ status }), clusterOperator({ versions: [{ name: 'operator', version: '4.22.1' }] })])
        .cluster,
    ).toEqual({
      version: '4.22.1',
      machineManagers: [machineManager('All')],
      skewMode: 'Automatic',
    });
  });
});

describe('conditions', () => {
  const header = (controlPlane) =>
    `0 Degraded MAPI MachineSets | ${controlPlane} Degraded ControlPlaneMachineSets | 0 Degraded CAPI MachineSets | 0 CAPI MachineDeployments`;
  const withCondition = (status, message) =>
    machineConfiguration({ status: { conditions: [{ type: 'BootImageUpdateDegraded', status, message }] } });
  const wordings = [
    '1 Degraded MAPI MachineSets | 0 Degraded CAPI MachineSets | 0 CAPI MachineDeployments',
    header(0),
    header(0).replace('0 CAPI MachineD', '0 Degraded CAPI MachineD'),
  ].map((text) => `${text} | Error(s): ${hotLoopError('worker-a')}`);

  test.each(wordings)('%s', (message) => {
    expect(keysAfter(withCondition('True', message))).toEqual([KEY]);
    for (const prefix of ['Failed to resync 4.20.0 because', 'Unable to apply 4.21.0']) {
      const conditions = [
        { type: 'Degraded', status: 'True', message: `${prefix}: bootimage update failed: ${message}` },
      ];
      expect(keysAfter(clusterOperator({ conditions }))).toEqual([KEY]);
    }
  });

  test('several machine sets among other errors', () => {
    const errors = [
      hotLoopError('worker-a'),
      'error syncing MAPI MachineSet x: timeout, retrying',
      hotLoopError('eu.b-2'),
    ];
    expect(keysAfter(withCondition('True', `${header(0)} | Error(s): [${errors.join(', ')}]`))).toEqual([
      KEY,
      KEY.replace('worker-a', 'eu.b-2'),
    ]);
  });

  test('a control-plane count behind False is degraded, not a proven loop, until it is zero', () => {
    const prod = clusterAfter(read(withCondition('False', header(1))));
    expect(prod.findings()).toMatchObject([
      { check: 'controller.degraded', facet: 'ControlPlaneBootImageUpdateDegraded' },
    ]);
    prod.send(0, read(withCondition('False', header(0))));
    expect(prod.findings()).toEqual([]);
  });

  test('a control-plane loop that is named only for a moment is caught', () => {
    const moment = withCondition(
      'True',
      `${header(1)} | Error(s): ${hotLoopError('cluster', 'ControlPlaneMachineSet')}`,
    );
    expect(keysAfter([moment, withCondition('False', header(1))])).toContain(
      'controlplanemachinesets/openshift-machine-api/cluster#bootImage',
    );
  });
});

describe('other files', () => {
  test.each([
    ['', /empty/],
    ['error: You must be logged in to the server', /not a Kubernetes object: "apiVersion"/],
    [{ kind: 'Status', apiVersion: 'v1', status: 'Failure', code: 403 }, /error from the API server/],
    [{ kind: 'List', items: [{ apiVersion: 'v1', kind: 'Pod' }] }, /"items.0.metadata"/],
    [lines(versions).slice(0, -9), /line 8/],
  ])('%j is refused', (content, message) => expect(refusal(() => read(content))).toMatch(message));

  test("a Secret's data goes nowhere", () => {
    const secret = (password) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, data: { password } });
    expect(read([secret('a'), secret('b')])).toMatchObject({ writes: [], states: [], conditions: [] });
  });

  test('any damage to an object gives a report or a refusal', () => {
    const objects = [
      versions[1],
      streamConfigMap(),
      machineConfiguration({
        status: {
          conditions: [{ type: 'Degraded', status: 'True' }],
          managedBootImagesStatus: { machineManagers: [machineManager('All')] },
        },
      }),
    ];
    fc.assert(
      fc.property(fc.nat(110), fc.jsonValue({ maxDepth: 2 }), (position, junk) => {
        let seen = 0;
        const damaged = JSON.stringify([versions[0], ...objects], (_, value) => (seen++ === position ? junk : value));
        const result = resultOrRefusal(() =>
          kubernetesObjects.read(bytes(damaged), { observedAt: minutesAgo(0), labels: {} }),
        );
        expect(typeof result === 'string' || result.kind === 'controller').toBe(true);
      }),
      { seed: 7, numRuns: 1000 },
    );
  });
});

test("an operator's overlong or garbled status does not cost the cluster its report", () => {
  const long = 'x\0'.repeat(200);
  const items = [
    clusterOperator({
      conditions: [{ type: `${long}Degraded`, status: long }],
      versions: [{ name: 'operator', version: long }],
    }),
    machineConfiguration({ status: { bootImageSkewEnforcementStatus: { mode: long } } }),
  ];
  const { conditions, cluster } = imported(kubernetesObjects, { kind: 'List', items });
  expect(conditions).toMatchObject([{ type: expect.stringMatching(/␀Degraded$/) }]);
  expect([cluster.version.length, cluster.skewMode.length]).toEqual([64, 32]);
});

test("a state says since when its value has stood, if its owner's time is there", () => {
  const sinceOf = (metadata) => read(machineSet(aws('ami-new'), metadata)).states[0].since;
  expect([sinceOf({ managedFields: [owns(MCC, AMI, { ago: 90 })] }), sinceOf({})]).toEqual([minutesAgo(90), undefined]);
});

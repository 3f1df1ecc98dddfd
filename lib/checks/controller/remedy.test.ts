import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { clusterAfter, condition, hotLoopError, repeat, writes } from './controller.testkit';
import { remedyFor } from './remedy';

const manager = (resource, selection) => ({ apiGroup: 'machine.openshift.io', resource, selection });
const [ALL, NONE] = [{ mode: 'All' }, { mode: 'None' }];
const PARTIAL = { mode: 'Partial', partial: { machineResourceSelector: { matchLabels: { team: "o'neil $HOME" } } } };
const CONTROL_PLANE = 'controlplanemachinesets/openshift-machine-api/cluster';

function fight({ rival = 'argocd-controller', owner = 'machine-config-controller', cluster, client, ...where } = {}) {
  const list = writes(
    repeat(3, [
      [rival, 'ami-old'],
      [owner, 'ami-new'],
    ]),
    where,
  );
  const finding = clusterAfter({
    writes: list.map((write) => (write.actor === rival ? { ...write, client } : write)),
    cluster,
  }).finding();
  return { ...finding, steps: remedyFor(finding.cause, finding.evidence) };
}

/** The arguments that a shell hands to the program. */
const argumentsOf = (command) =>
  execFileSync('sh', ['-c', `oc() { printf '%s\\0' "$@"; }; kubectl() { oc "$@"; }; ${command}`], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);

const patchesOf = ({ actions }) =>
  actions
    .filter(({ command }) => command.startsWith('oc patch'))
    .map(({ command }) => JSON.parse(argumentsOf(command).at(-1)).spec);
const managers = (...machineManagers) => ({ managedBootImages: { machineManagers } });

test('the three steps keep the other managers, and restore the selection', () => {
  const other = manager('controlplanemachinesets', ALL);
  const { steps, remediation } = fight({
    cluster: { version: '4.21.3', machineManagers: [manager('machinesets', PARTIAL), other] },
  });
  expect(steps.map(({ title }) => title)).toEqual(['Opt out', 'Fix the rival', 'Opt back in']);
  expect(patchesOf(steps[0])).toEqual([managers(other, manager('machinesets', NONE))]);
  expect(patchesOf(steps[2])).toEqual([managers(other, manager('machinesets', PARTIAL))]);
  for (const step of [steps[0], steps[2]]) expect(remediation).toContain(`\n${step.actions[0].command}\n`);
});

test('a control-plane opt-out does not enrol the workers, and needs no change of skew mode', () => {
  const workers = manager('machinesets', NONE);
  const cluster = {
    version: '4.22.0',
    skewMode: 'Automatic',
    machineManagers: [workers, manager('controlplanemachinesets', ALL)],
  };
  expect(patchesOf(fight({ cluster, resource: CONTROL_PLANE }).steps[0])).toEqual([
    managers(workers, manager('controlplanemachinesets', NONE)),
  ]);
});

test.each(['4.17.9', '4.18.0-rc.1'])('%s has no mode None', (version) => {
  expect(patchesOf(fight({ cluster: { version, machineManagers: [manager('machinesets', ALL)] } }).steps[0])).toEqual([
    managers(),
  ]);
});

test('automatic skew enforcement is turned off first and restored last', () => {
  const { steps } = fight({
    cluster: { version: '4.22.1', skewMode: 'Automatic', machineManagers: [manager('machinesets', ALL)] },
  });
  expect(patchesOf(steps[0])).toEqual([{ bootImageSkewEnforcement: NONE }, managers(manager('machinesets', NONE))]);
  expect(steps[0].actions[1].command).toMatch(/^oc wait /);
  expect(patchesOf(steps[2]).at(-1)).toEqual({ bootImageSkewEnforcement: null });
});

test('with nothing known of the cluster, the command reads its managers and the text names the versions', () => {
  const [optOut] = fight().steps[0].actions;
  expect(optOut.command).toContain('$(oc get machineconfiguration cluster -o json | jq');
  expect(optOut.text).toMatch(/4\.17.*4\.22/);
});

test.each([
  [
    'argocd-controller',
    undefined,
    /Argo CD.*jsonPointers: - \/spec\/template\/spec\/providerSpec\/value\/ami\/id.*RespectIgnoreDifferences=true/,
  ],
  [
    'system:serviceaccount:openshift-gitops:deployer',
    undefined,
    /Argo CD.*group: machine.openshift.io kind: MachineSet name: worker-a/,
  ],
  ['kustomize-controller', undefined, /Kustomization.*ignore: - paths: .* target:/],
  ['helm-controller', undefined, /HelmRelease.*driftDetection/],
  ['config-policy-controller', undefined, /ACM policy.*inform/],
  ['Terraform', undefined, /computed_fields/],
  ['kubectl-edit', undefined, /a person/],
  ['ops@example.com', 'oc', /a person/],
  ['unknown', undefined, /does not show who.*kubernetes-audit/],
  ['octopus', undefined, /Find what runs as `octopus`/],
])('%s gets its own fix', (rival, client, fix) =>
  expect(fight({ rival, client }).remediation.replace(/\s+/g, ' ')).toMatch(fix),
);

test('against an autoscaler, the other side is the rival and there is nothing to opt out of', () => {
  const { evidence, remediation } = fight({
    owner: 'kube-controller-manager',
    resource: 'deployments/shop/web',
    field: 'spec.replicas',
  });
  expect(evidence.rivals).toEqual(['argocd-controller']);
  expect(remediation).toMatch(/group: apps[^]*- \/spec\/replicas[^]*1 replica once/);
  expect(remediation).not.toContain('machineconfiguration');
});

test('a loop known only from a condition says how to find the rival', () => {
  expect(clusterAfter({ conditions: [condition('True', hotLoopError('worker-a'))] }).finding().remediation).toContain(
    'kubectl get machinesets.machine.openshift.io/worker-a -n openshift-machine-api -o yaml --show-managed-fields',
  );
});

test('names stay text in a command', () => {
  const { steps } = fight({ rival: 'octopus', resource: "--raw/$(echo ns)/it's; echo", field: 'spec.x' });
  expect(argumentsOf(steps[0].actions.at(-1).command).slice(0, 4)).toEqual([
    'get',
    "raw/it's; echo",
    '-n',
    '$(echo ns)',
  ]);
});

test('a name cannot add a command of its own', () => {
  const { remediation } = fight({
    rival: 'x`\n```sh\necho hello\n```\n4. More',
    resource: 'deployments/a/b\n```',
    field: 'spec.x',
  });
  expect(remediation.match(/^(```sh|\d\. .*)$/gm)).not.toContain('4. More');
  expect(remediation).not.toMatch(/^echo/m);
});

const RIVALS = [
  'argocd-controller',
  'kustomize-controller',
  'helm-controller',
  'config-policy-controller',
  'Terraform',
];

test.each([
  { resource: 'deployments/shop/web', field: 'spec.template.spec.containers[name=app].image' },
  { resource: 'widgets/shop/web', field: 'spec.size' },
  { resource: 'machinesets/openshift-machine-api/a', field: 'a b' },
])('no remedy for $field of $resource has a blank to fill in', (where) => {
  for (const rival of RIVALS) {
    const { remediation } = fight({ rival, ...where });
    expect(remediation).not.toMatch(/PATH|GROUP|KIND|_FIELD|undefined|jsonPointers|paths:/);
    expect(remediation).toContain(`\`${rival}\``);
  }
});

test('a path with a quoted key or an index becomes a pointer', () => {
  const { remediation } = fight({ resource: 'deployments/shop/web', field: 'metadata.annotations["a.io/b"].c[2]' });
  expect(remediation).toContain('- /metadata/annotations/a.io~1b/c/2\n');
});

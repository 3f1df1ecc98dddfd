import { afterAll, beforeAll, expect, test } from 'vitest';
import { remedyParts } from '@/components/issues/evidence/remedy-parts';
import { startProxy } from '@/lib/base/proxy.testkit';
import { HOUR_MS } from '@/lib/base/time';
import { clusterAfter, hotLoopError, repeat, writes } from '@/lib/checks/controller/controller.testkit';
import { remedyFor } from '@/lib/checks/controller/remedy';
import { pluralOf } from '@/lib/formats/kubernetes/object';
import { DEFAULT_KINDS } from '@/lib/senders/watcher/kinds';
import { controllersOn, DEPLOYER, FIGHTS, keyOf, OPERATOR, PRIVATE, WIDER_FIGHTS } from '../support/fights';
import { startKubernetes } from '../support/kubernetes';
import {
  accountOf,
  actorsOn,
  CONFIGURATION,
  CONTROL_PLANES,
  CONTROLLER,
  enrolled,
  installOpenShift,
  installWatcherAccount,
  MACHINE_SETS,
  OPERATORS,
} from '../support/openshift';
import { describeOnKubernetes, newSubject, PATIENTLY } from '../support/watcher';

const ACCOUNT = 'system:serviceaccount:bootwatch:bootwatch-watcher';
const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
const REPLICAS_CONFIG =
  'watch:\n  - { apiVersion: apps/v1, kind: Deployment, namespace: default, fields: [spec.replicas] }\n';

const deployment = (name, replicas) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'app', image: 'app' }] } },
  },
});

describeOnKubernetes('the watcher', () => {
  let kube, actors, leastRights;

  beforeAll(async () => {
    const auditRules = [
      { level: 'Metadata', users: [ACCOUNT] },
      { level: 'RequestResponse', users: ['admin'], verbs: ['create', 'update', 'patch'] },
      { level: 'Metadata', users: ['admin'], resources: [{ group: '', resources: ['secrets'] }] },
    ];
    kube = await startKubernetes({ auditRules });
    actors = actorsOn(kube);
    await installOpenShift(kube);
    await actors.syncStatus();
    leastRights = kube.kubeconfig({ token: await installWatcherAccount(kube) });
  }, 300_000);
  afterAll(() => kube?.stop());

  async function watched(kubeconfig = leastRights, options = {}) {
    const cluster = newSubject();
    const watcher = cluster.watch(kubeconfig, options);
    await watcher.reporting();
    return { ...cluster, watcher };
  }

  /** Runs a step's commands as a person would, with the operator updating the status after each. */
  async function follow({ actions }) {
    for (const { command } of actions) {
      await kube.shell(command);
      await actors.syncStatus();
    }
    return (await kube.call('GET', CONFIGURATION)).spec;
  }

  test('the origin case: a warning, then the controller gives up, then the remedy resolves it', async () => {
    await actors.create('origin');
    const { expectLoop, findings, watcher } = await watched();
    await actors.fight('origin', 3);
    await expectLoop('origin', {
      severity: 'warning',
      evidence: { rounds: 3, gaveUp: false, value: 'ami-new', target: 'ami-new' },
    });

    await kube.shell(`kubectl patch machineset origin -n openshift-machine-api --field-manager kubectl-edit --type merge \
      -p '{"spec":{"template":{"spec":{"providerSpec":{"value":{"ami":{"id":"ami-mine"}}}}}}}'`);
    const rivals = ['argocd-controller', 'kubectl-edit'];
    await expectLoop('origin', {
      severity: 'critical',
      evidence: { rounds: 3, gaveUp: true, value: 'ami-mine', rivals },
    });
    await actors.setCondition('True', `1 Degraded MAPI MachineSets | Error(s): ${hotLoopError('origin')}`);
    const { cause, evidence, remediation } = await expectLoop('origin', {
      evidence: { namedBy: [expect.any(String)] },
    });
    expect(await findings()).toHaveLength(1);

    const [optOut, , optBackIn] = remedyFor(cause, evidence);
    for (const { command } of [...optOut.actions, ...optBackIn.actions]) expect(remediation).toContain(command);
    await expect(kube.shell(optOut.actions.at(-1).command)).rejects.toThrow(/Automatic mode/);
    const { managedBootImages } = await follow(optOut);
    expect(managedBootImages.machineManagers).toEqual([
      enrolled('controlplanemachinesets'),
      enrolled('machinesets', 'None'),
    ]);
    await expectLoop('origin', { state: 'resolved', resolution: 'unreported' });

    await actors.setCondition('False', '');
    expect(await follow(optBackIn)).toEqual({
      managedBootImages: { machineManagers: [enrolled('controlplanemachinesets'), enrolled('machinesets')] },
    });
    expect(await watcher.stop()).toBe(0);
    expect(await findings({ state: 'open' })).toEqual([]);
    expect(watcher.output()).not.toMatch(/Cannot|Skipping/);
  });

  test("the manifest's account can do no more than the watcher did", async () => {
    await watched();
    const requests = kube
      .auditLog()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const used = requests
      .filter(({ user, objectRef }) => user.username === ACCOUNT && objectRef)
      .map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`);
    const granted = JSON.parse(
      await kube.shell('kubectl get roles,clusterroles -A --field-selector metadata.name=bootwatch-watcher -o json'),
    )
      .items.flatMap(({ rules }) => rules)
      .flatMap(({ verbs, resources }) => verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`)));
    // This cluster lacks the kinds that add-ons bring.
    const isServed = (right) => !/deploymentconfigs|verticalpodautoscalers|scaledobjects/.test(right);
    expect(new Set(used)).toEqual(new Set(granted.filter(isServed)));
    const plurals = DEFAULT_KINDS.map(({ kind }) => `watch ${pluralOf(kind)}`);
    expect(granted).toEqual(expect.arrayContaining(plurals));
    expect(granted.filter((right) => !/^(list|watch) (?!secrets)/.test(right))).toEqual([]);
    await expect(
      kube.shell(`kubectl get configmaps -n openshift-machine-config-operator --as ${ACCOUNT}`),
    ).rejects.toThrow(/Forbidden/);
  });

  test('every platform, and the control plane', async () => {
    const azure = (version) => ({
      kind: 'AzureMachineProviderSpec',
      image: { publisher: 'p', offer: 'o', sku: 's', version },
    });
    const gcp = (name) => ({
      kind: 'GCPMachineProviderSpec',
      disks: [{ boot: false }, { boot: true, image: `projects/rhcos-cloud/global/images/rhcos-${name}` }],
    });
    const vsphere = (template) => ({ kind: 'VSphereMachineProviderSpec', template });
    const controlPlane = (id) => ({
      spec: {
        template: { machines_v1beta1_machine_openshift_io: { spec: { providerSpec: { value: { ami: { id } } } } } },
      },
    });
    const platforms = Object.entries({ azure, gcp, vsphere });
    for (const [name, provider] of platforms) await actors.create(name, provider('new'));
    await kube.call('POST', CONTROL_PLANES, {
      apiVersion: 'machine.openshift.io/v1',
      kind: 'ControlPlaneMachineSet',
      metadata: { name: 'cluster' },
      ...controlPlane('new'),
    });
    const { expectLoop } = await watched();

    for (let turn = 0; turn < 7; turn++) {
      const [manager, image] = turn % 2 ? [CONTROLLER, 'new'] : ['Terraform', 'old'];
      for (const [name, provider] of platforms) await actors.setProvider(manager, name, provider(image));
      await kube.call('PATCH', `${CONTROL_PLANES}/cluster?fieldManager=${manager}`, controlPlane(image));
    }
    for (const name of ['azure', 'gcp', 'vsphere', 'cluster']) {
      const { evidence } = await expectLoop(name, {
        evidence: { gaveUp: true, rivals: ['Terraform'], target: expect.stringContaining('new') },
      });
      expect(evidence.writes[0].coarse).toBe(name === 'gcp' || undefined);
    }
    await kube.call('DELETE', `${MACHINE_SETS}/gcp`);
    await expectLoop('gcp', { resolution: 'retired' });
  });

  test('a GitOps tool against an autoscaler is a fight, and the harmless cases are not', async () => {
    const apply = (name, replicas) =>
      kube.call(
        'PATCH',
        `${DEPLOYMENTS}/${name}?fieldManager=kustomize-controller&force=true`,
        deployment(name, replicas),
        { apply: true },
      );
    const scale = (name, replicas) =>
      kube.call('PATCH', `${DEPLOYMENTS}/${name}/scale?fieldManager=kube-controller-manager`, { spec: { replicas } });
    await Promise.all([
      apply('alone', 2),
      apply('fought', 2),
      ...['rollback', 'upgrades', 'idle'].map((name) => actors.create(name)),
    ]);
    const { expectLoop, findings } = await watched(kube.kubeconfig(), { config: REPLICAS_CONFIG });

    for (const [manager, image] of [
      ['ci', 'v2'],
      ['kubectl-edit', 'v1'],
      ['ci', 'v2'],
    ])
      await actors.setImage(manager, 'rollback', image);
    for (let turn = 0; turn < 24; turn++) {
      const manager = turn % 2 ? CONTROLLER : 'ci';
      await scale('alone', turn % 2 ? 3 : 8);
      await actors.setImage(manager, 'upgrades', `v${turn}`);
      await actors.setProvider(manager, 'idle', { ami: { id: 'ami-new' }, instanceType: manager });
      await kube.call('PATCH', `${MACHINE_SETS}/idle/status?fieldManager=${manager}`, {
        status: { replicas: turn % 2 },
      });
    }
    await actors.create('last');
    await actors.fight('last', 3);
    for (let round = 0; round < 4; round++) {
      await scale('fought', 5 + round);
      await apply('fought', 2);
    }
    const { remediation } = await expectLoop('fought', {
      severity: 'critical',
      evidence: { rivals: ['kustomize-controller'] },
    });
    expect(remediation).toContain('- /spec/replicas');
    await expectLoop('last', { severity: 'warning' });
    expect((await findings()).map(({ evidence }) => evidence.resource.split('/').at(-1)).sort()).toEqual([
      'fought',
      'last',
    ]);
  });

  test('a write that managedFields cannot explain has no actor', async () => {
    await actors.create('removed');
    const { expectLoop } = await watched();
    for (let round = 0; round < 3; round++) {
      await actors.setProvider('remover', 'removed', { ami: null });
      await actors.setImage(CONTROLLER, 'removed', 'ami-new');
    }
    await expectLoop('removed', {
      evidence: { rivals: ['unknown'] },
      summary: expect.stringContaining('an unknown actor'),
    });
  });

  test("other operators' conditions are an option, and a kind that is missing or forbidden is said so", async () => {
    await kube.call('PATCH', `${OPERATORS}/ingress/status`, {
      status: { conditions: [{ type: 'Degraded', status: 'True' }] },
    });
    const absent = '  - { apiVersion: example.com/v1, kind: Widget, fields: [spec.size] }\n';
    const forbidden = 'watch:\n  - { apiVersion: v1, kind: Pod, namespace: default, fields: ["*"] }\n';
    const [usual, all] = await Promise.all([
      watched(leastRights, { config: forbidden + absent }),
      watched(kube.kubeconfig(), { config: 'allOperators: true' }),
    ]);
    await expect.poll(all.findings, PATIENTLY).toMatchObject([{ key: 'clusteroperators/ingress#Degraded' }]);
    await expect
      .poll(usual.findings, PATIENTLY)
      .toMatchObject([
        { key: 'watchers/bootwatch#WatchDegraded', summary: expect.stringMatching(/Pod in default.*forbidden/) },
      ]);
    expect(usual.watcher.output().match(/^.*Widget.*$/gm)).toEqual([
      'Skipping Widget: the cluster has no such kind in example.com/v1.',
    ]);
  });

  test('a wrong token or config stops it with one line', async () => {
    const [token, secrets] = [
      newSubject().watch(leastRights, { env: { BOOTWATCH_TOKEN: 'wrong' } }),
      newSubject().watch(leastRights, { config: 'watch: [{apiVersion: v1, kind: Secret, fields: [data]}]' }),
    ];
    expect(await Promise.all([token.exited, secrets.exited])).toEqual([2, 2]);
    expect(token.output()).toMatch(/^bootwatch: .*HTTP 401/m);
    expect(secrets.output()).toMatch(/^bootwatch: .*config.yaml: "watch.0.kind" must not be Secret.*\n$/);
  });

  test("without a watcher: kubectl's own output, and the audit log", async () => {
    await actors.create('imported');
    const { resourceVersion } = (await kube.call('GET', `${MACHINE_SETS}/imported`)).metadata;
    await actors.fight('imported', 4);
    await actors.applyOldImage('imported');
    await actors.setCondition('True', hotLoopError('imported'));
    const get =
      'kubectl get machinesets/imported machineconfiguration/cluster -n openshift-machine-api --show-managed-fields';
    const files = [
      ['kubernetes-objects', await kube.shell(`${get} -o yaml`), 'argocd-controller'],
      [
        'kubernetes-objects',
        await kube.shell(
          `kubectl get --raw '${MACHINE_SETS}?watch=1&timeoutSeconds=2&resourceVersion=${resourceVersion}'`,
        ),
        'argocd-controller',
      ],
      ['kubernetes-audit', kube.auditLog(), accountOf('argocd-controller')],
    ];
    await actors.setCondition('False', '');
    for (const [format, file, rival] of files) {
      const { client, subject, hotLoop } = newSubject();
      await client.importFile(format, file, { subject });
      expect(await hotLoop('imported'), format).toMatchObject({ severity: 'critical', evidence: { rivals: [rival] } });
    }
  });

  test('the opt-out made without knowledge of the cluster keeps its other managers too', async () => {
    const partial = {
      ...enrolled('machinesets'),
      selection: { mode: 'Partial', partial: { machineResourceSelector: { matchLabels: { a: 'b' } } } },
    };
    await follow({
      actions: [
        {
          command: `oc patch machineconfiguration cluster --type merge -p '{"spec":{"bootImageSkewEnforcement":{"mode":"None"}}}'`,
        },
      ],
    });
    await kube.call('PATCH', CONFIGURATION, {
      spec: { managedBootImages: { machineManagers: [enrolled('controlplanemachinesets'), partial] } },
    });
    await actors.syncStatus();
    const evidence = {
      resource: 'controlplanemachinesets/openshift-machine-api/cluster',
      field: 'bootImage',
      actors: [],
      writes: [],
      target: null,
    };
    const [optOut, findRival] = remedyFor('fight', evidence);
    expect((await follow(optOut)).managedBootImages.machineManagers).toEqual([
      partial,
      enrolled('controlplanemachinesets', 'None'),
    ]);
    expect(await kube.shell(findRival.actions[0].command)).toContain('manager: Terraform');
  });

  test('with no configuration it finds fights in eleven kinds, and none among the look-alikes', async () => {
    const controllers = controllersOn(kube);
    const logged = kube.auditLog().length;
    await kube.shell(`kubectl create serviceaccount tenant
      kubectl create role tenant --verb list,watch --resource services
      kubectl create rolebinding tenant --role tenant --serviceaccount default:tenant`);
    const token = (await kube.shell('kubectl create token tenant')).trim();
    // The tenant reaches the cluster only through its kubeconfig's proxy.
    const proxy = await startProxy(`https://127.0.0.1:${kube.port}`);
    const [usual, wide, tenant] = await Promise.all([
      watched(),
      watched(kube.kubeconfig(), { config: 'discovery: all', interval: 1 }),
      watched(
        kube.kubeconfig({ token, namespace: 'default', proxy: proxy.url, viaPort: Number(new URL(proxy.url).port) }),
        { config: 'openshift: false' },
      ),
    ]);
    await controllers.create(FIGHTS);
    await wide.watcher.waitFor(/Watching Gadget/);
    await controllers.create(WIDER_FIGHTS);
    await controllers.createLookAlikes();
    await controllers.lookAlike();
    await controllers.fight([...FIGHTS, ...WIDER_FIGHTS]);
    await controllers.addSecondAutoscaler();

    const audited = newSubject();
    // A request is logged after its answer.
    await expect.poll(() => kube.auditLog().includes('"name":"second"', logged), PATIENTLY).toBe(true);
    const log = kube.auditLog().slice(logged);
    await audited.client.importFile('kubernetes-audit', log, { subject: audited.subject });
    const autoscalers = 'deployments/default/contested#spec.replicas#autoscalers';
    const everything = [...[...FIGHTS, ...WIDER_FIGHTS].map(keyOf), autoscalers];
    const hotLoops = ({ findings }) => findings({ check: 'controller.hot-loop', state: 'open' });
    for (const [cluster, keys] of [
      [usual, [...FIGHTS.map(keyOf), autoscalers]],
      [wide, everything],
      [audited, everything],
      [tenant, everything.filter((key) => key.startsWith('services/'))],
    ]) {
      const found = async () => (await hotLoops(cluster)).map(({ key }) => key).sort();
      await expect.poll(found, PATIENTLY).toEqual(keys.toSorted());
      const fights = (await hotLoops(cluster)).filter(({ cause }) => cause === 'fight');
      for (const { key, evidence } of fights) expect(evidence.actors.sort(), key).toEqual([OPERATOR, DEPLOYER]);
      expect(JSON.stringify(fights)).not.toContain(PRIVATE);
    }
    const stripped = (await hotLoops(usual)).find(({ key }) => key.endsWith('caBundle'));
    expect(stripped.evidence.rivals).toEqual([DEPLOYER]);
    // A kind that it may not read is no fault. On a busy machine the refusal may come late, which is one until then.
    await expect.poll(() => tenant.findings({ check: 'controller.degraded', state: 'open' }), PATIENTLY).toEqual([]);
    expect(log).not.toMatch(/"verb":"(list|watch)".*"resource":"secrets"/);

    await controllers.deleteSecondAutoscaler();
    await kube.call('DELETE', '/api/v1/namespaces/default/services/contested');
    const endings = async () =>
      (await usual.findings({ state: 'resolved' })).map(({ resolution }) => resolution).sort();
    await expect.poll(endings, PATIENTLY).toEqual(['fixed', 'retired']);
  });

  /** Runs every command in a remedy, but for the log, which needs a running pod. Returns what they print. */
  async function run(remedy) {
    const commands = remedyParts(remedy).filter(
      ({ kind, text }) => kind === 'block' && /^(oc|kubectl) (?!logs)/.test(text),
    );
    expect(commands).not.toEqual([]);
    let output = '';
    for (const { text } of commands) {
      output += await kube.shell(text.replace('--watch', '--watch --request-timeout=2s'));
      await actors.syncStatus();
    }
    return output;
  }

  test("a fight's kubectl commands run, and its pointer leads to the field", async () => {
    await kube.call('POST', `${DEPLOYMENTS}?fieldManager=octopus`, deployment('remedied', 2));
    const where = { resource: 'deployments/default/remedied', field: 'spec.replicas' };
    const against = (rival) =>
      clusterAfter({
        writes: writes(
          repeat(3, [
            [rival, '2'],
            ['kube-controller-manager', '5'],
          ]),
          where,
        ),
      }).finding();
    expect((await run(against('octopus').remediation)).match(/manager: octopus/g)).toHaveLength(2);

    const { cause, evidence } = against('argocd-controller');
    const { snippet } = remedyFor(cause, evidence)[0].actions.find((action) => action.snippet);
    const [{ kind, group, name, namespace, jsonPointers }] = snippet.spec.ignoreDifferences;
    const probe = JSON.stringify([{ op: 'test', path: jsonPointers[0], value: 2 }]);
    await kube.shell(`kubectl patch ${kind}.${group} ${name} -n ${namespace} --type json -p '${probe}'`);

    const degraded = clusterAfter({ conditions: [{ resource: where.resource, type: 'Degraded', status: 'True' }] });
    expect(await run(degraded.findings()[0].remediation)).toMatch(/^Name: +remedied$/m);
  });

  test('the commands of the Clusters page bring a machine set back in, and those for skew and an old image run', async () => {
    const { client, subject, findings } = newSubject();
    async function snapshot(ageHours = 0) {
      const file = await kube.shell(`
        kubectl get machinesets/forgotten machineconfiguration/cluster clusteroperator/machine-config \
          -n openshift-machine-api -o json --show-managed-fields
        kubectl get configmap coreos-bootimages -n openshift-machine-config-operator -o json --show-managed-fields`);
      // The cluster is made to look older, since a test cannot wait an hour.
      const aged = file.replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, (at) =>
        new Date(Date.parse(at) - ageHours * HOUR_MS).toISOString(),
      );
      await client.importFile('kubernetes-objects', aged, { subject });
      return (await client.request('GET', `/clusters/${subject}/fields`)).items[0];
    }
    async function enrol(selection) {
      const managedBootImages = { machineManagers: [{ ...enrolled('machinesets'), selection }] };
      for (const spec of [{ bootImageSkewEnforcement: { mode: 'None' } }, { managedBootImages }]) {
        await kube.call('PATCH', `${CONFIGURATION}?fieldManager=admin`, { spec });
        await actors.syncStatus();
      }
    }
    await actors.setCondition('False', '');
    await actors.create('forgotten', { ami: { id: 'ami-old' } });
    const matchExpressions = [{ key: 'frozen', operator: 'DoesNotExist' }];
    await enrol({
      mode: 'Partial',
      partial: { machineResourceSelector: { matchLabels: { team: 'a' }, matchExpressions } },
    });
    await kube.shell('kubectl label machineset forgotten -n openshift-machine-api frozen=yes');
    await run((await snapshot()).optBackIn);
    expect(await snapshot()).toMatchObject({ state: 'off-target', managed: true });

    await enrol({ mode: 'All' });
    await snapshot();
    await enrol({ mode: 'None' });
    const optedOut = await snapshot(48);
    expect(Math.round((Date.now() - Date.parse(optedOut.since)) / HOUR_MS)).toBe(48);
    await run(optedOut.optBackIn);
    await kube.call('PATCH', `${OPERATORS}/machine-config/status`, {
      status: { conditions: [{ type: 'Upgradeable', status: 'False', reason: 'ClusterBootImageSkewError' }] },
    });
    expect(await snapshot(2)).toMatchObject({ state: 'off-target', value: 'ami-old', target: 'ami-new' });

    const [[offTarget], [skew]] = await Promise.all(
      ['off-target', 'skew'].map((name) => findings({ check: `controller.${name}` })),
    );
    expect(await run(offTarget.remediation)).toMatch(/BootImageUpdateDegraded[^]*manager: installer/);
    expect(await run(skew.remediation)).toContain('"mode":"Automatic"');
    expect((await kube.call('GET', CONFIGURATION)).spec.bootImageSkewEnforcement).toEqual({
      mode: 'Manual',
      manual: { mode: 'OCPVersion', ocpVersion: '4.22.1' },
    });
  });
});

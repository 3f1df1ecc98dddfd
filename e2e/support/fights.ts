// Two small controllers that want different things of the same objects, and writers that only look like them.
import { isDeepStrictEqual } from 'node:util';
import { type Path, parsePath, valueAt } from '@/lib/formats/kubernetes/path';
import type { Kubernetes } from './kubernetes';

export const [DEPLOYER, OPERATOR] = ['helm', 'cainjector'];
export const PRIVATE = Buffer.from('private text').toString('base64');

const IN_DEFAULT = 'namespaces/default';
const ADMISSION = 'admissionregistration.k8s.io/v1';
const RBAC = 'rbac.authorization.k8s.io';

const pods = (name: string, more = {}) => ({
  metadata: { labels: { app: name } },
  spec: { containers: [{ name: 'app', image: 'web:1', env: [{ name: 'MODE', value: 'a' }] }], ...more },
});
const workload = (name: string) => ({ spec: { selector: { matchLabels: { app: name } }, template: pods(name) } });
const webhooks = [
  {
    name: 'hook.example.com',
    clientConfig: { url: 'https://127.0.0.1/never-called' },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  },
];
const autoscaler = (name: string) => ({
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 5 },
});
const rule = (verb: string) => [{ apiGroups: [''], resources: ['pods'], verbs: [verb] }];
const user = (name: string) => [{ apiGroup: RBAC, kind: 'User', name }];
const CONTAINERS = 'spec.template.spec.containers';

/** The deployer wants the object as it was made, and the operator wants this value in the field. */
type Fight = [collection: string, field: string, wanted: unknown, made: object];

export const FIGHTS: Fight[] = [
  [`apis/apps/v1/${IN_DEFAULT}/deployments`, `${CONTAINERS}[name=app].image`, 'web:2', workload('a')],
  [`apis/apps/v1/${IN_DEFAULT}/statefulsets`, `${CONTAINERS}[name=app].env[name=MODE].value`, PRIVATE, workload('b')],
  [`apis/apps/v1/${IN_DEFAULT}/daemonsets`, `${CONTAINERS}[name=proxy]`, { name: 'proxy', image: 'p' }, workload('c')],
  [
    `apis/batch/v1/${IN_DEFAULT}/cronjobs`,
    'spec.suspend',
    true,
    { spec: { schedule: '@daily', jobTemplate: { spec: { template: pods('d', { restartPolicy: 'Never' }) } } } },
  ],
  [`apis/autoscaling/v2/${IN_DEFAULT}/horizontalpodautoscalers`, 'spec.maxReplicas', 9, autoscaler('contested')],
  [
    `apis/${ADMISSION}/mutatingwebhookconfigurations`,
    'webhooks[name=hook.example.com].clientConfig.caBundle',
    PRIVATE,
    { webhooks },
  ],
  [
    `apis/${ADMISSION}/validatingwebhookconfigurations`,
    'webhooks[name=hook.example.com].failurePolicy',
    'Ignore',
    { webhooks },
  ],
  [
    'apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    'metadata.labels["example.com/owner"]',
    'operator',
    {
      metadata: { name: 'gadgets.example.com', labels: { chart: 'gadgets' } },
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { plural: 'gadgets', kind: 'Gadget' },
        versions: [
          {
            name: 'v1',
            served: true,
            storage: true,
            schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          },
        ],
      },
    },
  ],
  [`api/v1/${IN_DEFAULT}/services`, 'spec.ports[port=80].targetPort', 8443, { spec: { ports: [{ port: 80 }] } }],
  [`apis/${RBAC}/v1/clusterroles`, 'rules', rule('list'), { rules: rule('get') }],
  [
    `apis/${RBAC}/v1/${IN_DEFAULT}/rolebindings`,
    'subjects',
    user(PRIVATE),
    { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'contested' }, subjects: user('a') },
  ],
];

/** Of kinds that are not watched by default. The second is of the kind that a fight above defines. */
export const WIDER_FIGHTS: Fight[] = [
  [`api/v1/${IN_DEFAULT}/configmaps`, 'data.mode', PRIVATE, { data: { mode: 'a' } }],
  ['apis/example.com/v1/gadgets', 'spec.size', 2, { apiVersion: 'example.com/v1', kind: 'Gadget', spec: { size: 1 } }],
];

const UNSEEN_FIGHTS: Fight[] = [
  [`api/v1/${IN_DEFAULT}/secrets`, 'data.key', PRIVATE, { data: { key: 'YQ==' } }],
  [`apis/coordination.k8s.io/v1/${IN_DEFAULT}/leases`, 'spec.holderIdentity', 'b', { spec: { holderIdentity: 'a' } }],
];

const nameOf = (made: object) => String(valueAt(made, 'metadata', 'name') ?? 'contested');

/** The key of the fight's finding. */
export const keyOf = ([collection, field, , made]: Fight) =>
  `${collection.split('/').at(-1)}${collection.includes(IN_DEFAULT) ? '/default' : ''}/${nameOf(made)}#${field}`;

function set(object: unknown, path: Path, value: unknown) {
  const parent = valueAt(object, ...path.slice(0, -1)) as Record<string, unknown>;
  if (Array.isArray(parent)) parent.push(value);
  else parent[String(path.at(-1))] = value;
}

export function controllersOn({ call }: Kubernetes) {
  const write = (manager: string, method: string, path: string, body: unknown) =>
    call(method, `/${path}?fieldManager=${manager}`, body, { as: manager });
  const made = new Map<Fight, object>();
  const DEPLOYMENTS = `apis/apps/v1/${IN_DEFAULT}/deployments`;
  const HPAS = `apis/autoscaling/v2/${IN_DEFAULT}/horizontalpodautoscalers`;

  /** Reads the object, and writes it back whole if it is not as the manager wants it. */
  async function reconcile(manager: string, fight: Fight) {
    const [collection, field, wanted, original] = fight;
    const [url, path] = [`${collection}/${nameOf(original)}`, parsePath(field) ?? []];
    const live = (await call('GET', `/${url}`)) as { metadata: object };
    const desired = structuredClone(made.get(fight)) as typeof live;
    if (manager === OPERATOR) set(desired, path, wanted);
    if (isDeepStrictEqual(valueAt(live, ...path), valueAt(desired, ...path))) return;
    const metadata = { ...live.metadata, labels: valueAt(desired, 'metadata', 'labels') };
    await write(manager, 'PUT', url, { ...desired, metadata });
  }

  return {
    async create(fights: Fight[]) {
      for (const fight of fights) {
        const [collection, , , original] = fight;
        const body = { metadata: { name: nameOf(original) }, ...original };
        made.set(fight, (await write(DEPLOYER, 'POST', collection, body)) as object);
      }
    },

    async createLookAlikes() {
      await this.create(UNSEEN_FIGHTS);
      await write(DEPLOYER, 'POST', DEPLOYMENTS, { metadata: { name: 'calm' }, ...workload('calm') });
      await write(DEPLOYER, 'POST', HPAS, { metadata: { name: 'calm' }, ...autoscaler('calm') });
    },

    async fight(fights: Fight[]) {
      for (let round = 0; round < 3; round++) {
        for (const manager of [OPERATOR, DEPLOYER]) await Promise.all(fights.map((each) => reconcile(manager, each)));
      }
    },

    /** Status, heartbeats, rollouts with a pause, one autoscaler, a rollback, a lease and a Secret. */
    async lookAlike() {
      const patch = (manager: string, body: object, part = '') =>
        write(manager, 'PATCH', `${DEPLOYMENTS}/calm${part}`, body);
      const roll = (manager: string, image: string) =>
        patch(manager, { spec: { template: { spec: { containers: [{ name: 'app', image }] } } } });
      for (let turn = 0; turn < 8; turn++) {
        const manager = turn % 2 ? OPERATOR : DEPLOYER;
        await patch(manager, { status: { replicas: turn % 2 } }, '/status');
        await patch(manager, { metadata: { annotations: { 'example.com/seen': String(turn) } } });
        await patch('kubectl-rollout', { spec: { paused: turn % 2 === 0 } });
        await patch('kube-controller-manager', { spec: { replicas: turn % 2 ? 2 : 5 } }, '/scale');
        await roll(DEPLOYER, `web:${turn + 2}`);
      }
      await roll('kubectl-rollout', 'web:8');
      await roll(DEPLOYER, 'web:9');
      await this.fight(UNSEEN_FIGHTS);
    },

    addSecondAutoscaler: () =>
      write(OPERATOR, 'POST', HPAS, { metadata: { name: 'second' }, ...autoscaler('contested') }),
    deleteSecondAutoscaler: () => call('DELETE', `/${HPAS}/second`),
  };
}

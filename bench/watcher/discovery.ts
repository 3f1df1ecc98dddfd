// Memory and traffic with no configuration, on a large cluster that is busy but has no fight.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { controllersOn, FIGHTS } from '@/e2e/support/fights';
import type { Kubernetes } from '@/e2e/support/kubernetes';
import { actorsOn, installOpenShift } from '@/e2e/support/openshift';
import { scratchFolder } from '@/e2e/support/process';
import { startRelay } from '@/e2e/support/relay';
import type { TestServer } from '@/e2e/support/server';
import { formatCount } from '@/lib/base/text/wording';
import { MINUTE_MS } from '@/lib/base/time';
import { createClient } from '@/lib/senders/client';
import { paced, startInformer, startWatcher, timeUntil } from './processes';

const RBAC = 'rbac.authorization.k8s.io';
const MACHINE_SETS = 6;
const ROLLOUTS_PER_SECOND = 20;
/** Without discovery, each field to follow is listed, and its state is sent every minute. */
const LISTED = `discovery: none
watch: [{ apiVersion: apps/v1, kind: Deployment, fields: [spec.replicas] }]`;

const labelsOf = (name: string) => ({ 'app.kubernetes.io/name': name, 'app.kubernetes.io/managed-by': 'Helm' });

const container = (name: string) => ({
  name: 'app',
  image: `registry.example/shop/${name}:1.0.0`,
  args: ['--port=8080', `--name=${name}`],
  env: ['REGION', 'LOG_LEVEL', 'DATABASE_HOST', 'QUEUE', 'CACHE'].map((key) => ({ name: key, value: name + key })),
  ports: [{ name: 'http', containerPort: 8080 }],
  resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
  readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
});

/** One application is an object of each of these. */
const APPLICATION: [root: string, plural: string, (name: string) => object][] = [
  [
    '/apis/apps/v1',
    'deployments',
    (name) => ({
      spec: {
        selector: { matchLabels: labelsOf(name) },
        template: { metadata: { labels: labelsOf(name) }, spec: { containers: [container(name)] } },
      },
    }),
  ],
  ['/api/v1', 'services', (name) => ({ spec: { clusterIP: 'None', selector: labelsOf(name), ports: [{ port: 80 }] } })],
  [
    '/apis/autoscaling/v2',
    'horizontalpodautoscalers',
    (name) => ({ spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 9 } }),
  ],
  [`/apis/${RBAC}/v1`, 'roles', () => ({ rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] })],
  [
    `/apis/${RBAC}/v1`,
    'rolebindings',
    (name) => ({ roleRef: { apiGroup: RBAC, kind: 'Role', name }, subjects: [{ kind: 'ServiceAccount', name }] }),
  ],
];

async function fill(kube: Kubernetes, names: string[]) {
  const actors = actorsOn(kube);
  await installOpenShift(kube);
  await actors.syncStatus();
  for (let index = 0; index < MACHINE_SETS; index++) await actors.create(`worker-${index}`);
  const limit = pLimit(16);
  for (const [root, plural, bodyOf] of APPLICATION) {
    const create = (name: string) => {
      const metadata = { name, labels: labelsOf(name), annotations: { 'meta.helm.sh/release-name': name } };
      return kube.call('POST', `${root}/namespaces/default/${plural}?fieldManager=helm`, { metadata, ...bodyOf(name) });
    };
    await Promise.all(names.map((name) => limit(async () => void (await create(name)))));
    console.log(`Created ${formatCount(names.length)} ${plural}.`);
  }
}

export async function measureDiscovery(kube: Kubernetes, server: TestServer, objects = 50_000, minutes = 5) {
  const names = Array.from({ length: objects / APPLICATION.length }, (_, index) => `app-${index}`);
  await fill(kube, names);

  const kubeconfig = kube.kubeconfig();
  const paths = APPLICATION.map(([root, plural]) => `${root}/${plural}`);
  const informer = await startInformer(kubeconfig, paths);
  const informerFigures = informer.figures();
  await informer.stop();

  async function metered(subject: string, ...flags: string[]) {
    const relay = await startRelay(Number(new URL(server.url).port));
    const all = [`--subject=${subject}`, `--kubeconfig=${kubeconfig}`, ...flags];
    return { relay, ...(await startWatcher(all, `http://127.0.0.1:${relay.port}`, server.adminToken)) };
  }
  const config = join(scratchFolder(), 'config.yaml');
  writeFileSync(config, LISTED);
  const watchers = {
    'bootwatch watch, spec.replicas listed': await metered('listed', `--config=${config}`),
    'bootwatch watch': await metered('discovered'),
  };

  const startedAt = performance.now();
  const sentBefore = Object.values(watchers).map(({ relay }) => relay.bytesSent());
  const rollouts = Math.min(names.length, minutes * 60 * ROLLOUTS_PER_SECOND);
  await paced(rollouts, minutes * 60, (index) =>
    kube.call('PATCH', `/apis/apps/v1/namespaces/default/deployments/app-${index}?fieldManager=ci`, {
      metadata: { labels: { version: '2' } },
      spec: { template: { spec: { containers: [{ ...container(`app-${index}`), image: 'next', args: ['--new'] }] } } },
    }),
  );
  await sleep(Math.max(0, startedAt + minutes * MINUTE_MS - performance.now()));
  const elapsedMinutes = (performance.now() - startedAt) / MINUTE_MS;
  const rates = Object.values(watchers).map(
    ({ relay }, index) => (relay.bytesSent() - (sentBefore[index] ?? 0)) / 1000 / elapsedMinutes,
  );

  // A watcher that had stopped looking would be small and quiet too.
  const client = createClient({ url: server.url, token: server.adminToken });
  const found = async () =>
    (await client.request<{ items: unknown[] }>('GET', '/findings?subject=discovered&check=controller.hot-loop')).items;
  if ((await found()).length > 0) throw new Error('The rollouts raised a finding.');
  const controllers = controllersOn(kube);
  await controllers.create(FIGHTS);
  await controllers.fight(FIGHTS);
  await timeUntil(async () => (await found()).length === FIGHTS.length);

  console.log(
    `${formatCount(objects)} objects; ${formatCount(rollouts)} rollouts in ${elapsedMinutes.toFixed(1)} minutes raised nothing, and then all ${FIGHTS.length} fights were found.`,
  );
  const rows = Object.entries(watchers).map(([name, { figures }], index) => [
    name,
    { ...figures(), 'KB sent a minute': Number(rates[index]?.toFixed(1)) },
  ]);
  console.table({ informer: informerFigures, ...Object.fromEntries(rows) });
  for (const { stop, relay } of Object.values(watchers)) await stop().finally(relay.close);
}

// How soon a write shows, and whether every round of a fast fight is counted, among many machine sets.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kubernetes } from '@/e2e/support/kubernetes';
import { actorsOn, CONTROLLER, installOpenShift, MACHINE_SETS } from '@/e2e/support/openshift';
import type { TestServer } from '@/e2e/support/server';
import { formatCount } from '@/lib/base/text/wording';
import type { HotLoopEvidence } from '@/lib/checks/evidence';
import { createClient } from '@/lib/senders/client';
import { paced, startInformer, startWatcher, timeUntil } from './processes';

const FIGHT_SECONDS = 60;
const WRITES_PER_SECOND = 10;
const PROBES = 60;
/** Six times as often as by default, so that probes meet reports of every state. */
const INTERVAL_SECONDS = 10;

/** The rest of a typical AWS provider spec, which the watcher receives but need not keep. */
const filters = (name: string) => ({ filters: [{ name: 'tag:Name', values: [`bench-x7k2p-${name}`] }] });
const PROVIDER = {
  apiVersion: 'machine.openshift.io/v1beta1',
  ami: { id: 'ami-new' },
  instanceType: 'm6i.xlarge',
  blockDevices: [{ ebs: { encrypted: true, iops: 0, kmsKey: { arn: '' }, volumeSize: 120, volumeType: 'gp3' } }],
  credentialsSecret: { name: 'aws-cloud-credentials' },
  userDataSecret: { name: 'worker-user-data' },
  iamInstanceProfile: { id: 'bench-x7k2p-worker-profile' },
  securityGroups: [filters('node'), filters('lb')],
  subnet: filters('subnet-private-us-east-1a'),
  tags: [{ name: 'kubernetes.io/cluster/bench-x7k2p', value: 'owned' }],
};

function percentiles(samples: number[]) {
  const sorted = samples.toSorted((a, b) => a - b).map(Math.round);
  return { 'median ms': sorted[Math.floor(sorted.length / 2)], 'slowest ms': sorted.at(-1) };
}

export async function measureFight(kube: Kubernetes, server: TestServer, machineSets = 5000) {
  const actors = actorsOn(kube);
  await installOpenShift(kube);
  await actors.syncStatus();
  const names = ['probe', 'fought', ...Array.from({ length: machineSets - 2 }, (_, index) => `worker-${index}`)];
  for (let done = 0; done < names.length; done += 100) {
    await Promise.all(names.slice(done, done + 100).map((name) => actors.create(name, PROVIDER)));
  }

  const kubeconfig = kube.kubeconfig();
  const informer = await startInformer(kubeconfig, [MACHINE_SETS]);
  const flags = ['--subject=bench', `--kubeconfig=${kubeconfig}`, `--interval=${INTERVAL_SECONDS}`];
  const watcher = await startWatcher(flags, server.url, server.adminToken);

  const client = createClient({ url: server.url, token: server.adminToken });
  async function evidenceOf(name: string) {
    const { items } = await client.request<{ items: { evidence: HotLoopEvidence }[] }>(
      'GET',
      '/findings?check=controller.hot-loop',
    );
    return items.map(({ evidence }) => evidence).find(({ resource }) => resource.endsWith(`/${name}`));
  }
  await actors.fight('probe', 3);

  const rounds = (FIGHT_SECONDS * WRITES_PER_SECOND) / 2;
  const [toInformer, toApi]: [number[], number[]] = [[], []];
  async function probe(index: number) {
    const image = `ami-probe-${index}`;
    await sleep(Math.random() * 400);
    const sentAt = performance.now();
    await actors.setImage(index % 2 ? CONTROLLER : 'prober', 'probe', image);
    await Promise.all([
      timeUntil(() => informer.lines.includes(image), sentAt).then((ms) => toInformer.push(ms)),
      timeUntil(async () => (await evidenceOf('probe'))?.writes.at(-1)?.to === image, sentAt).then((ms) =>
        toApi.push(ms),
      ),
    ]);
  }
  const [foughtSeconds] = await Promise.all([
    paced(rounds, FIGHT_SECONDS, () => actors.fight('fought', 1)),
    paced(PROBES, FIGHT_SECONDS, probe),
  ]);
  await timeUntil(async () => (await evidenceOf('fought'))?.rounds === rounds);

  console.log(
    `${formatCount(machineSets)} machine sets; a fight of ${rounds * 2} writes in ${foughtSeconds.toFixed(0)} s, every round counted.`,
  );
  console.table({
    'informer (write → callback)': { ...informer.figures(), ...percentiles(toInformer) },
    'bootwatch watch (write → GET /findings)': { ...watcher.figures(), ...percentiles(toApi) },
  });
  await Promise.all([informer.stop(), watcher.stop()]);
}

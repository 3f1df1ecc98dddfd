import { expect, onTestFinished, test, vi } from 'vitest';
import { hotLoopError } from '@/lib/checks/controller/controller.testkit';
import { AMI, aws, machineConfiguration, machineSet, owns } from '@/lib/formats/kubernetes/kubernetes.testkit';
import { planIn } from './config';
import { KubeError } from './kube-api';
import { Observer } from './observer';

/** An observer of one machine set and the MachineConfiguration, whose streams the test drives. */
async function observing() {
  const objects = { machinesets: machineSet(aws('ami-old')), machineconfigurations: machineConfiguration() };
  const resources = Object.entries(objects).map(([name, { kind }]) => ({ name, kind }));
  const streams = {};
  let version = 0;
  const versioned = (object) => ({ ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } });
  const api = {
    async get(path) {
      const object = objects[path.split('/').at(-1)];
      return object ? { items: [versioned(object)], metadata: { resourceVersion: '1' } } : { resources };
    },
    watch: (path, _, { onEvent }) =>
      new Promise((_resolve, fail) => {
        streams[path.split('/').at(-1)] = { fail, send: (object) => onEvent('MODIFIED', versioned(object)) };
      }),
  };
  const observer = new Observer(planIn(Buffer.from('discovery: none')).selections, api, () => undefined);
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  for (const source of observer.sources) void source.run(stop.signal, 60_000);
  await vi.waitUntil(() => observer.isInTouch);
  return { observer, streams, snapshot: () => observer.takeSnapshot(true, 0) };
}

const withCondition = (status, message) =>
  machineConfiguration({ status: { conditions: [{ type: 'BootImageUpdateDegraded', status, message }] } });

test('a loop that was named for a moment is reported once', async () => {
  const { observer, streams, snapshot } = await observing();
  function deliver() {
    const { conditions } = snapshot();
    observer.cluster.acknowledge(conditions);
    return conditions.filter(({ type }) => type.startsWith('Boot')).map(({ status }) => status);
  }
  const [named, clear] = [withCondition('True', hotLoopError('worker-a')), withCondition('False', '')];
  for (const object of [named, clear]) streams.machineconfigurations.send(object);
  expect([deliver(), deliver()]).toEqual([['True', 'False'], ['False']]);

  streams.machineconfigurations.send(named);
  expect(deliver()).toEqual(['True']);
  for (const object of [named, clear]) streams.machineconfigurations.send(object);
  expect(deliver()).toEqual(['False']);
});

test.each(['machinesets', 'machineconfigurations'])(
  'no boot image state is sent while the watch of %s is broken',
  async (kind) => {
    const { observer, streams, snapshot } = await observing();
    expect(snapshot().states).toHaveLength(1);
    streams[kind].fail(new KubeError(500));
    await vi.waitUntil(() => observer.needsFullSnapshot, { interval: 1 });
    expect(snapshot()).toMatchObject({ states: [], conditions: [{ type: 'WatchDegraded', status: 'True' }] });
  },
);

test("a write is dated by the watcher's clock, however far off the API server's is", async () => {
  const { observer, streams } = await observing();
  const before = Date.now();
  streams.machinesets.send(machineSet(aws('ami-new'), { managedFields: [owns('argocd', AMI, { ago: 1e6 })] }));
  const [{ actor, at }] = observer.outbox.peek().writes;
  expect([actor, Date.parse(at) >= before]).toEqual(['argocd', true]);
});

test('with every watch broken it is out of touch', async () => {
  const { observer, streams } = await observing();
  for (const { fail } of Object.values(streams)) fail(new Error('connection reset'));
  await expect.poll(() => observer.isInTouch, { interval: 1 }).toBe(false);
});

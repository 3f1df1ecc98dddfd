import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { owns } from '@/lib/formats/kubernetes/kubernetes.testkit';
import { planIn } from './config';
import { KubeError } from './kube-api';
import { Observer } from './observer';

const resources = [{ name: 'deployments', kind: 'Deployment', namespaced: true }];

/** An observer of a cluster that has only Deployments, after a fight over two fields of one. */
async function afterFight(discovery, entry) {
  const streams = new Map();
  const api = {
    async get(path) {
      if (path.endsWith('/deployments')) return { items: [], metadata: { resourceVersion: '1' } };
      return path === '/apis/apps/v1' ? { resources } : {};
    },
    watch: (path, _, { onEvent }) => new Promise((_resolve, fail) => streams.set(path, { fail, onEvent })),
  };
  const watch = [{ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', ...entry }];
  const { selections } = planIn(Buffer.from(JSON.stringify({ openshift: false, discovery, watch })));
  const observer = new Observer(selections, api, () => undefined);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  onTestFinished(() => stop.abort());
  for (const source of observer.sources) void source.run(stop.signal, 60_000);
  await vi.waitUntil(() => observer.isInTouch, { interval: 1 });

  for (let turn = 0; turn < 4; turn++) {
    const actor = turn % 2 ? 'one' : 'other';
    const managedFields = [owns(actor, ['spec'], { inner: { 'f:a': {}, 'f:b': {} } })];
    const metadata = { name: 'web', namespace: 'shop', resourceVersion: String(turn + 2), managedFields };
    for (const { onEvent } of streams.values()) onEvent('MODIFIED', { metadata, spec: { a: actor, b: actor } });
  }
  return { observer, streams };
}

test.each([
  ['none', { fields: ['*'] }, 'hidden', 'hidden'],
  ['none', { fields: ['spec.a'] }, 'shown', undefined],
  ['none', { fields: ['*', 'spec.a'] }, 'shown', 'hidden'],
  ['default', { fields: ['*'] }, 'hidden', 'hidden'],
  ['default', { fields: ['spec.a'] }, 'shown', 'hidden'],
  ['default', { fields: ['*', 'spec.a'], apiVersion: 'apps/v1beta1' }, 'hidden', 'hidden'],
])('with discovery %s and %j, each write is sent once', async (discovery, entry, ...expected) => {
  const { writes } = (await afterFight(discovery, entry)).observer.outbox.peek();
  const sent = (name) =>
    writes.filter(({ field }) => field === name).map(({ to }) => (/^\[hidden/.test(to) ? 'hidden' : 'shown'));
  expect(['spec.a', 'spec.b'].map(sent)).toEqual(expected.map((form) => (form ? [form, form, form] : [])));
});

test('a kind is not said to be compared while one of its watches is broken', async () => {
  const { observer, streams } = await afterFight('default', { fields: ['spec.a'] });
  const snapshot = () => observer.takeSnapshot(true, 0);
  expect(snapshot()).toMatchObject({ compared: [{ resource: 'deployments' }], states: { length: 2 } });
  streams.get('/apis/apps/v1/namespaces/shop/deployments').fail(new KubeError(500));
  await vi.waitUntil(() => observer.needsFullSnapshot, { interval: 1 });
  expect(snapshot()).toMatchObject({ compared: [], states: [] });
});

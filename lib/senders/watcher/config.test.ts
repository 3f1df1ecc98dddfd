import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderForTest } from '@/e2e/support/scoped';
import { stubProxyVariables } from '@/lib/base/proxy.testkit';
import { planIn } from './config';
import { checkedIdentity } from './index';
import { chooseKubeconfig, loadKubeconfig } from './kubeconfig';

const read = (text) => planIn(Buffer.from(text)).selections;
const entry = (rest) =>
  JSON.stringify({ watch: [{ apiVersion: 'apps/v1', kind: 'Deployment', fields: ['spec.replicas'], ...rest }] });

test('a config adds to the defaults, however it was saved', () => {
  const text = 'watch:\r\n  - apiVersion: apps/v1\r\n    kind: Deployment\r\n    fields: [.spec.replicas]\r\n';
  const { selections } = planIn(Buffer.from(`\ufeff${text}`, 'utf16le'));
  const own = selections.find(({ kind }) => kind === 'Deployment');
  expect(selections.filter((each) => each !== own)).toEqual(planIn().selections);
  expect(own.fieldsOf()).toEqual([{ name: 'spec.replicas', path: ['spec', 'replicas'] }]);
});

test.each([
  [['*'], true, []],
  [undefined, true, []],
  [['*', 'spec.paused'], true, ['spec.paused']],
  [['spec.rules[host=*.example.com]'], false, ['spec.rules[host=*.example.com]']],
  [['spec.paused'], false, ['spec.paused']],
])('the fields %j', (fields, discovers, listed) => {
  const own = read(entry({ fields })).find(({ kind }) => kind === 'Deployment');
  expect([own.discovers, own.fieldsOf().map(({ name }) => name)]).toEqual([discovers, listed]);
});

test.each([
  [entry({ apiVersion: 'v1', kind: 'secret' }), /"watch.0.kind" must not be Secret/],
  [entry({ namespace: 'a/secrets?' }), /"watch.0.namespace"/],
  [entry({ apiVersion: 'apps' }), /"watch.0.apiVersion" must be like/],
  [entry({ fields: ['status.replicas'] }), /"watch.0.fields.0" must not be status/],
  [entry({ fields: ['metadata.generation'] }), /not fights/],
  [entry({ fields: ['spec.containers[*].image'] }), /must be a path/],
  [entry({ field: 'x' }), /"watch.0.field" is not a known field/],
  [entry({ fields: ['spec.*'] }), /"watch.0.fields.0" must not hold a wildcard/],
  [entry({ fields: ['spec.containers[name=*].image'] }), /must not hold a wildcard/],
  [entry({ kind: 'Lease', fields: ['*'] }), /"watch.0.fields" must name each field/],
  ['discovery: everything', /"discovery" must be .*all/],
  ['{ openshift: false, discovery: none }', /must list a kind/],
  ['watch: [', /not valid YAML/],
])('%s is refused', (text, message) => expect(() => read(text)).toThrow(message));

test('a bad label is refused at the start', () => {
  expect(() => checkedIdentity({ subject: 'c', labels: { 'a b': 'c' } })).toThrow(/"labels.a b" must be a label name/);
});

test('the cluster is the one that was named, and never a default address', () => {
  const home = folderForTest();
  const env = { KUBECONFIG: 'a:b', KUBERNETES_SERVICE_HOST: '127.0.0.1' };
  expect(() => chooseKubeconfig(undefined, {}, home)).toThrow(/no cluster to watch/);
  mkdirSync(join(home, '.kube'));
  writeFileSync(join(home, '.kube/config'), '');
  expect(chooseKubeconfig('given', env, home)).toEqual(['given']);
  expect(chooseKubeconfig(undefined, env, home)).toEqual(['a', 'b']);
  expect(chooseKubeconfig(undefined, { ...env, KUBECONFIG: '' }, home)).toBe('in-cluster');
  expect(chooseKubeconfig(undefined, {}, home)).toEqual([join(home, '.kube/config')]);
});

test('a broken kubeconfig is described without quoting it', () => {
  const kubeconfig = join(folderForTest(), 'config');
  expect(() => loadKubeconfig({ kubeconfig })).toThrow(/ENOENT/);
  writeFileSync(kubeconfig, 'users:\n- token: hunter2\n  : [');
  expect(() => loadKubeconfig({ kubeconfig })).toThrow(/^(?![^]*hunter2).*not valid YAML/);
  writeFileSync(kubeconfig, 'clusters: []');
  expect(() => loadKubeconfig({ kubeconfig, context: 'prod' })).toThrow(/no cluster for the context prod/);
});

const PROXY = 'http://127.0.0.1:3128/';

test.each([
  [{ HTTPS_PROXY: PROXY }, {}, PROXY],
  [{ HTTPS_PROXY: PROXY }, { 'proxy-url': 'http://127.0.0.1:1' }, 'http://127.0.0.1:1'],
  [{ HTTPS_PROXY: PROXY }, { server: 'https://127.0.0.1:6443' }, undefined],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: 'a.test, .example.test' }, {}, undefined],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: 'api.example.test:6443' }, {}, undefined],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: 'ample.test,example.test:443' }, {}, PROXY],
  [{ HTTP_PROXY: PROXY }, {}, undefined],
])('with %j and %j the proxy to the cluster is %s', (variables, own, proxyUrl) => {
  stubProxyVariables(variables);
  const kubeconfig = join(folderForTest(), 'config');
  const clusters = [{ name: 'c', cluster: { server: 'https://api.example.test:6443', ...own } }];
  writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts: [{ name: 'c', context: { cluster: 'c' } }] }));
  expect(loadKubeconfig({ kubeconfig, context: 'c' }).getCurrentCluster().proxyUrl).toBe(proxyUrl);
});

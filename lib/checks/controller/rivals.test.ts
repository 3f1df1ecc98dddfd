import { expect, test } from 'vitest';
import { clusterAfter, repeat, writes } from './controller.testkit';

const fight = (field, steps) =>
  clusterAfter({ writes: writes(repeat(3, steps), { resource: 'deployments/shop/web', field }) }).finding();
const HPA = 'kube-controller-manager';

test.each([
  ['a.caBundle', { helm: null, cainjector: 'x' }, ['helm'], /Leave the field to `cainjector`.\n`helm` is Helm/],
  ['a.caBundle', { operator: 'empty', cainjector: 'x' }, ['operator'], /Leave the field to `cainjector`/],
  ['a.caBundle', { 'service-ca-operator': 'y', cainjector: 'x' }, ['service-ca-operator', 'cainjector'], /Choose/],
  ['metadata.labels.a', { stripper: null, labeller: 'x' }, ['stripper'], /Leave the field to `labeller`/],
  ['metadata.labels.a', { one: 'x', other: 'y' }, ['one', 'other'], /Choose the actor/],
  [
    'spec.replicas',
    { keda: '40', [HPA]: '20' },
    ['keda'],
    /`kube-controller-manager`[^]*scaledobjects.keda.sh -n shop/,
  ],
  ['spec.replicas', { keda: '0', 'argocd-controller': '2' }, ['argocd-controller'], /Argo CD/],
  ['spec.replicas', { keda: '0', helm: '2', [HPA]: '5' }, ['helm'], /is Helm/],
  ['spec.replicas', { 'my-autoscaler': '4', [HPA]: '2' }, ['my-autoscaler', HPA], /Choose the actor/],
])('on %s, of %j the blame is on %j', (field, values, rivals, remedy) => {
  const { evidence, remediation } = fight(field, Object.entries(values));
  expect(evidence.rivals).toEqual(rivals);
  expect(remediation).toMatch(remedy);
});

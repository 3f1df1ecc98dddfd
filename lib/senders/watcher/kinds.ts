// The kinds in which discovery looks for fights.
import { isDiscoverable } from '@/lib/formats/kubernetes/look-alikes';
import { listAt, textAt, valueAt } from '@/lib/formats/kubernetes/path';
import type { Selection } from './config';
import type { KubeApi } from './kube-api';

const optional = (apiVersion: string, kind: string): Selection => ({
  apiVersion,
  kind,
  discovers: true,
  isOptional: true,
});

/** deploy/watcher/watcher.yaml grants each of these. */
export const DEFAULT_KINDS = Object.entries({
  'apps/v1': ['Deployment', 'StatefulSet', 'DaemonSet'],
  'batch/v1': ['CronJob', 'Job'],
  'apps.openshift.io/v1': ['DeploymentConfig'],
  'autoscaling/v2': ['HorizontalPodAutoscaler'],
  'autoscaling.k8s.io/v1': ['VerticalPodAutoscaler'],
  'keda.sh/v1alpha1': ['ScaledObject'],
  'admissionregistration.k8s.io/v1': ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
  'apiextensions.k8s.io/v1': ['CustomResourceDefinition'],
  v1: ['Service'],
  'rbac.authorization.k8s.io/v1': ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
}).flatMap(([apiVersion, kinds]) => kinds.map((kind) => optional(apiVersion, kind)));

export const apiPathOf = (apiVersion: string) => `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;

/** Every kind that can be watched, its group's preferred version first, and the versions that did not answer. */
export async function listKinds(api: KubeApi): Promise<{ kinds: Selection[]; unread: string[] }> {
  const versions = listAt(await api.get('/apis'), 'groups')
    .flatMap((group) => [valueAt(group, 'preferredVersion'), ...listAt(group, 'versions')])
    .flatMap((version) => textAt(version, 'groupVersion') ?? []);
  const [kinds, unread]: [Selection[], string[]] = [[], []];
  for (const apiVersion of new Set(['v1', ...versions])) {
    const answer = await api.get(apiPathOf(apiVersion)).catch(() => void unread.push(apiVersion));
    for (const type of listAt(answer, 'resources')) {
      const [name = '', kind, verbs] = [textAt(type, 'name'), textAt(type, 'kind'), listAt(type, 'verbs')];
      const canWatch = !name.includes('/') && verbs.includes('list') && verbs.includes('watch');
      if (kind && canWatch && isDiscoverable(name)) kinds.push(optional(apiVersion, kind));
    }
  }
  return { kinds, unread };
}

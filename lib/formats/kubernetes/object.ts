import { z } from 'zod';
import { observedText } from '@/lib/contract/report/fields';

const managedFieldsEntry = z.object({
  manager: z.string().nullish(),
  operation: z.string().nullish(),
  subresource: z.string().nullish(),
  time: z.string().nullish(),
  fieldsV1: z.unknown().optional(),
});

export const kubeObject = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z.looseObject({
    name: z.string().min(1),
    namespace: z.string().nullish(),
    uid: z.coerce.string().nullish(),
    resourceVersion: z.coerce.string().nullish(),
    managedFields: z.array(managedFieldsEntry).nullish(),
  }),
});

export type KubeObject = z.infer<typeof kubeObject>;

/** Cuts an object's text to a report's limits, so that one odd object does not get the whole report rejected. */
export const fitted = (text: string, max: number) => observedText(max).parse(text);

export const groupOf = (apiVersion: string) => (apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '');

export const isKind = (object: { apiVersion: string; kind: string }, group: string, kind: string) =>
  object.kind === kind && groupOf(object.apiVersion) === group;

/** The usual plural of a kind. A file, unlike a cluster, cannot be asked for the real one. */
export function pluralOf(kind: string): string {
  const word = kind.toLowerCase();
  if (/(s|x|ch|sh)$/.test(word)) return word === 'endpoints' ? word : `${word}es`;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

/** Plurals that other groups use too, as Knative does for its services, often with the same name and namespace. */
const HOME_GROUPS = new Map([
  ['services', ''],
  ['deployments', 'apps'],
  ['statefulsets', 'apps'],
  ['daemonsets', 'apps'],
  ['cronjobs', 'batch'],
  ...['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'].map(
    (plural) => [plural, 'rbac.authorization.k8s.io'] as const,
  ),
]);

/** The first part of a resource's name, as kubectl takes it. */
export const typeName = (plural: string, group = '') =>
  group.includes('.') && (HOME_GROUPS.get(plural) ?? group) !== group ? `${plural}.${group}` : plural;

export const resourceName = (
  plural: string,
  { namespace, name }: { namespace?: string | null; name: string },
  group?: string,
) => [typeName(plural, group), namespace, name].filter(Boolean).join('/');

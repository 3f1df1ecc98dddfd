import { z } from 'zod';
import { MACHINE_API_NAMESPACE } from '@/lib/checks/controller/conditions';
import { describeIssue } from '@/lib/contract/report/errors';
import { STREAM_CONFIG_MAP } from '@/lib/formats/kubernetes/cluster-view';
import { bootImageField, type FollowedField } from '@/lib/formats/kubernetes/fields';
import { holdsCredentials, isDiscoverable } from '@/lib/formats/kubernetes/look-alikes';
import { type KubeObject, pluralOf } from '@/lib/formats/kubernetes/object';
import { WRITABLE_METADATA } from '@/lib/formats/kubernetes/outline';
import { parsePath } from '@/lib/formats/kubernetes/path';
import { readYaml } from '@/lib/formats/read/yaml';
import { DEFAULT_KINDS } from './kinds';

/** Objects of one kind to follow. */
export interface Selection {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name?: string;
  /** The fields to follow by name. With neither this nor `discovers`, its objects describe the cluster as a whole. */
  fieldsOf?: (object: KubeObject) => FollowedField[];
  /** Every other field is compared, to find the contested ones. */
  discovers?: boolean;
  /** Nobody asked for it by name, so it is no fault if the account may not watch it. */
  isOptional?: boolean;
  /** Its states are true only while the objects that describe the cluster are up to date. */
  needsCluster?: boolean;
}

export interface WatchPlan {
  selections: Selection[];
  /** Discovery also covers every other kind that the cluster serves. */
  allKinds: boolean;
}

const EVERY_FIELD = '*';

const field = z
  .string()
  .trim()
  .max(200)
  .transform((name, context): FollowedField => {
    const path = parsePath(name) ?? [];
    const [first, second] = path;
    if (first === undefined)
      context.addIssue('must be a path, such as spec.replicas or spec.containers[name=app].image');
    if (
      name !== EVERY_FIELD &&
      path.some((step) => (typeof step === 'object' ? step.value === '*' : String(step).includes('*')))
    )
      context.addIssue('must not hold a wildcard. To compare every field, list "*" by itself');
    if (first === 'status' || (first === 'metadata' && !WRITABLE_METADATA.includes(String(second)))) {
      context.addIssue('must not be status or metadata that the API server keeps: their updates are not fights');
    }
    return { name: name.replace(/^\./, ''), path };
  });

const entry = z
  .strictObject({
    apiVersion: z.string().regex(/^([a-z0-9][a-z0-9.-]*\/)?v[a-z0-9]+$/, 'must be like v1 or apps/v1'),
    kind: z
      .string()
      .regex(/^[A-Za-z][A-Za-z0-9]*$/, 'must be a kind, such as Deployment')
      .refine(
        (kind) => ![kind.toLowerCase(), pluralOf(kind)].some(holdsCredentials),
        'must not be Secret, or another kind that holds credentials: the watcher never reads them',
      ),
    namespace: z
      .string()
      .regex(/^[a-z0-9][a-z0-9-]*$/, 'must be the name of a namespace')
      .optional(),
    name: z
      .string()
      .regex(/^[^,=\\\s]+$/, 'must be the name of one object')
      .optional(),
    fields: z.array(field).min(1).max(50).prefault([EVERY_FIELD]),
  })
  .refine(
    ({ kind, fields }) =>
      isDiscoverable(pluralOf(kind)) ||
      holdsCredentials(pluralOf(kind)) ||
      fields.every(({ name }) => name !== EVERY_FIELD),
    {
      path: ['fields'],
      message: 'must name each field, since this kind changes back and forth by design',
    },
  );

function selectionOf({ fields, ...objects }: z.infer<typeof entry>): Selection {
  const listed = fields.filter(({ name }) => name !== EVERY_FIELD);
  return { ...objects, fieldsOf: () => listed, discovers: listed.length < fields.length };
}

const config = z.strictObject({
  openshift: z.boolean().default(true),
  allOperators: z.boolean().default(false),
  discovery: z.enum(['default', 'all', 'none']).default('default'),
  watch: z.array(entry).max(100).nullish(),
});

const openShift = (allOperators: boolean): Selection[] => [
  ...[
    { apiVersion: 'machine.openshift.io/v1beta1', kind: 'MachineSet' },
    { apiVersion: 'machine.openshift.io/v1', kind: 'ControlPlaneMachineSet' },
  ].map((type) => ({ ...type, namespace: MACHINE_API_NAMESPACE, fieldsOf: bootImageField, needsCluster: true })),
  { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'openshift-machine-config-operator', name: STREAM_CONFIG_MAP },
  { apiVersion: 'operator.openshift.io/v1', kind: 'MachineConfiguration', name: 'cluster' },
  { apiVersion: 'config.openshift.io/v1', kind: 'ClusterOperator', name: allOperators ? undefined : 'machine-config' },
];

/** What a config file, in YAML or JSON, asks to follow. Without one, OpenShift's boot images and the default kinds. */
export function planIn(file?: Uint8Array): WatchPlan {
  const parsed = config.safeParse(file ? readYaml(file) : {});
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) => {
      const { path, message } = describeIssue(issue);
      return path ? `"${path}" ${message}.` : `The file ${message}.`;
    });
    throw new Error(problems.slice(0, 5).join(' '));
  }
  const { openshift, allOperators, discovery, watch } = parsed.data;
  const selections = [
    ...(openshift ? openShift(allOperators) : []),
    ...(watch ?? []).map(selectionOf),
    ...(discovery === 'none' ? [] : DEFAULT_KINDS),
  ];
  if (selections.length === 0)
    throw new Error('With "openshift" false and "discovery" none, "watch" must list a kind.');
  return { selections, allKinds: discovery === 'all' };
}

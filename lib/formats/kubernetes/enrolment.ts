import { isBefore419, MACHINE_API_GROUP, type Selector } from '@/lib/checks/controller/opt-out';
import { clusterFacts, type MachineManager } from '@/lib/contract/report/controller';
import { conditionOf, degradedConditions } from './conditions';
import { fitted, type KubeObject } from './object';
import { listAt, textAt, valueAt } from './path';

/** What a MachineConfiguration says about boot images. */
export interface Enrolment {
  /** Undefined when they cannot be read. */
  managers?: MachineManager[];
  /** The status lists all that is in force. The spec can leave a kind to its platform's default. */
  source: 'status' | 'spec' | 'none';
  skewMode: string | null;
  /** By resource, the mode that the spec asks for. */
  chosen: Partial<Record<string, string>>;
  /** When the spec's managers, and when any part of the object, last changed at the latest. */
  changedAt?: number;
  touchedAt?: number;
  /** `passedAt` is when it last finished going over the machine sets. */
  controller: { isHealthy: boolean; isBusy: boolean; passedAt?: number };
}

/** When the object, or the part at `keys`, last changed at the latest, if it came with its `managedFields`. */
export function touchedAtOf({ metadata }: KubeObject, ...keys: string[]) {
  const path = keys.map((key) => `f:${key}`);
  const owners = metadata.managedFields?.filter(({ fieldsV1 }) => valueAt(fieldsV1, ...path) !== undefined);
  return owners?.reduce((last, { time }) => Math.max(last, Date.parse(time ?? '') || 0), 0) || undefined;
}

function controllerIn(configuration: KubeObject): Enrolment['controller'] {
  const errors = degradedConditions(configuration, '').filter(({ type }) => type.includes('BootImageUpdate'));
  const progress = conditionOf(configuration, 'BootImageUpdateProgressing');
  const isDone = textAt(progress, 'status') === 'False' && textAt(progress, 'message')?.startsWith('Reconciled');
  return {
    isHealthy: errors.length > 0 && errors.every(({ status }) => status === 'False'),
    isBusy: textAt(progress, 'status') === 'True',
    passedAt: (isDone && Date.parse(textAt(progress, 'lastTransitionTime') ?? '')) || undefined,
  };
}

export function enrolmentIn(configuration: KubeObject): Enrolment {
  const inStatus = valueAt(configuration, 'status', 'managedBootImagesStatus', 'machineManagers');
  const inSpec = valueAt(configuration, 'spec', 'managedBootImages', 'machineManagers');
  return {
    managers: clusterFacts.safeParse({ machineManagers: inStatus ?? inSpec ?? [] }).data?.machineManagers ?? undefined,
    source: inStatus ? 'status' : inSpec ? 'spec' : 'none',
    skewMode: fitted(textAt(configuration, 'status', 'bootImageSkewEnforcementStatus', 'mode') ?? '', 32) || null,
    chosen: Object.fromEntries(
      listAt(inSpec).map((manager) => [textAt(manager, 'resource'), textAt(manager, 'selection', 'mode')]),
    ),
    changedAt: touchedAtOf(configuration, 'spec', 'managedBootImages'),
    touchedAt: touchedAtOf(configuration),
    controller: controllerIn(configuration),
  };
}

function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: unknown): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => textAt(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = textAt(labels, key);
      const holds = value !== undefined && (operator.includes('Exist') || values.includes(value));
      return operator === 'In' || operator === 'Exists' ? holds : !holds;
    })
  );
}

/** Whether the controller updates a machine set; undefined where that cannot be told. `labels` is null if unseen. */
export function isEnrolled(
  { managers, source }: Enrolment,
  version: string | undefined,
  { plural, labels }: { plural: string; labels: unknown },
): boolean | undefined {
  if (!managers) return undefined;
  const selection = managers.find(
    ({ apiGroup, resource }) => apiGroup === MACHINE_API_GROUP && resource === plural,
  )?.selection;
  if (!selection) {
    const isListComplete = source === 'status' || isBefore419(version);
    return isListComplete || (source === 'spec' && (managers.length === 0 || plural !== 'machinesets'))
      ? false
      : undefined;
  }
  if (selection.mode === 'All' || selection.mode === 'None') return selection.mode === 'All';
  return selection.partial && labels !== null ? selects(selection.partial.machineResourceSelector, labels) : undefined;
}

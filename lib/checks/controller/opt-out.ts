import { shellQuote } from '@/lib/base/text/quoting';
import type { MachineManager } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import type { ListedFacts } from './memory';
import { type Action, objectArguments, partsOf } from './step';

export type Selector = NonNullable<MachineManager['selection']['partial']>['machineResourceSelector'];

export const MACHINE_API_GROUP = 'machine.openshift.io';

const PATCH = 'oc patch machineconfiguration cluster --type merge -p';

/** Whether a version of OpenShift is known to be older than `4.minor`. */
export const isBefore = (version: string | null | undefined, minor: number) =>
  Number(/^v?4\.(\d+)/.exec(version ?? '')?.[1]) < minor;

/** OpenShift before 4.19 has no mode `None`, and enrols only what the spec lists. */
export const isBefore419 = (version: string | null | undefined) => isBefore(version, 19);

export const patch = (spec: object) => `${PATCH} ${shellQuote(JSON.stringify({ spec }))}`;

type MachineSet = Pick<HotLoopEvidence, 'resource' | 'cluster'>;

function enrolmentOf({ resource, cluster }: MachineSet) {
  const kind = partsOf(resource).plural === 'controlplanemachinesets' ? 'controlplanemachinesets' : 'machinesets';
  const isOwn = (manager: MachineManager) => manager.resource === kind && manager.apiGroup === MACHINE_API_GROUP;
  return {
    isWorker: kind === 'machinesets',
    selection: cluster?.machineManagers?.find(isOwn)?.selection,
    /** A merge patch replaces the whole list, so it must repeat the other managers. */
    command(selection: MachineManager['selection'] | undefined) {
      const own = selection ? [{ apiGroup: MACHINE_API_GROUP, resource: kind, selection }] : [];
      const others = cluster?.machineManagers?.filter((manager) => !isOwn(manager));
      if (others) return patch({ managedBootImages: { machineManagers: [...others, ...own] } });
      const inForce = '(.status.managedBootImagesStatus // .spec.managedBootImages).machineManagers[]?';
      const kept = `[${inForce} | select(.resource != "${kind}" or .apiGroup != "${MACHINE_API_GROUP}")]`;
      const filter = `{spec: {managedBootImages: {machineManagers: (${kept} + ${JSON.stringify(own)})}}}`;
      return `${PATCH} "$(oc get machineconfiguration cluster -o json | jq -c ${shellQuote(filter)})"`;
    },
  };
}

export function optOut(evidence: MachineSet): Action[] {
  const { version, skewMode } = evidence.cluster ?? {};
  const { isWorker, command } = enrolmentOf(evidence);
  const sets = isWorker ? 'worker machine sets' : 'the control plane';
  const notes = [
    `Stop boot image updates for ${sets}. This resets the controller's count, and keeps the other machine managers.`,
  ];
  if (isWorker && !version && !skewMode)
    notes.push('On 4.17 and 4.18, which have no `None`, leave the entry out instead.');
  if (isWorker && !skewMode && !isBefore(version, 22)) {
    notes.push('If 4.22 or later refuses it, first set `spec.bootImageSkewEnforcement.mode` to `None`.');
  }
  const stop = { text: notes.join(' '), command: command(isBefore419(version) ? undefined : { mode: 'None' }) };
  if (!isWorker || skewMode !== 'Automatic') return [stop];
  return [
    {
      text: 'Automatic skew enforcement forbids opting out, so turn it off for now.',
      command: patch({ bootImageSkewEnforcement: { mode: 'None' } }),
    },
    {
      text: 'Wait for the status to follow.',
      command: `oc wait machineconfiguration cluster --timeout=5m ${shellQuote('--for=jsonpath={.status.bootImageSkewEnforcementStatus.mode}=None')}`,
    },
    stop,
  ];
}

export function optBackIn(evidence: MachineSet, selection = enrolmentOf(evidence).selection): Action[] {
  const { isWorker, command } = enrolmentOf(evidence);
  const resume = {
    text: 'Once nothing else sets the image, resume updates. The controller then writes the right image.',
    command: command(selection && selection.mode !== 'None' ? selection : { mode: 'All' }),
  };
  const skewMode = evidence.cluster?.skewMode;
  if (!isWorker || (skewMode !== 'Automatic' && skewMode !== 'None')) return [resume];
  const text =
    skewMode === 'Automatic'
      ? 'Return skew enforcement to its default.'
      : 'If you turned skew enforcement off only to opt out, return it to its default.';
  return [resume, { text, command: patch({ bootImageSkewEnforcement: null }) }];
}

/** The arguments of `oc label` that make an object fit a selector. */
function labelsFor({ matchLabels = {}, matchExpressions = [] }: Selector): string[] {
  const wanted = new Map<string, string | null>();
  const without = matchExpressions.filter(({ operator }) => operator === 'NotIn' || operator === 'DoesNotExist');
  for (const { key } of without) wanted.set(key, null);
  for (const { key } of matchExpressions.filter(({ operator }) => operator === 'Exists')) wanted.set(key, 'true');
  for (const { key, operator, values } of matchExpressions) if (operator === 'In') wanted.set(key, values?.[0] ?? '');
  for (const [key, value] of Object.entries(matchLabels)) wanted.set(key, value);
  return [...wanted].map(([key, value]) => shellQuote(value === null ? `${key}-` : `${key}=${value}`));
}

/** For a machine set that is opted out now, by its kind's mode or by a selector that leaves it out. */
export function wayBackIn(resource: string, { lastEnrolled, ...cluster }: ListedFacts): Action[] {
  const { selection } = enrolmentOf({ resource, cluster });
  const selector = selection?.mode === 'Partial' && selection.partial?.machineResourceSelector;
  const labels = selector ? labelsFor(selector) : [];
  if (labels.length > 0) {
    const text = 'Updates go only to the machine sets that fit a selector. Give this one the labels that it asks for.';
    return [{ text, command: `oc label --overwrite ${objectArguments(resource)} -- ${labels.join(' ')}` }];
  }
  return optBackIn(
    { resource, cluster },
    enrolmentOf({ resource, cluster: { machineManagers: lastEnrolled } }).selection,
  );
}

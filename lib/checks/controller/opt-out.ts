import { shellQuote } from '@/lib/base/text/quoting';
import type { MachineManager } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import { type Action, partsOf } from './step';

export const MACHINE_API_GROUP = 'machine.openshift.io';

const PATCH = 'oc patch machineconfiguration cluster --type merge -p';

/** Whether a version of OpenShift is known to be older than `4.minor`. */
export const isBefore = (version: string | null | undefined, minor: number) =>
  Number(/^v?4\.(\d+)/.exec(version ?? '')?.[1]) < minor;

/** OpenShift before 4.19 has no mode `None`, and enrols only what the spec lists. */
export const isBefore419 = (version: string | null | undefined) => isBefore(version, 19);

const patch = (spec: object) => `${PATCH} ${shellQuote(JSON.stringify({ spec }))}`;

function enrolmentOf({ resource, cluster }: HotLoopEvidence) {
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

export function optOut(evidence: HotLoopEvidence): Action[] {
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

export function optBackIn(evidence: HotLoopEvidence): Action[] {
  const { isWorker, selection, command } = enrolmentOf(evidence);
  const resume = {
    text: 'Once the rival leaves the image alone, resume updates. The controller then writes the right image.',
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

// Where a field is, for senders that do not say.
import { BOOT_IMAGE, type FieldLocation } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import { MACHINE_API_GROUP } from './opt-out';
import { partsOf } from './step';

const KINDS = new Map([
  ['machinesets', { apiGroup: MACHINE_API_GROUP, kind: 'MachineSet' }],
  ['controlplanemachinesets', { apiGroup: MACHINE_API_GROUP, kind: 'ControlPlaneMachineSet' }],
  ['deployments', { apiGroup: 'apps', kind: 'Deployment' }],
  ['statefulsets', { apiGroup: 'apps', kind: 'StatefulSet' }],
  ['daemonsets', { apiGroup: 'apps', kind: 'DaemonSet' }],
]);

/** `spec.ports[0]` or `metadata.labels["a/b"]`, but not `containers[name=app]`: only the object knows that index. */
const STEP = /(?:^|\.)([\w-]+)|\[(\d+)\]|\["([^"]+)"\]/gy;

function pointerOf(field: string): string | undefined {
  const steps = [...field.matchAll(STEP)];
  if (steps.map(([text]) => text).join('') !== field) return undefined;
  const names = steps.map(([, name, index, quoted]) => name ?? index ?? quoted ?? '');
  return names.map((name) => `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function bootImagePointer({ resource, value, writes }: HotLoopEvidence): string | undefined {
  const image = value ?? writes.at(-1)?.to ?? '';
  const last = image.startsWith('ami-') ? 'ami/id' : image.startsWith('projects/') && 'disks';
  const machine =
    partsOf(resource).plural === 'controlplanemachinesets' ? '/machines_v1beta1_machine_openshift_io' : '';
  return last ? `/spec/template${machine}/spec/providerSpec/value/${last}` : undefined;
}

/** Undefined where it would be a guess, so that no remedy has a blank to fill in. */
export function locationOf(evidence: HotLoopEvidence): FieldLocation | undefined {
  if (evidence.location) return evidence.location;
  const type = KINDS.get(partsOf(evidence.resource).plural);
  const pointer = evidence.field === BOOT_IMAGE ? bootImagePointer(evidence) : pointerOf(evidence.field);
  return type && pointer ? { ...type, pointer } : undefined;
}

import { hotLoopsNamedBy } from '@/lib/checks/controller/conditions';
import { CONTROL_PLANE_CONDITION } from '@/lib/checks/controller/remedy';
import type { ControllerCondition } from '@/lib/contract/report/controller';
import { fitted, type KubeObject } from './object';
import { listAt, textAt, valueAt } from './path';

const CONTROL_PLANE_COUNT = /\b(\d{1,9}) Degraded ControlPlaneMachineSets/;

/**
 * The workers' half of a pass overwrites the condition that the control plane's half set, leaving only a count behind
 * `False`. The count proves an error but not a loop, so it becomes a condition of its own.
 */
function hiddenControlPlane(condition: ControllerCondition): ControllerCondition[] {
  const [, count] = CONTROL_PLANE_COUNT.exec(condition.message ?? '') ?? [];
  if (condition.type !== 'BootImageUpdateDegraded' || count === undefined) return [];
  const hasOwnError =
    condition.message?.includes('error syncing ControlPlaneMachineSet') ||
    hotLoopsNamedBy(condition).some(({ resource }) => resource.startsWith('controlplane'));
  if (hasOwnError) return [];
  const { resource } = condition;
  const message = `${count} Degraded ControlPlaneMachineSets`;
  return [{ resource, type: CONTROL_PLANE_CONDITION, status: Number(count) > 0 ? 'True' : 'False', message }];
}

export const conditionOf = (object: KubeObject, type: string) =>
  valueAt(object, 'status', 'conditions', { key: 'type', value: type });

function conditionsWhere(object: KubeObject, resource: string, isWanted: (type: string) => boolean) {
  return listAt(object, 'status', 'conditions').flatMap((entry): ControllerCondition[] => {
    const [type, status, reason, message] = ['type', 'status', 'reason', 'message'].map((part) => textAt(entry, part));
    if (!type || !isWanted(type) || !status?.trim()) return [];
    // The end of a type is what marks it.
    return [{ resource, type: fitted(type.slice(-200), 200), status: fitted(status, 32), reason, message }];
  });
}

/** An object's conditions whose type ends in `Degraded`. */
export const degradedConditions = (object: KubeObject, resource: string) =>
  conditionsWhere(object, resource, (type) => type.endsWith('Degraded')).flatMap((condition) => [
    condition,
    ...hiddenControlPlane(condition),
  ]);

/** The condition that carries skew enforcement, on the machine-config operator. */
export const upgradeableConditions = (object: KubeObject, resource: string) =>
  conditionsWhere(object, resource, (type) => type === 'Upgradeable');

import { clip } from '@/lib/base/text/wording';
import { BOOT_IMAGE, type ClusterFacts, type ControllerCondition } from '@/lib/contract/report/controller';
import type { DegradedEvidence } from '../evidence';
import type { Ending, Failure, OpenFinding, Verdicts } from '../result';
import { CONTROL_PLANE_CONDITION, degradedRemediation, WATCHER_CONDITION } from './remedy';

export const MACHINE_API_NAMESPACE = 'openshift-machine-api';

// Errors hold commas and share their list with other failures, so the message is searched and never split.
const HOT_LOOP = /refusing to reconcile (machineset|ControlPlaneMachineSet) ([^\s,#]{1,253}), hot loop detected/gi;

export const hasStatus = (condition: ControllerCondition, status: string) => condition.status.toLowerCase() === status;

export const conditionKey = ({ resource, type }: ControllerCondition) => `${resource}#${type}`;

/** The boot images that a true condition calls a hot loop. */
export function hotLoopsNamedBy(condition: ControllerCondition): { resource: string; field: string }[] {
  if (!hasStatus(condition, 'true')) return [];
  const resources = [...(condition.message ?? '').matchAll(HOT_LOOP)].map(
    ([, kind = '', name]) => `${kind.toLowerCase()}s/${MACHINE_API_NAMESPACE}/${name}`,
  );
  return [...new Set(resources)].map((resource) => ({ resource, field: BOOT_IMAGE }));
}

function degraded(condition: ControllerCondition): Failure<DegradedEvidence> {
  const { resource, type, reason, message } = condition;
  const why = message || reason;
  return {
    key: conditionKey(condition),
    cause: 'degraded',
    severity: 'warning',
    facet: type,
    summary: `${resource} reports ${type}${why ? `: ${clip(why.replace(/\s+/g, ' '), 300)}` : '.'}`,
    evidence: { resource, type, reason: reason || null, message: message ? clip(message, 4096) : null },
    remediation: degradedRemediation(condition),
  };
}

/** OpenShift's boot image controller also reports no error when it has nothing to look after. */
function isOptedOut({ type, message }: DegradedEvidence, { machineManagers }: ClusterFacts): boolean {
  if (!type.endsWith('BootImageUpdateDegraded') && !message?.includes('bootimage update failed')) return false;
  const isControlPlane = type === CONTROL_PLANE_CONDITION || message?.includes('error syncing ControlPlaneMachineSet');
  const kind = isControlPlane ? 'controlplanemachinesets' : 'machinesets';
  return machineManagers?.every(({ resource, selection }) => resource !== kind || selection.mode === 'None') ?? false;
}

/** How the finding with this evidence ends, now that its condition is false. */
function endingOf(
  was: DegradedEvidence,
  now: ControllerCondition,
  failing: ControllerCondition[],
  facts: ClusterFacts,
) {
  const hidesControlPlane =
    was.message?.includes('error syncing ControlPlaneMachineSet') &&
    failing.some(({ type }) => type === CONTROL_PLANE_CONDITION);
  if (hidesControlPlane) return 'superseded';
  // The watcher's reason lists the kinds that it follows, so a new reason means that it may no longer look.
  const watchesOthers = now.type === WATCHER_CONDITION && (now.reason || null) !== was.reason;
  return watchesOthers || isOptedOut(was, facts) ? 'unreported' : 'fixed';
}

/** `controller.degraded`. Of two entries for one condition, the later counts. */
export function judgeDegraded(
  conditions: ControllerCondition[],
  open: OpenFinding[],
  facts: ClusterFacts = {},
): Verdicts<DegradedEvidence> {
  const newest = new Map(conditions.map((condition) => [conditionKey(condition), condition]));
  const failing = [...newest.values()].filter((each) => each.type.endsWith('Degraded') && hasStatus(each, 'true'));
  const endings = new Map<string, Ending>();
  for (const { key, evidence } of open) {
    const now = newest.get(key);
    if (now && hasStatus(now, 'false')) endings.set(key, endingOf(evidence as DegradedEvidence, now, failing, facts));
  }
  return { failures: failing.filter((each) => hotLoopsNamedBy(each).length === 0).map(degraded), endings };
}

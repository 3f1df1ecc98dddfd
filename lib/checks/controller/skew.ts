// `controller.skew`: OpenShift refuses to upgrade a cluster whose boot images are too old.
import { clip } from '@/lib/base/text/wording';
import { type ClusterFacts, type ControllerCondition, SKEW_REASON } from '@/lib/contract/report/controller';
import type { DegradedEvidence } from '../evidence';
import type { Ending, Failure, OpenFinding, Verdicts } from '../result';
import { conditionKey, hasStatus } from './conditions';
import { patch } from './opt-out';
import { CONTROLLER_LOG, remedyText } from './remedy';
import type { RemedyStep } from './step';

function remedyForOldImages({ version, skewMode }: ClusterFacts): RemedyStep[] {
  const see = {
    text: 'The status has the version of the boot images that OpenShift goes by.',
    command: "oc get machineconfiguration cluster -o 'jsonpath={.status.bootImageSkewEnforcementStatus}'",
  };
  const update = {
    text: 'The Clusters page lists the machine sets that are opted out or skipped. Opt them back in, or give them a current image by hand.',
  };
  const ocpVersion = /^\d+\.\d+\.\d+/.exec(version ?? '')?.[0];
  const manual = { mode: 'OCPVersion', ocpVersion, rhcosVersion: null };
  const record = {
    text: `${skewMode === 'Manual' ? 'Enforcement is manual, so' : 'If you keep updating some by hand,'} tell OpenShift once every machine set has this release's image, in \`spec.bootImageSkewEnforcement.manual\`.`,
    command: ocpVersion && patch({ bootImageSkewEnforcement: { mode: 'Manual', manual } }),
  };
  return [
    { title: 'Update the images', actions: [see, update] },
    { title: 'Record their version', actions: [record] },
  ];
}

function failureOf(condition: ControllerCondition, facts: ClusterFacts): Failure<DegradedEvidence> {
  const { resource, type, message } = condition;
  const hasFailed = message?.includes('boot image update failures');
  const text =
    "Upgrades resume once the controller's error is gone. Its own finding has the cause, and so does its log.";
  const steps = hasFailed
    ? [{ title: 'Mend the boot image updates', actions: [{ text, command: CONTROLLER_LOG }] }]
    : remedyForOldImages(facts);
  return {
    key: conditionKey(condition),
    cause: hasFailed ? 'update-failed' : 'too-old',
    severity: 'warning',
    summary: `OpenShift blocks the cluster's next upgrade, since its boot images ${hasFailed ? 'cannot be updated' : 'are too old'}.`,
    evidence: { resource, type, reason: SKEW_REASON, message: message ? clip(message, 4096) : null },
    remediation: remedyText(steps),
  };
}

/** Another reason, such as a degraded pool, hides the skew, so only `True` ends a finding. */
export function judgeSkew(
  conditions: ControllerCondition[],
  open: OpenFinding[],
  facts: ClusterFacts = {},
): Verdicts<DegradedEvidence> {
  const upgradeable = conditions.filter(({ type }) => type === 'Upgradeable');
  const newest = new Map(upgradeable.map((condition) => [conditionKey(condition), condition]));
  const endings = new Map<string, Ending>();
  for (const { key } of open) {
    const now = newest.get(key);
    if (now && hasStatus(now, 'true')) endings.set(key, facts.skewMode === 'None' ? 'unreported' : 'fixed');
  }
  const failing = [...newest.values()].filter((each) => hasStatus(each, 'false') && each.reason === SKEW_REASON);
  return { failures: failing.map((condition) => failureOf(condition, facts)), endings };
}

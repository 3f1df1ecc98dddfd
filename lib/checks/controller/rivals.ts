import { listOf } from '@/lib/base/text/wording';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import { isAutoscaler, isReplicaCount, kindOfActor, rivalsIn, type ActorKind } from './actors';
import { locationOf } from './location';
import { asCode, objectArguments, partsOf, showOwners, type Action } from './step';

/** Where each tool is told to ignore a field, for when its place in the object is not known. */
const IGNORE_SETTINGS: Partial<Record<ActorKind, string>> = {
  'argo-cd':
    "is Argo CD. List it under the Application's `ignoreDifferences`, and add the sync option `RespectIgnoreDifferences=true`",
  flux: "is Flux. Take it out of Git, or list it under the Kustomization's `ignore`",
  'flux-helm': "is Flux. List it under the HelmRelease's `driftDetection.ignore`",
};

function fixFor(rival: string, kind: ActorKind, evidence: HotLoopEvidence): Action {
  const { apiGroup: group, kind: objectKind, pointer } = locationOf(evidence) ?? {};
  const { name, namespace } = partsOf(evidence.resource);
  const target = { group, kind: objectKind, name, ...(namespace && { namespace }) };
  const what = evidence.field === BOOT_IMAGE ? 'the image' : 'the field';
  const inspect = showOwners(evidence.resource);
  const place = pointer ? asCode(pointer) : what;
  const setting = IGNORE_SETTINGS[kind];
  if (setting && !pointer) {
    const text = `${asCode(rival)}, which keeps setting ${what}, ${setting}. The report does not give its path, which this shows:`;
    return { text, command: inspect };
  }
  switch (kind) {
    case 'argo-cd':
      return {
        text: `${asCode(rival)} is Argo CD. Add both parts to the Application, keeping its other entries: without the sync option, the next sync still overwrites ${what}.`,
        snippet: {
          spec: {
            ignoreDifferences: [{ ...target, jsonPointers: [pointer] }],
            syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
          },
        },
      };
    case 'flux':
      return {
        text: `${asCode(rival)} is Flux. Add this to the Kustomization. Before kustomize-controller 1.9, take ${what} out of Git instead.`,
        snippet: { spec: { ignore: [{ paths: [pointer], target }] } },
      };
    case 'flux-helm':
      return {
        text: `${asCode(rival)} is Flux. Add this to the HelmRelease.`,
        snippet: { spec: { driftDetection: { ignore: [{ paths: [pointer], target }] } } },
      };
    case 'helm':
      return {
        text: `${asCode(rival)} is Helm. Take ${what} out of the chart's templates, even if it is empty there. Do not upgrade with \`--force\`, which replaces the whole object.`,
      };
    case 'keda':
      return {
        text: `${asCode(rival)} is KEDA, which is overruling the HorizontalPodAutoscaler. Find the workload's ScaledObject. If a trigger is failing, mend it, since KEDA then sets \`fallback.replicas\` itself. If \`minReplicaCount\` is above \`maxReplicaCount\`, correct that, since the HPA then keeps its old limits.`,
        command: `kubectl describe ${objectArguments(`scaledobjects.keda.sh/${namespace ?? 'default'}/`)}`,
      };
    case 'acm-policy':
      return {
        text: `${asCode(rival)} is an enforcing ACM policy. On the hub, take ${place} out of its object template (with \`musthave\`, not \`mustonlyhave\`), or only report the difference:`,
        snippet: { spec: { remediationAction: 'inform' } },
      };
    case 'terraform':
      return {
        text: `${asCode(rival)} is Terraform. Take ${what} out of the configuration, or have the resource ignore ${pointer ? place : 'it'}: \`computed_fields\` on a \`kubernetes_manifest\`, \`lifecycle.ignore_changes\` on others.`,
      };
    case 'person':
      return {
        text: `${asCode(rival)} is a person or a script using oc, kubectl or the console. Ask them to stop setting ${what}, and take it out of any file that they apply. The audit log has their account${evidence.field === BOOT_IMAGE ? '. If they need that image, stay opted out' : ''}.`,
      };
    case 'unknown':
      return {
        text: 'The object does not show who made some of the writes. Import the audit log as `kubernetes-audit`, which names the account, or see who owns the field now:',
        command: inspect,
      };
    default:
      return { text: `Find what runs as ${asCode(rival)}, and stop it from setting ${what}.`, command: inspect };
  }
}

/** Which side to leave alone, and how sure the blame is. A boot image's other steps say so already. */
function whoIsToBlame(rivals: string[], { field, actors, writes }: HotLoopEvidence): Action[] {
  const owners = actors.filter((actor) => !rivals.includes(actor));
  const inferred = rivals.filter((rival) => {
    const last = writes.findLast(({ actor }) => actor === rival);
    return last?.to === null && last.coarse;
  });
  const sentences = [
    field !== BOOT_IMAGE && owners.length > 0 && `Leave the field to ${listOf(owners.map(asCode))}.`,
    owners.length === 0 &&
      rivals.length > 1 &&
      'Nothing tells whose field this is. Choose the actor that should keep it, and change only the others.',
    inferred.length > 0 &&
      `Kubernetes does not record who removes a field. It is most likely ${listOf(inferred.map(asCode))}, which wrote the fields around it. The audit log has the account.`,
  ].filter(Boolean);
  return sentences.length > 0 ? [{ text: sentences.join(' ') }] : [];
}

export const fixesForAutoscalers = ({ actors }: HotLoopEvidence): Action[] => [
  {
    text: "They undo each other's counts, or Kubernetes stops them all with the reason `AmbiguousSelector`. Move every metric into one of them, and delete the others at their source: a chart, Git, or a KEDA ScaledObject. This shows what made each:",
    command: actors.map(showOwners).join('\n'),
  },
];

export function fixesForRivals(evidence: HotLoopEvidence): Action[] {
  const rivals = evidence.rivals ?? rivalsIn(evidence);
  if (rivals.length === 0) {
    const text = 'No write was seen, so the rival has no name yet. It is the manager that owns the field now:';
    return [{ text, command: showOwners(evidence.resource) }];
  }
  const kindOf = (actor: string) => kindOfActor(actor, evidence.writes);
  const fixes = [...whoIsToBlame(rivals, evidence), ...rivals.map((rival) => fixFor(rival, kindOf(rival), evidence))];
  if (!isReplicaCount(evidence.field) || rivals.map(kindOf).every(isAutoscaler)) return fixes;
  const text =
    'Where an autoscaler owns the count, you can instead remove it from the manifest. That can drop the workload to 1 replica once.';
  return [...fixes, { text }];
}

import { stringify } from 'yaml';
import { BOOT_IMAGE, type ControllerCondition } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import { optBackIn, optOut } from './opt-out';
import { fixesForAutoscalers, fixesForRivals } from './rivals';
import { objectArguments, showOwners, type Action, type RemedyStep } from './step';

export const WATCHER_CONDITION = 'WatchDegraded';
export const CONTROL_PLANE_CONDITION = 'ControlPlaneBootImageUpdateDegraded';
export const CONTROLLER_LOG =
  'oc logs -n openshift-machine-config-operator deployment/machine-config-controller -c machine-config-controller';

export function remedyFor(cause: string, evidence: HotLoopEvidence): RemedyStep[] {
  if (cause === 'autoscalers') return [{ title: 'Keep one autoscaler', actions: fixesForAutoscalers(evidence) }];
  if (cause === 'oscillation') {
    const text =
      'Two controllers in one program, or two copies of one, write under one name. Look for a second copy or a ' +
      'second object that manages this one; the audit log has the account and address of each write.';
    const command = showOwners(evidence.resource);
    return [{ title: 'Find the second writer', actions: [{ text, command }] }];
  }
  const fixRival = { title: 'Fix the rival', actions: fixesForRivals(evidence) };
  if (evidence.field === BOOT_IMAGE) {
    return [
      { title: 'Opt out', actions: optOut(evidence) },
      fixRival,
      { title: 'Opt back in', actions: optBackIn(evidence) },
    ];
  }
  const text = 'Only one actor should write the field now. The finding resolves once the field has been left alone.';
  const command = `kubectl get ${objectArguments(evidence.resource)} --watch -o yaml --show-managed-fields`;
  return [fixRival, { title: 'Check that it holds', actions: [{ text, command }] }];
}

const fenced = (language: string, code: string) => `\n\`\`\`${language}\n${code.trimEnd()}\n\`\`\``;

const actionText = ({ text, command, snippet }: Action) =>
  text + (command ? fenced('sh', command) : '') + (snippet ? fenced('yaml', stringify(snippet, { lineWidth: 0 })) : '');

export const actionsText = (actions: Action[]) => actions.map(actionText).join('\n');

/** Each step starts with a line of its own, `N. TITLE`. */
export const remedyText = (steps: RemedyStep[]) =>
  steps.flatMap(({ title, actions }, index) => [`${index + 1}. ${title}`, ...actions.map(actionText)]).join('\n');

export function degradedRemediation({ resource, type }: ControllerCondition): string {
  if (type === WATCHER_CONDITION) {
    return "Read the watcher's log. It needs `list` and `watch` on every kind that it follows; until then it misses fights there.";
  }
  if (type.endsWith('BootImageUpdateDegraded')) {
    const hidden = type === CONTROL_PLANE_CONDITION ? 'The condition hides the error, which may be a hot loop. ' : '';
    return `${hidden}Find the cause in the controller's log:\n\`${CONTROLLER_LOG}\``;
  }
  return `Read the conditions and events, then the operator's log:\n\`kubectl describe ${objectArguments(resource)}\``;
}

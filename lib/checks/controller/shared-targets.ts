// Two HorizontalPodAutoscalers on one workload. They write under one manager's name, so no write can show the fight.
import type { ControllerReport, SharedTarget } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import type { CheckContext, Ending, Failure, OpenFinding, Verdicts } from '../result';
import { comparedIn } from './compared';
import { summarise } from './failure';
import { remedyFor, remedyText } from './remedy';

export const isSharedTarget = ({ cause }: { cause?: string | null }) => cause === 'autoscalers';

function failureOf({ resource, autoscalers }: SharedTarget, limit: number): Failure<HotLoopEvidence> {
  const field = 'spec.replicas';
  const evidence = {
    resource,
    field,
    actors: autoscalers,
    rounds: 0,
    limit,
    writes: [],
    value: null,
    target: null,
    gaveUp: false,
  };
  return {
    key: `${resource}#${field}#autoscalers`,
    cause: 'autoscalers',
    severity: 'warning',
    facet: field,
    summary: summarise('autoscalers', evidence),
    evidence,
    remediation: remedyText(remedyFor('autoscalers', evidence)),
  };
}

export function judgeSharedTargets(
  report: ControllerReport,
  open: OpenFinding[],
  { thresholds }: Pick<CheckContext, 'thresholds'>,
): Verdicts<HotLoopEvidence> {
  const failures = (report.sharedTargets ?? []).map((each) => failureOf(each, thresholds.hotLoopCriticalRounds));
  const failing = new Set(failures.map(({ key }) => key));
  const entryOf = comparedIn(report);
  const endings = new Map<string, Ending>();
  for (const { key, evidence } of open.filter(isSharedTarget)) {
    // A file may have left the other autoscaler out.
    if (!failing.has(key) && (evidence as HotLoopEvidence).actors.some(entryOf))
      endings.set(key, report.fromFile ? 'unreported' : 'fixed');
  }
  return { failures, endings };
}

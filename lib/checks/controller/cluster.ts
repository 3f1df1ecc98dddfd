import type { ControllerGap, ControllerReport } from '@/lib/contract/report/controller';
import { conditionKey, hotLoopsNamedBy } from './conditions';
import { type ClusterMemory, fieldKey, type Write } from './memory';

const KEPT_GAPS = 50;
const KEPT_MANAGERS = 20;

function withGaps(kept: ControllerGap[], reported: ControllerGap[]): ControllerGap[] {
  const distinct = new Map([...kept, ...reported].map((gap) => [`${gap.from ?? gap.to} ${gap.resource ?? ''}`, gap]));
  return [...distinct.values()].sort((a, b) => Date.parse(a.to) - Date.parse(b.to)).slice(-KEPT_GAPS);
}

/** Merges a report into the cluster's memory. What the report omits keeps its value. */
export function rememberCluster(before: ClusterMemory, report: ControllerReport): ClusterMemory {
  const naming = new Map(Object.entries(before.naming ?? {}));
  for (const condition of report.conditions ?? []) {
    const keys = hotLoopsNamedBy(condition).map(fieldKey);
    if (keys.length > 0) naming.set(conditionKey(condition), keys);
    else naming.delete(conditionKey(condition));
  }
  const facts = { ...before.facts, ...report.cluster };
  const enrolled = [...(before.lastEnrolled ?? []), ...(facts.machineManagers ?? [])]
    .filter(({ selection }) => selection.mode !== 'None')
    .map((manager) => [`${manager.apiGroup} ${manager.resource}`, manager] as const);
  const lastEnrolled = [...new Map(enrolled).values()].slice(-KEPT_MANAGERS);
  const gaps = withGaps(before.gaps ?? [], report.gaps ?? []);
  return {
    ...(Object.keys(facts).length > 0 && { facts }),
    ...(lastEnrolled.length > 0 && { lastEnrolled }),
    ...(gaps.length > 0 && { gaps }),
    ...(naming.size > 0 && { naming: Object.fromEntries(naming) }),
  };
}

/** By finding key, the standing conditions that name it. */
export function namingConditions({ naming = {} }: ClusterMemory): Map<string, string[]> {
  const byField = new Map<string, string[]>();
  for (const condition of Object.keys(naming).sort()) {
    for (const key of naming[condition] ?? []) byField.set(key, [...(byField.get(key) ?? []), condition]);
  }
  return byField;
}

export const gapConcerns = ({ resource: part }: ControllerGap, resource: string) =>
  !part || `${resource}/`.startsWith(`${part}/`);

/** The gaps that concern a resource, since the first of its writes. */
export function gapsAmong(writes: Write[], resource: string, { gaps = [] }: ClusterMemory) {
  return gaps.flatMap((gap) => {
    const { from, to, reason = null } = gap;
    const lastBefore = writes.findLast(({ at }) => at <= Date.parse(to));
    if (!lastBefore || !gapConcerns(gap, resource)) return [];
    return [{ from: from ?? new Date(lastBefore.at).toISOString(), to, reason }];
  });
}

import { judgeController, OFF_TARGET } from '@/lib/checks/controller';
import { CLUSTER_MEMORY_KEY, type ClusterMemory } from '@/lib/checks/controller/memory';
import { judgeTargets } from '@/lib/checks/controller/off-target';
import { onServerClock } from '@/lib/checks/controller/times';
import type { ControllerReport } from '@/lib/contract/report/controller';
import { withArrival } from '@/lib/fleet/clusters/parts';
import { clusterStateOf } from '@/lib/fleet/clusters/store';
import { applyResult, contextOf } from '@/lib/fleet/findings';
import { Tracked } from '@/lib/fleet/subject';
import type { Delivery } from './delivery';

/** The subject's stored clock correction, if it was applied to this report: another sender may have a right clock. */
function shiftOf({ work, subject, report, at }: Delivery<ControllerReport>): number {
  const shiftMs = subject.tracking.clock?.shiftMs ?? 0;
  const addedMs = at - Date.parse(report.observedAt);
  return Math.abs(addedMs - shiftMs) < work.thresholds.clockToleranceSeconds * 1000 ? shiftMs : 0;
}

export function applyController(delivery: Delivery<ControllerReport>) {
  const { work, subject, at } = delivery;
  const report = onServerClock(delivery.report, shiftOf(delivery), at);
  const stored = (subject.memory ??= new Tracked());
  const memory = {
    get: (key: string): unknown => JSON.parse(stored.get(key) ?? 'null') ?? undefined,
    set: (key: string, value: unknown) => stored.put(key, JSON.stringify(value)),
    delete: (key: string) => void (stored.has(key) && stored.put(key, null)),
  };
  const newestObservedAt = subject.tracking.newest?.controller?.at ?? at;
  const times = { observedAt: at, newestObservedAt, isStale: at < newestObservedAt, now: work.now };
  const context = { ...contextOf(work, subject), ...times, memory };
  for (const [check, result] of judgeController(report, context)) applyResult(work, subject, check, result, at);

  const cluster = clusterStateOf(subject);
  for (const result of judgeTargets(report, context, cluster.standings))
    applyResult(work, subject, OFF_TARGET, result, at);
  const { facts, lastEnrolled } = (memory.get(CLUSTER_MEMORY_KEY) ?? {}) as ClusterMemory;
  cluster.facts = { ...facts, lastEnrolled };
  subject.tracking.parts = withArrival(subject.tracking.parts, report, at);
  work.touched.add(subject);
}

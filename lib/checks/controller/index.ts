import { isDeepStrictEqual } from 'node:util';
import type { ControllerReport } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';
import type { CheckContext, Ending, Failure, Result, Verdicts } from '../result';
import { namingConditions, rememberCluster } from './cluster';
import { impliedStates } from './compared';
import { hotLoopsNamedBy, judgeDegraded } from './conditions';
import { closingOf } from './ending';
import { comparable } from './erased';
import { fieldName, hotLoopFailure } from './failure';
import { type FieldReport, judgeField } from './hot-loop';
import {
  CLUSTER_MEMORY_KEY,
  type ClusterMemory,
  type FieldMemory,
  fieldKey,
  findingMemoryKey,
  type Memory,
} from './memory';
import { isSharedTarget, judgeSharedTargets } from './shared-targets';
import { judgeSkew } from './skew';

export { findingMemoryKey };

export const HOT_LOOP = 'controller.hot-loop';
export const OFF_TARGET = 'controller.off-target';
export const SKEW = 'controller.skew';
const DEGRADED = 'controller.degraded';

/** Times are epoch milliseconds. */
export interface ControllerContext extends CheckContext {
  memory: Memory;
  /** Never after `now`. */
  observedAt: number;
  /** The cluster's, this report included. */
  newestObservedAt: number;
  isStale: boolean;
  now: number;
}

/** The memory that judging the report needs, besides `findingMemoryKey` of each open hot loop. */
export function controllerMemoryKeys({ writes, states, conditions }: ControllerReport): string[] {
  const fields = [...(writes ?? []), ...(states ?? []), ...(conditions ?? []).flatMap(hotLoopsNamedBy)];
  return [CLUSTER_MEMORY_KEY, ...new Set(fields.map((field) => findingMemoryKey(fieldKey(field))))];
}

function reportsByField(
  report: ControllerReport,
  namedBefore: Map<string, string[]>,
  fights: HotLoopEvidence[],
  areAffected: boolean,
) {
  const all = new Map<string, FieldReport>();
  const reportOfField = ({ resource, field }: { resource: string; field: string }) => {
    const key = fieldKey({ resource, field });
    const reported = all.get(key) ?? { resource, field, writes: [] };
    all.set(key, reported);
    return reported;
  };
  for (const write of report.writes ?? []) reportOfField(write).writes.push(write);
  for (const state of report.states ?? []) reportOfField(state).state = state;
  for (const named of (report.conditions ?? []).flatMap(hotLoopsNamedBy)) {
    reportOfField(named).named = namedBefore.has(fieldKey(named)) ? 'again' : 'newly';
  }
  for (const state of impliedStates(report, fights)) {
    if (!all.has(fieldKey(state))) Object.assign(reportOfField(state), { state, isImplied: true });
  }
  if (areAffected) for (const evidence of fights) reportOfField(evidence).isAffected = true;
  return all;
}

function judgeHotLoops(report: ControllerReport, context: ControllerContext): Verdicts<HotLoopEvidence> {
  const { memory, thresholds } = context;
  const clusterBefore = (memory.get(CLUSTER_MEMORY_KEY) ?? {}) as ClusterMemory;
  const cluster = rememberCluster(clusterBefore, report);
  const hasClusterChanged = !isDeepStrictEqual(cluster, clusterBefore);
  if (hasClusterChanged) memory.set(CLUSTER_MEMORY_KEY, cluster);

  const openFights = context.openFindings(HOT_LOOP).filter((finding) => !isSharedTarget(finding));
  const openFindings = new Map(openFights.map((finding) => [finding.key, finding]));
  const fights = openFights.map(({ evidence }) => evidence as HotLoopEvidence);
  const naming = namingConditions(cluster);
  const failures: Failure<HotLoopEvidence>[] = [];
  const endings = new Map<string, Ending>();
  const gaps = [...(cluster.gaps ?? []), ...(report.gaps ?? [])];
  const shared = { ...context, gaps, fromFile: report.fromFile === true };
  for (const [key, reported] of reportsByField(report, namingConditions(clusterBefore), fights, hasClusterChanged)) {
    const open = openFindings.get(key);
    const before = memory.get(findingMemoryKey(key)) as FieldMemory | null | undefined;
    const hasRealWrite = reported.writes.some(({ from, to }) => (from ?? null) !== (to ?? null));
    // A state is kept even before any write, since the writes that came before it may arrive after it.
    if (!before && !open && !reported.named && !reported.state && !hasRealWrite) continue;

    const namedBy = naming.get(key) ?? [];
    const isNamed = namedBy.length > 0;
    const { field, verdict } = judgeField(...comparable(before ?? { writes: [] }, reported), {
      ...shared,
      open,
      isNamed,
    });
    if (!isDeepStrictEqual(field, before)) memory.set(findingMemoryKey(key), field);
    if (typeof verdict === 'string') endings.set(key, verdict);
    else if (verdict) {
      failures.push(
        hotLoopFailure(verdict, reported, { field, cluster, namedBy, limit: thresholds.hotLoopCriticalRounds }),
      );
    }
  }
  const targets = judgeSharedTargets(report, context.openFindings(HOT_LOOP), context);
  return { failures: [...failures, ...targets.failures], endings: new Map([...endings, ...targets.endings]) };
}

/** A `Result` ends all its findings in one way, so each kind of ending gets a result of its own. */
export const resultsOf = ({ failures, endings, closings }: Verdicts): Result[] => [
  ...[...new Set(endings.values())].map((ending) => ({
    failures: [],
    passes: [...endings.keys()].filter((key) => endings.get(key) === ending),
    ...(ending !== 'fixed' && { endsAs: ending }),
    ...(closings && { closings }),
  })),
  { failures, passes: [] },
];

/** What counts of a report. Of a stale one, only its writes and gaps do. */
export function usableIn(report: ControllerReport, { isStale }: ControllerContext): ControllerReport {
  const { kind, subject, observedAt, writes, gaps, fromFile } = report;
  if (isStale) return { kind, subject, observedAt, writes, gaps, fromFile };
  return { ...report, states: report.states?.map((state) => (state.skipped ? { ...state, managed: false } : state)) };
}

/** Has each fight that ends say how, and on which value. */
function withClosings(verdicts: Verdicts, report: ControllerReport, context: ControllerContext): Verdicts {
  const ended = context.openFindings(HOT_LOOP).filter(({ key }) => verdicts.endings.has(key));
  if (ended.length === 0) return verdicts;
  const states = new Map(report.states?.map((state) => [fieldKey(state), state]));
  const closings = ended.map((finding) => {
    const { key } = finding;
    const memory = context.memory.get(findingMemoryKey(key)) as FieldMemory | undefined;
    return [key, closingOf(finding, verdicts.endings.get(key) ?? 'fixed', states.get(key), memory)] as const;
  });
  return { ...verdicts, closings: new Map(closings) };
}

/** Results with their check's id. The report's times must be on the server's clock. */
export function judgeController(report: ControllerReport, context: ControllerContext): [string, Result][] {
  const counted = usableIn(report, context);
  const hotLoops = withClosings(judgeHotLoops(counted, context), counted, context);
  const { facts } = (context.memory.get(CLUSTER_MEMORY_KEY) ?? {}) as ClusterMemory;
  const degraded = judgeDegraded(counted.conditions ?? [], context.openFindings(DEGRADED), facts);
  const skew = judgeSkew(counted.conditions ?? [], context.openFindings(SKEW), facts);
  return Object.entries({ [HOT_LOOP]: hotLoops, [DEGRADED]: degraded, [SKEW]: skew }).flatMap(([check, verdicts]) =>
    resultsOf(verdicts).map((result): [string, Result] => [check, result]),
  );
}

export function controllerIssueTitle(issue: { check: string; cause?: string | null; facet?: string | null }): string {
  if (issue.check === SKEW) return 'Boot image skew blocks upgrades';
  if (issue.check === DEGRADED) return `Controller reports ${issue.facet || 'Degraded'}`;
  if (isSharedTarget(issue)) return 'Several autoscalers on one workload';
  const field = issue.facet ? fieldName(issue.facet) : 'a field';
  if (issue.check === OFF_TARGET) return `${field.replace(/^the /, 'The ')} is off its target`;
  return issue.cause === 'oscillation' ? `One actor keeps flipping ${field}` : `Hot loop on ${field}`;
}

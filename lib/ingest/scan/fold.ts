import type { DriftEvidence } from '@/lib/checks/evidence';
import type { Failure } from '@/lib/checks/result';
import { failuresOfScan, passedKeys, scanCheckId } from '@/lib/checks/scan';
import { endingsOf, type EarlierFinding, type KnownFinding } from '@/lib/checks/scan/endings';
import {
  UNKNOWN_TARGET,
  contradicts,
  describeRun,
  hasAllOf,
  isSameJob,
  runId,
  targetOf,
  type Target,
} from '@/lib/checks/scan/target';
import { withPlace } from '@/lib/contract/report/labels';
import { hasRun, unnamedCheck, type ScanCheck, type ScanReport } from '@/lib/contract/report/scan';
import type { Sql } from '@/lib/db/sql';
import { applyResult, openFindingsOf, refileFindings, resolveFinding, retargetFinding } from '@/lib/fleet/findings';
import { endPromise, keepPromise, promisedInterval } from '@/lib/fleet/promises';
import type { ScanCheckState } from '@/lib/fleet/scans/runs';
import { Tracked, type FindingState, type SubjectState } from '@/lib/fleet/subject';
import type { Arrived, Delivery } from '../delivery';

type ScanDelivery = Delivery<ScanReport>;

const latestRuns = (subject: SubjectState) => [...(subject.scanChecks?.values() ?? [])].filter((run) => run !== null);

function targetIn({ subject, report }: ScanDelivery) {
  const checks = new Set(report.checks.map(({ name }) => scanCheckId(name)));
  const runs = report.sample ? latestRuns(subject).filter(({ check }) => checks.has(check)) : [];
  return targetOf(report, subject.labels.platform, runs);
}

/** The stored runs that this one is the next of: its own, and one from before runs had targets. */
const predecessorsOf = ({ scanChecks }: SubjectState, check: string, { id, labels }: Target) =>
  [id, UNKNOWN_TARGET]
    .flatMap((target) => scanChecks?.get(runId(check, target)) ?? [])
    .filter((run) => !contradicts(run.labels, labels));

/** A scan's age is per check and target: two jobs may scan one subject at their own pace. */
export function currentChecksOf(delivery: ScanDelivery, target = targetIn(delivery)) {
  const { subject, report, at } = delivery;
  const retired = subject.tracking.retiredChecks ?? {};
  return report.checks.filter(({ name }) => {
    const check = scanCheckId(name);
    const retiredAt = Math.max(retired[runId(check, UNKNOWN_TARGET)] ?? -1, retired[runId(check, target.id)] ?? -1);
    return at > retiredAt && predecessorsOf(subject, check, target).every(({ observedAt }) => at >= observedAt);
  });
}

/**
 * A run's changes are dated after those of the run before, even if the two have one time, as in one second of CI. The
 * parts of one scan share their time too, but it counts as skipped until the last.
 */
function changesDateOf(at: number, previous: ScanCheckState | null | undefined) {
  if (!previous) return at;
  const isOnePart = previous.observedAt === at && previous.status === 'skipped';
  return Math.max(at, previous.observedAt + previous.changesAfterMs + (isOnePart ? 0 : 1));
}

/** The run that stood when a scan began, and whether the scan has opened or ended a finding since. */
interface Progress {
  before: ScanCheckState | null | undefined;
  hasChanges: boolean;
}

const isUnnamed = (check: string, format: string | null | undefined) =>
  !!format && check === scanCheckId(unnamedCheck(format));

/**
 * A crashed tool's report lacks the labels from its file, so this marks each run that it could be as failed. Returns
 * true if it needs no run of its own.
 */
function failItsJob({ subject, report, at }: ScanDelivery, { name, message }: ScanCheck, { labels }: Target): boolean {
  const check = scanCheckId(name);
  const runs = latestRuns(subject)
    .filter((run) => (isUnnamed(check, report.format) ? run.format === report.format : run.check === check))
    .filter((run) =>
      run.target === UNKNOWN_TARGET ? !contradicts(run.labels, labels) : isSameJob(labels, run.labels, report.format),
    );
  const failed = { status: 'failed' as const, message: message ?? null, revision: report.revision ?? null, passed: [] };
  for (const run of runs.filter(({ observedAt }) => at >= observedAt)) {
    subject.scanChecks?.put(runId(run.check, run.target), {
      ...run,
      ...failed,
      observedAt: at,
      changesAfterMs: changesDateOf(at, run) - at,
    });
  }
  return runs.length > 0 && runs.every((run) => run.check !== check || !hasAllOf(labels, run.labels));
}

/**
 * Deletes the placeholder runs that this one replaces: those with no target, or that failed before their labels were
 * known.
 */
function replaceStandIns({ work, subject, report, at }: ScanDelivery, checks: Set<string>, { id, labels }: Target) {
  const isStandIn = (run: ScanCheckState) => {
    if (checks.has(run.check) && run.target === UNKNOWN_TARGET) return !contradicts(run.labels, labels);
    const isAkin = checks.has(run.check) ? run.target !== id : isUnnamed(run.check, report.format);
    const isBlank = run.completedAt === null && !run.sample;
    return isAkin && isBlank && at >= run.observedAt && isSameJob(run.labels, labels, report.format);
  };
  for (const run of latestRuns(subject).filter(isStandIn)) {
    subject.scanChecks?.put(runId(run.check, run.target), null);
    endPromise(work, subject, 'scan', runId(run.check, run.target), 'fixed', at);
  }
}

/** A scan's first slices hold what it found. The later ones hold nothing, and load the findings that it did not find. */
export interface ScanSlice {
  /** The findings to load: see `loadFindings`. */
  findings: Sql;
  /** Shared by all the slices. */
  whole: {
    /** By check, what the first slices have found. */
    failures: Map<string, Pick<Failure, 'key' | 'labels'>[]>;
    /** Set for the later slices: the subject's open findings. */
    earlier?: (KnownFinding & Pick<FindingState, 'check' | 'target'>)[];
    endings: Map<string, ReturnType<typeof endingsOf>>;
    progress: Map<string, Progress>;
  };
}

const isOfTarget = (finding: Pick<FindingState, 'target'>, { id }: Target) =>
  finding.target === id || finding.target === UNKNOWN_TARGET;

/** How a finding ends may depend on any part of the scan, as when it was only reworded. */
function endingsAcross({ whole }: ScanSlice, run: ScanCheck, target: Target, failures: Failure[]) {
  const check = scanCheckId(run.name);
  const found = whole.failures.get(check) ?? [];
  whole.failures.set(check, found);
  for (const { key, labels } of failures) found.push({ key, labels });
  const { earlier, endings } = whole;
  return (finding: EarlierFinding) => {
    if (!earlier) return undefined;
    const isOwn = (each: (typeof earlier)[number]) => each.check === check && isOfTarget(each, target);
    if (!endings.has(check)) endings.set(check, endingsOf(run, found, earlier.filter(isOwn)));
    return endings.get(check)?.(finding);
  };
}

/**
 * What a run may do with a finding that was stored before runs had targets. Its labels are the best guess at its
 * target, so it waits for a run that fits them. It is `fixed` only where no run has ever had a label.
 */
function claimOf({ scanChecks, labels }: SubjectState, finding: FindingState, target: Target) {
  const awaitsAnother = scanChecks?.get(runId(finding.check, UNKNOWN_TARGET));
  if (awaitsAnother && contradicts(finding.labels, target.labels)) return 'none';
  return Object.keys({ ...labels, ...target.labels }).some((name) => name !== 'scope') ? 'likely' : 'sure';
}

/** Returns whether it opened or ended any. Those changes are dated `changedAt`. */
function applyFindings(
  delivery: ScanDelivery,
  run: ScanCheck,
  target: Target,
  failures: Failure<DriftEvidence>[],
  changedAt: number,
  slice?: ScanSlice,
) {
  const { work, subject, at } = delivery;
  const check = scanCheckId(run.name);
  const earlier = openFindingsOf(subject, check).filter((each) => isOfTarget(each, target));
  const endingOf = slice ? endingsAcross(slice, run, target, failures) : endingsOf(run, failures, earlier);
  const failing = new Map(failures.map((failure) => [failure.key, failure]));
  const stillOpen = new Set<string>();
  let hasEnded = false;
  for (const stored of earlier) {
    const claim = stored.target === target.id ? 'sure' : claimOf(subject, stored, target);
    const failure = failing.get(stored.key);
    const ending = endingOf(stored);
    if (claim === 'none' || !(failure || ending)) continue;
    const finding = stored.target === target.id ? stored : retargetFinding(work, subject, stored, target);
    if (failure) failure.evidence.firstRevision = (finding.evidence as DriftEvidence).firstRevision;
    if (ending) {
      const resolution = ending === 'fixed' && claim !== 'sure' ? 'unreported' : ending;
      resolveFinding(work, subject, finding, resolution, changedAt);
      hasEnded = true;
    } else stillOpen.add(stored.key);
  }
  const seenAgain = failures.filter(({ key }) => stillOpen.has(key));
  const opened = failures.filter(({ key }) => !stillOpen.has(key));
  applyResult(work, subject, check, { failures: seenAgain, passes: [], target }, at);
  applyResult(work, subject, check, { failures: opened, passes: [], target }, changedAt);
  return hasEnded || opened.length > 0;
}

/** How a run is stored until its last slice, so that nothing takes half of it for a result. */
const UNFINISHED = { status: 'skipped', message: 'Only a part of it has been stored.' } as const;

export function applyScan(delivery: ScanDelivery, { arrivedAt, slice }: Arrived) {
  const { work, subject, report, at } = delivery;
  const isWhole = slice?.isLast ?? true;
  // The subject's labels may have changed with an earlier slice, which did not hold these findings.
  if (slice) refileFindings(work, subject, { ifRelabelled: true });
  const target = targetIn(delivery);
  const failuresOf = failuresOfScan(report, target, subject.labels.platform);
  const latest = (subject.scanChecks ??= new Tracked());
  const runs = currentChecksOf(delivery, target).flatMap((run) => {
    const check = scanCheckId(run.name);
    const failures = failuresOf.get(check) ?? [];
    const progress = slice?.scan?.whole.progress.get(check) ?? {
      before: latest.get(runId(check, target.id)),
      hasChanges: false,
    };
    slice?.scan?.whole.progress.set(check, progress);
    const isFiledElsewhere =
      run.status === 'failed' &&
      !report.sample &&
      (!isWhole || failItsJob(delivery, run, target)) &&
      failures.length === 0;
    const completedAt = hasRun(run) && isWhole ? at : (predecessorsOf(subject, check, target)[0]?.completedAt ?? null);
    const [standing] = [target.id, UNKNOWN_TARGET].flatMap(
      (each) => promisedInterval(subject, 'scan', runId(check, each)) ?? [],
    );
    const everySeconds = report.expectEverySeconds ?? standing;
    return isFiledElsewhere ? [] : { run, check, failures, completedAt, everySeconds, progress };
  });
  replaceStandIns(delivery, new Set(runs.map(({ check }) => check)), target);
  // A scan that lists no check has no run to hang its promise on.
  if (report.checks.length > 0) endPromise(work, subject, 'scan', '', 'fixed', at);
  else keepPromise(work, subject, 'scan', { at, arrivedAt, everySeconds: report.expectEverySeconds });

  for (const { run, check, failures, completedAt, everySeconds, progress } of runs) {
    const id = runId(check, target.id);
    const { before } = progress;
    const changedAt = changesDateOf(at, before);
    if (applyFindings(delivery, run, target, failures, changedAt, slice?.scan)) progress.hasChanges = true;
    const previous = latest.get(id);
    if (!isWhole && previous?.observedAt === at && previous.message === UNFINISHED.message) continue;
    const stored: Omit<ScanCheck, 'name'> = isWhole ? run : UNFINISHED;
    keepPromise(
      work,
      subject,
      'scan',
      { at, arrivedAt, everySeconds },
      { id, name: describeRun(check, target.labels) },
    );
    const saysTheSame = before?.status === stored.status && before.revision === (report.revision ?? null);
    const isSentAgain = saysTheSame && before.observedAt === at && hasRun(stored) && !progress.hasChanges;
    const passedBefore = previous?.passed ?? [];
    const passed = isWhole ? passedKeys(run, passedBefore) : passedBefore;
    latest.put(id, {
      check,
      target: target.id,
      labels: target.labels,
      status: stored.status,
      message: stored.message ?? null,
      format: report.format ?? null,
      tool: report.tool ?? null,
      revision: report.revision ?? null,
      passed,
      sample: report.sample ?? previous?.sample ?? null,
      everySeconds: everySeconds ?? null,
      observedAt: at,
      changesAfterMs: isSentAgain ? before.changesAfterMs : changedAt - at,
      completedAt,
    });
    const keys = run.status === 'complete' ? 'all' : passed;
    const labels = withPlace({ ...subject.labels, ...target.labels });
    if (hasRun(stored)) work.scanRuns.push({ check, subject: subject.key, labels, keys });
  }
}

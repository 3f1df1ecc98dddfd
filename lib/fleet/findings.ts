// Turns the results of checks into changes to a subject's findings.
import { REPORTED_CHECK } from '@/lib/checks/boot/reported';
import { isNodeCheck } from '@/lib/checks/node-titles';
import {
  hasPassed,
  type CheckContext,
  type Closing,
  type Failure,
  type Result,
  type Results,
} from '@/lib/checks/result';
import type { Target } from '@/lib/checks/scan/target';
import type { Resolution } from '@/lib/contract/findings';
import { PLACE_NAMES, withPlace, type Labels } from '@/lib/contract/report/labels';
import { groupKeyOf } from '@/lib/issues/grouping';
import type { FindingState, SubjectState } from './subject';
import type { Workset } from './workset';

const slotOf = (key: string, target: string) => (target ? `${target}\0${key}` : key);

const isOpen = (finding: FindingState) => finding.resolution === null;

export const openFindingsOf = (subject: SubjectState, check: string) =>
  [...(subject.findings.get(check)?.values() ?? [])].filter(isOpen);

export const allOpenFindingsOf = (subject: SubjectState) =>
  [...subject.findings.keys()].flatMap((check) => openFindingsOf(subject, check));

export const contextOf = (work: Workset, subject: SubjectState): CheckContext => ({
  thresholds: work.thresholds,
  labels: withPlace(subject.labels),
  openFindings: (check) => openFindingsOf(subject, check),
});

export function haveSameLabels(one: Labels, other: Labels) {
  const names = Object.keys(one);
  return names.length === Object.keys(other).length && names.every((name) => one[name] === other[name]);
}

export function holdFinding(subject: SubjectState, finding: FindingState) {
  const byKey = subject.findings.get(finding.check) ?? new Map<string, FindingState>();
  subject.findings.set(finding.check, byKey.set(slotOf(finding.key, finding.target), finding));
}

function file(
  work: Workset,
  subject: SubjectState,
  before: FindingState | undefined,
  after: FindingState,
  isRepeat = false,
) {
  holdFinding(subject, after);
  if (!isRepeat) subject.tracking.fingerprints = undefined;
  work.record({ subject, before, after, isRepeat });
}

type Said = Pick<FindingState, 'key' | 'cause' | 'severity' | 'summary' | 'evidence' | 'remediation'> & {
  facet?: string;
};
type Times = Pick<FindingState, 'firstSeen' | 'openedAt' | 'lastSeen'>;

/** An open finding, with its labels and its issue worked out. The allowlist is applied when it is saved. */
function placed(
  subject: SubjectState,
  check: string,
  said: Said,
  ownLabels: Labels,
  times: Times,
  target?: Target,
): FindingState {
  // Spelt out, since a storm makes one for each report and spreading is several times slower.
  const finding: FindingState = {
    subject: subject.key,
    check,
    key: said.key,
    target: target?.id ?? '',
    cause: said.cause,
    facet: said.facet ?? '',
    severity: said.severity,
    resolution: null,
    groupKey: '',
    entryIds: undefined,
    labels: Object.assign(withPlace(subject.labels), target?.labels, ownLabels),
    ownLabels,
    summary: said.summary,
    evidence: said.evidence,
    remediation: said.remediation,
    firstSeen: times.firstSeen,
    openedAt: times.openedAt,
    lastSeen: times.lastSeen,
    resolvedAt: null,
  };
  finding.groupKey = groupKeyOf(finding);
  return finding;
}

/** Whether the check fails on a node's own report, and so under the labels that the node had then. */
const isFromReport = (check: string) => isNodeCheck(check) && check !== REPORTED_CHECK;

const saysTheSame = (finding: FindingState, failure: Failure) =>
  finding.cause === failure.cause &&
  finding.severity === failure.severity &&
  finding.summary === failure.summary &&
  finding.remediation === failure.remediation &&
  haveSameLabels(finding.ownLabels, failure.labels ?? {}) &&
  JSON.stringify(finding.evidence) === JSON.stringify(failure.evidence);

function applyFailure(
  work: Workset,
  subject: SubjectState,
  check: string,
  failure: Failure,
  at: number,
  target?: Target,
) {
  const before = subject.findings.get(check)?.get(slotOf(failure.key, target?.id ?? ''));
  if (before?.resolution === 'retired' && at <= (before.resolvedAt ?? 0)) return;
  const open = before && isOpen(before) ? before : undefined;
  const hasNewLabels =
    open && isFromReport(check) && !haveSameLabels(open.labels, { ...withPlace(subject.labels), ...open.ownLabels });
  if (open && !hasNewLabels && saysTheSame(open, failure)) {
    if (at > open.lastSeen) file(work, subject, open, { ...open, lastSeen: at }, true);
    return;
  }
  const times = {
    firstSeen: before?.firstSeen ?? at,
    openedAt: open?.openedAt ?? at,
    lastSeen: Math.max(at, before?.lastSeen ?? at),
  };
  file(work, subject, before, placed(subject, check, failure, failure.labels ?? {}, times, target));
}

export function resolveFinding(
  work: Workset,
  subject: SubjectState,
  finding: FindingState,
  resolution: Resolution,
  at: number,
  closing?: Closing,
) {
  const resolvedAt = Math.max(at, finding.lastSeen);
  file(work, subject, finding, { ...finding, ...closing, resolution, resolvedAt, entryIds: [] });
}

export function applyResult(
  work: Workset,
  subject: SubjectState,
  check: string,
  { failures, passes, endsAs, closings, target }: Result,
  at: number,
) {
  if (subject.findings.has(check)) {
    const failing = new Set(failures.map(({ key }) => key));
    const passing = passes === 'rest' ? undefined : new Set(passes);
    for (const finding of openFindingsOf(subject, check)) {
      if (finding.target === (target?.id ?? '') && !failing.has(finding.key) && (passing?.has(finding.key) ?? true)) {
        resolveFinding(work, subject, finding, endsAs ?? 'fixed', at, closings?.get(finding.key));
      }
    }
  }
  for (const failure of failures) applyFailure(work, subject, check, failure, at, target);
}

export function applyResults(work: Workset, subject: SubjectState, results: Results, at: number) {
  for (const [check, result] of results) applyResult(work, subject, check, result, at);
}

export function notePass(subject: SubjectState, check: string, passes: boolean) {
  if (passes === subject.passing.includes(check)) return;
  subject.passing = passes ? [...subject.passing, check] : subject.passing.filter((each) => each !== check);
}

/** For a node check, whose passes are counted too. */
export function applyNodeResult(work: Workset, node: SubjectState, check: string, result: Result, at: number) {
  applyResult(work, node, check, result, at);
  notePass(node, check, hasPassed(result));
}

/**
 * The labels that an open finding keeps when its subject's change. A node's new image has not failed until a report says
 * so. A scan's subject has the labels of its latest run, which say nothing of another target's findings.
 */
function labelsKept({ labels, tracking }: SubjectState, finding: FindingState): Labels {
  if (finding.target) return { ...finding.labels, scope: withPlace(labels).scope };
  if (!isFromReport(finding.check)) return {};
  const follows = [...PLACE_NAMES, ...(tracking.listing?.labelNames.filter((name) => name !== 'cloudImage') ?? [])];
  return Object.fromEntries(Object.entries(finding.labels).filter(([name]) => !follows.includes(name)));
}

/** After a subject's labels or key have changed: its open findings follow, keeping their ids. */
export function refileFindings(work: Workset, subject: SubjectState, { ifRelabelled = false } = {}) {
  for (const finding of allOpenFindingsOf(subject)) {
    const target = { id: finding.target, labels: labelsKept(subject, finding) };
    const moved = placed(subject, finding.check, finding, finding.ownLabels, finding, target);
    if (!ifRelabelled || !haveSameLabels(moved.labels, finding.labels)) file(work, subject, finding, moved);
  }
}

/** Gives an open finding to another target. It keeps its id. */
export function retargetFinding(work: Workset, subject: SubjectState, finding: FindingState, target: Target) {
  const moved = placed(subject, finding.check, finding, finding.ownLabels, finding, target);
  subject.findings.get(finding.check)?.delete(slotOf(finding.key, finding.target));
  file(work, subject, finding, moved);
  return moved;
}

// A sender's promise of its next report. A subject has one for each kind of report, and for each run of a scan check.
import { OVERDUE_CHECK, overdueFailure } from '@/lib/checks/overdue';
import type { Resolution } from '@/lib/contract/findings';
import type { ReportKind } from '@/lib/report';
import { applyResult, openFindingsOf, resolveFinding } from './findings';
import type { Promised, SubjectState } from './state';
import type { Workset } from './workset';

function setPromise({ tracking }: SubjectState, kind: ReportKind, run: string, promised: Promised | undefined) {
  const id = run ? `${kind} ${run}` : kind;
  if (promised || tracking.promises?.[id]) tracking.promises = { ...tracking.promises, [id]: promised };
}

/** Ends a promise, and the finding that it is overdue. `run` is the id of a scan's run, or else empty. */
export function endPromise(
  work: Workset,
  subject: SubjectState,
  kind: ReportKind,
  run: string,
  as: Resolution,
  at: number,
) {
  for (const finding of openFindingsOf(subject, OVERDUE_CHECK)) {
    if (finding.key === kind && finding.target === run) resolveFinding(work, subject, finding, as, at);
  }
  setPromise(subject, kind, run, undefined);
}

/** A report keeps the last promise of its sender, and may make the next. */
export function keepPromise(
  work: Workset,
  subject: SubjectState,
  kind: ReportKind,
  { at, arrivedAt, everySeconds }: { at: number; arrivedAt: number; everySeconds?: number | null },
  run?: Promised['run'],
) {
  endPromise(work, subject, kind, run?.id ?? '', 'fixed', at);
  if (everySeconds) setPromise(subject, kind, run?.id ?? '', { arrivedAt, everySeconds, run });
}

/** `id` is its key in `tracking.promises`. */
export function breakPromise(work: Workset, subject: SubjectState, id: string, promised: Promised, at: number) {
  const { arrivedAt, everySeconds, run } = promised;
  const kind = run ? 'scan' : (id as ReportKind);
  const failures = [overdueFailure(kind, arrivedAt, everySeconds, run?.name)];
  applyResult(work, subject, OVERDUE_CHECK, { failures, passes: [], target: run && { id: run.id, labels: {} } }, at);
  setPromise(subject, kind, run?.id ?? '', undefined);
}

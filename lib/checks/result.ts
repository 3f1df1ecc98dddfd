import type { Resolution } from '@/lib/contract/findings';
import type { Severity } from '@/lib/contract/report/fields';
import type { Labels } from '@/lib/contract/report/labels';
import type { Target } from './scan/target';
import type { Thresholds } from './thresholds';

export interface Failure<Evidence extends object = object> {
  /** Empty where the check has one verdict a subject. */
  key: string;
  cause: string;
  severity: Severity;
  /** One sentence about this subject. */
  summary: string;
  evidence: Evidence;
  /** Plain text. `Backticks` mark code. */
  remediation: string;
  /** The finding's own labels, on top of its subject's. */
  labels?: Labels;
  /** Sets findings apart into issues of their own: a controller's field or condition type. */
  facet?: string;
}

/** What a finding says once it has ended, in place of what it said last. */
export type Closing = Pick<Failure, 'summary' | 'evidence' | 'remediation'>;

/** A key that neither fails nor passes is unknown: an open finding for it stays open. */
export interface Result<Evidence extends object = object> {
  failures: Failure<Evidence>[];
  /** `rest` passes every key that does not fail. */
  passes: 'rest' | readonly string[];
  /** For a check that runs on several targets, each with findings of its own. */
  target?: Target;
  /** How the findings that `passes` covers end, where the check did not see them pass. */
  endsAs?: Exclude<Resolution, 'fixed' | 'expired'>;
  /** By key. */
  closings?: ReadonlyMap<string, Closing>;
}

export const PASS: Result<never> = { failures: [], passes: 'rest' };
export const UNKNOWN: Result<never> = { failures: [], passes: [] };

export const fail = <Evidence extends object>(failure: Omit<Failure<Evidence>, 'key'>): Result<Evidence> => ({
  failures: [{ key: '', ...failure }],
  passes: [],
});

export const hasPassed = (result: Result) => result.passes === 'rest' && result.failures.length === 0 && !result.endsAs;

export type Ending = NonNullable<Result['endsAs']> | 'fixed';

/** For a check whose findings can end in different ways in one report. */
export interface Verdicts<Evidence extends object = object> {
  failures: Failure<Evidence>[];
  /** By key, how a finding that is open ends. */
  endings: Map<string, Ending>;
  closings?: Result['closings'];
}

/** Results by check id. */
export type Results = Map<string, Result>;

export interface OpenFinding {
  key: string;
  cause: string;
  severity: Severity;
  evidence: object;
}

/** All that a check may know besides the report. */
export interface CheckContext {
  thresholds: Thresholds;
  /** The subject's labels, this report's included. */
  labels: Labels;
  /** The subject's open findings of one check, before this report. */
  openFindings(check: string): OpenFinding[];
}

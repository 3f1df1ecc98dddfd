// A run's target is what it was run on: its report's labels, such as `os` or `branch`. Runs on two targets share nothing.
import { hash } from 'node:crypto';
import { normalizeLabels, type Labels } from '@/lib/report/labels';
import type { ScanReport } from '@/lib/report/scan';
import { describeLabels } from '@/lib/text/labels';

export interface Target {
  /** Empty for a run with no labels. */
  id: string;
  labels: Labels;
}

/** Of what was stored before runs had targets. The first run that may be the same takes it over. */
export const UNKNOWN_TARGET = '?';

/** The label that a format reads from the file, and that a run which failed may therefore lack. */
const FILE_LABELS = new Map([
  ['sarif', 'branch'],
  ['terraform-plan', 'environment'],
  ['kola', 'platform'],
]);

export function targetOf(report: Pick<ScanReport, 'labels'>, knownPlatform?: string): Target {
  const entries = Object.entries(normalizeLabels(report.labels, knownPlatform))
    .filter(([name]) => name !== 'scope')
    .sort(([one], [other]) => (one < other ? -1 : 1));
  const id = entries.length > 0 ? hash('sha256', JSON.stringify(entries), 'hex').slice(0, 16) : '';
  return { id, labels: Object.fromEntries(entries) };
}

/** Tells one check's run on one target from the subject's others. */
export const runId = (check: string, target: string) => `${target} ${check}`;

export const hasAllOf = (labels: Labels, some: Labels) =>
  Object.entries(some).every(([name, value]) => labels[name] === value);

export const contradicts = (one: Labels, other: Labels) =>
  Object.entries(one).some(([name, value]) => Object.hasOwn(other, name) && other[name] !== value);

/** Whether a job that gives the labels `given` has the labels `all` once its file has been read. */
export const isSameJob = (given: Labels, all: Labels, format: string | null | undefined) =>
  hasAllOf(all, given) &&
  Object.keys(all).every((name) => Object.hasOwn(given, name) || name === FILE_LABELS.get(format ?? ''));

/** `drift.junit (os=linux)` */
export const describeRun = (check: string, labels: Labels) =>
  Object.keys(labels).length > 0 ? `${check} (${describeLabels(labels)})` : check;

import type { Report, ReportKind } from '@/lib/contract/report';
import type { CauseRule } from './boot/diagnosis/rule';

/** The file cannot be read as the format. The message says why, and never quotes what may be secret. */
export class FormatError extends Error {}

/** The file is empty or cut off, as a tool that dies leaves it. */
export class UnfinishedFile extends FormatError {}

export interface ImportOptions {
  /** When the file was made, as RFC 3339. */
  observedAt: string;
  /** The checks that ran, without `drift.`, for files that do not say. */
  checks?: string[];
  /** The exit code of the tool that wrote the file. */
  exitCode?: number;
  /** The checkout that the tool ran in, to cut from its paths. */
  root?: string;
  /** The sender says that the file is a whole inventory. */
  complete?: boolean;
  /** The user's own rules for console logs. */
  rules?: CauseRule[];
  /** The sender's labels, for formats whose keys need what the file lacks. */
  labels: Record<string, string>;
}

/** A report as a file gives it: the importer adds the subject, the sender's own fields, and the time if it has none. */
export type ReportBody<Kind extends ReportKind = ReportKind> = Kind extends unknown
  ? Omit<Extract<Report, { kind: Kind }>, 'subject' | 'observedAt'> & { observedAt?: string }
  : never;

/** A pure function from a foreign file to a report. */
export interface Format<Kind extends ReportKind = ReportKind> {
  name: string;
  kind: Kind;
  /** What to feed it, in one line: usually the command that writes the file. */
  description: string;
  /** The check of a scan whose file does not name it. */
  checkOf?(options: ImportOptions): string;
  read(file: Uint8Array, options: ImportOptions): ReportBody<Kind>;
}

import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { plural } from '@/lib/base/text/wording';
import {
  ALLOWLIST_TYPE,
  allowlistTooLarge,
  describeFindings,
  describeReach,
  type FileChange,
  type FileDiff,
  fileDiff,
  MAX_ALLOWLIST_BYTES,
  MAX_SOURCE_LENGTH,
} from '@/lib/contract/allowlist-files';
import { IDEMPOTENCY_HEADER } from '@/lib/contract/idempotency';
import { describeMatch } from '@/lib/contract/match';
import { problem } from '@/lib/contract/problem';
import { ApiError, createClient, type RequestOptions } from '@/lib/senders/client';
import { withRetries } from '@/lib/senders/client/retry';
import { defaultSource } from './allowlist-source';
import { connectionSettings } from './connection';
import { EXIT, type ExitCode } from './exit-codes';
import { openInputs } from './inputs';
import { note, print } from './terminal';

export interface FileOptions {
  source?: string;
  subject?: string;
  format?: string;
  adopt?: boolean;
  preview?: string;
  json?: boolean;
}

const SIGNS = { create: '+', update: '~', adopt: '~', delete: '-' };
const FIELDS = ['reason', 'owner', 'link', 'expiresAt'] as const;

/** With the key, a retry after a lost answer gets that answer, which says what was changed. */
function call<Answer>(method: string, action: string, options: RequestOptions) {
  const settings = connectionSettings();
  const keyed = { ...options, headers: { ...options.headers, [IDEMPOTENCY_HEADER]: `"${randomUUID()}"` } };
  return withRetries(() => createClient(settings).request<Answer>(method, `/allowlist/${action}`, keyed), settings);
}

export async function exportAllowlist(source: string | undefined): Promise<ExitCode> {
  process.stdout.write(await call<string>('GET', 'export', { query: { source }, textType: ALLOWLIST_TYPE }));
  return EXIT.ok;
}

function printChange({ action, line, before, after, covers, uncovers }: FileChange) {
  const [was, is] = [before ?? after, after ?? before].map((terms) => describeMatch(terms?.match ?? {}));
  print(`${SIGNS[action]} ${is}${line === null ? '' : ` (line ${line}${action === 'adopt' ? ', adopted' : ''})`}`);
  if (was !== is) print(`    match: ${was} -> ${is}`);
  for (const field of FIELDS) {
    if (before && after && before[field] !== after[field])
      print(`    ${field}: ${before[field] ?? 'none'} -> ${after[field] ?? 'none'}`);
  }
  if (covers) print(`    covers ${describeReach(covers)}`);
  if (uncovers) print(`    uncovers ${describeReach(uncovers)}`);
}

function printDiff({ source, preview, changes, findings, unchanged, keptByHand }: FileDiff, isApplied: boolean) {
  changes.forEach(printChange);
  const count = (...actions: FileChange['action'][]) => changes.filter(({ action }) => actions.includes(action)).length;
  const headline = isApplied ? `Applied ${source}` : `If ${source} is applied`;
  print(
    `${headline}: ${count('create')} added, ${count('update', 'adopt')} changed, ${count('delete')} removed, ${unchanged} unchanged.`,
  );
  if (findings && changes.length > 0) {
    print(describeFindings(findings));
    print(`To make these changes and no others, apply with --preview ${preview}`);
  }
  if (keptByHand > 0)
    note(
      `Made by hand, and so never pruned by this file: ${plural(keptByHand, 'entry', 'entries')}. --adopt takes them over.`,
    );
}

/** The names for a file that gives no source itself. Only the server reads the file, so a lack of them is no error yet. */
function namesOf(file: string, { source, subject }: FileOptions): { query?: Record<string, string>; lack?: unknown } {
  if (source) return {};
  try {
    // Its entries may still be stored under the file's bare name, from which the server then moves them.
    const formerSource = [subject, basename(file)].filter(Boolean).join(':').slice(0, MAX_SOURCE_LENGTH);
    return { query: { defaultSource: defaultSource(file, subject), formerSource } };
  } catch (lack) {
    return { lack };
  }
}

const refusal = problem.extend({ current: fileDiff.optional() });

export async function sendAllowlist(
  action: 'diff' | 'apply',
  file: string,
  { json, ...options }: FileOptions,
): Promise<ExitCode> {
  const [input] = await openInputs([file]);
  const { query, lack } = namesOf(file, options);
  const body = await input?.read();
  if (body && body.length > MAX_ALLOWLIST_BYTES) throw new Error(allowlistTooLarge(body.length));

  const { diff, conflict } = await call('POST', action, { query: { ...options, ...query }, body }).then(
    (answer) => ({ diff: fileDiff.parse(answer), conflict: undefined }),
    (error: unknown) => {
      const { current, detail, errors } = (error instanceof ApiError && refusal.safeParse(error.body).data) || {};
      if (current) return { diff: current, conflict: detail };
      throw (errors?.some(({ path }) => path === 'source') && lack) || error;
    },
  );
  if (conflict) note(conflict);
  diff.warnings.forEach(note);
  const isApplied = action === 'apply' && !conflict;
  if (json) print(JSON.stringify(diff));
  else printDiff(diff, isApplied);
  return !isApplied && diff.changes.length > 0 ? EXIT.refused : EXIT.ok;
}

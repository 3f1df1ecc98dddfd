import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { plural } from '@/lib/base/text/wording';
import {
  ALLOWLIST_TYPE,
  allowlistTooLarge,
  type FileChange,
  type FileDiff,
  fileDiff,
  MAX_ALLOWLIST_BYTES,
  MAX_SOURCE_LENGTH,
} from '@/lib/contract/allowlist-files';
import { IDEMPOTENCY_HEADER } from '@/lib/contract/idempotency';
import { describeMatch } from '@/lib/contract/match';
import { createClient, type RequestOptions } from '@/lib/senders/client';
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

function printChange({ action, line, before, after }: FileChange) {
  const match = describeMatch((after ?? before)?.match ?? {});
  print(`${SIGNS[action]} ${match}${line === null ? '' : ` (line ${line}${action === 'adopt' ? ', adopted' : ''})`}`);
  for (const field of FIELDS) {
    if (before && after && before[field] !== after[field])
      print(`    ${field}: ${before[field] ?? 'none'} -> ${after[field] ?? 'none'}`);
  }
}

function printDiff({ changes, unchanged, keptByHand }: FileDiff, headline: string) {
  changes.forEach(printChange);
  const count = (...actions: FileChange['action'][]) => changes.filter(({ action }) => actions.includes(action)).length;
  print(
    `${headline}: ${count('create')} added, ${count('update', 'adopt')} changed, ${count('delete')} removed, ${unchanged} unchanged.`,
  );
  if (keptByHand > 0)
    note(
      `Made by hand, and so never pruned by this file: ${plural(keptByHand, 'entry', 'entries')}. --adopt takes them over.`,
    );
}

export async function sendAllowlist(
  action: 'diff' | 'apply',
  file: string,
  { json, ...options }: FileOptions,
): Promise<ExitCode> {
  const [input] = await openInputs([file]);
  const source = options.source ?? defaultSource(file, options.subject);
  // Its entries may still be stored under the file's bare name, from which the server then moves them.
  const formerSource = options.source
    ? undefined
    : [options.subject, basename(file)].filter(Boolean).join(':').slice(0, MAX_SOURCE_LENGTH);
  const query = { ...options, source, formerSource };
  const body = await input?.read();
  if (body && body.length > MAX_ALLOWLIST_BYTES) throw new Error(allowlistTooLarge(body.length));
  const diff = fileDiff.parse(await call('POST', action, { query, body }));

  diff.warnings.forEach(note);
  if (json) print(JSON.stringify(diff));
  else printDiff(diff, action === 'apply' ? `Applied ${source}` : `If ${source} is applied`);
  return action === 'diff' && diff.changes.length > 0 ? EXIT.refused : EXIT.ok;
}

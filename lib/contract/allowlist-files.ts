import { z } from 'zod';
import { formatCount, plural } from '@/lib/base/text/wording';
import { matchFields } from './match/schema';
import { timestamp } from './page';
import { subjectId } from './report/envelope';
import { identifier } from './report/fields';

export const ALLOWLIST_FORMATS = ['bootwatch', 'osism', 'kola'] as const;
export const ALLOWLIST_TYPE = 'application/yaml';

export const MAX_SOURCE_LENGTH = 256;

export const MAX_ALLOWLIST_BYTES = 4 * 2 ** 20;

/** `size` is unknown where the file was not read to its end. */
export const allowlistTooLarge = (size?: number) =>
  `An allowlist file may have at most ${MAX_ALLOWLIST_BYTES / 2 ** 20} MiB (${formatCount(MAX_ALLOWLIST_BYTES)} bytes), ` +
  `unpacked if it is gzip, and this one has ${size === undefined ? 'more' : `${formatCount(size)} bytes`}. ` +
  'Split it into files that each have their own source.';

export const sourceName = identifier(MAX_SOURCE_LENGTH);

export const sourceList = z.object({ items: z.array(z.string()) });
export type SourceList = z.infer<typeof sourceList>;

export const exportQuery = z.object({
  source: sourceName.optional().meta({ description: "Only this file's entries." }),
});

export const fileQuery = z.object({
  source: sourceName.optional().meta({
    description:
      'A name that no other file has, such as its repository and path. The file prunes the entries of this name. By default it is the `source` in the file, which every export has.',
  }),
  defaultSource: sourceName.optional().meta({ description: 'The source, if neither `source` nor the file gives one.' }),
  formerSource: sourceName.optional().meta({
    description:
      'A name that the file may have had. While `source` has no entries, it takes over those of this name if it still has them all, or if the two have half of their entries in common.',
  }),
  format: z.enum(ALLOWLIST_FORMATS).optional().meta({ description: 'Told from the file unless given.' }),
  subject: subjectId.optional().meta({ description: 'Binds the entries that name no subject to this one.' }),
  adopt: z
    .stringbool()
    .optional()
    .meta({ description: 'Take over the hand-made entries that the file repeats or narrows.' }),
});
export type FileQuery = z.infer<typeof fileQuery>;

export const applyQuery = fileQuery.extend({
  preview: identifier(64).optional().meta({
    description:
      'The `preview` of a diff. If the changes are no longer those, the answer is 409 with the `current` diff.',
  }),
});
export type ApplyQuery = z.infer<typeof applyQuery>;

const entryTerms = z.object({
  match: matchFields,
  reason: z.string(),
  owner: z.string().nullable(),
  link: z.string().nullable(),
  expiresAt: timestamp.nullable(),
});
export type EntryTerms = z.infer<typeof entryTerms>;

const reach = z.object({
  findings: z.int(),
  examples: z.array(z.object({ subject: z.string(), check: z.string(), key: z.string() })),
});
export type FileReach = z.infer<typeof reach>;

const change = z.object({
  action: z.enum(['create', 'update', 'adopt', 'delete']),
  line: z.int().nullable(),
  entryId: z.string().nullable().meta({ description: 'The entry as it stood; null for a new one.' }),
  before: entryTerms.nullable(),
  after: entryTerms.nullable(),
  covers: reach.optional().meta({ description: 'In a diff: the open findings that the entry will cover.' }),
  uncovers: reach.optional().meta({ description: 'In a diff: those that it covers now, and that no entry will.' }),
});
export type FileChange = z.infer<typeof change>;

export const fileDiff = z
  .object({
    format: z.enum(ALLOWLIST_FORMATS),
    source: z.string(),
    preview: z.string().meta({ description: 'Names these changes. Give it to `apply` to make these and no others.' }),
    changes: z.array(change),
    findings: z
      .object({ covered: z.int(), uncovered: z.int() })
      .optional()
      .meta({ description: 'In a diff: the open findings that will gain their first entry, or lose their last.' }),
    unchanged: z.int(),
    keptByHand: z
      .int()
      .meta({ description: 'Unchanged ones that were made by hand, which this file will never prune.' }),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'AllowlistDiff' });
export type FileDiff = z.infer<typeof fileDiff>;

/** `3 open findings, such as infra (pin-a)` */
export function describeReach({ findings, examples }: FileReach) {
  if (findings === 0) return 'no open finding';
  const named = examples.map(({ subject, check, key }) => `${subject} (${key || check})`).join(', ');
  return `${plural(findings, 'open finding')}${findings > examples.length ? ', such as' : ':'} ${named}`;
}

export const describeFindings = ({ covered, uncovered }: NonNullable<FileDiff['findings']>) =>
  `Of the open findings, ${formatCount(covered)} will be newly covered and ${formatCount(uncovered)} uncovered.`;

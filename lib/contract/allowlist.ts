import { z } from 'zod';
import { finding } from './findings';
import { matchFields } from './match/schema';
import { anyOf, pageQuery, textFilter, timestamp } from './page';
import { exactText, identifier, time } from './report/fields';
import { seenVersion, version } from './versions';

export type { Match } from './match/schema';

export const entryMatch = matchFields.refine(({ check }) => [check].flat().every((value) => value?.trim()), {
  path: ['check'],
  error: 'is required; use "*" for every check',
});

const ENTRY_STATES = ['active', 'stale', 'expired'] as const;
export type EntryState = (typeof ENTRY_STATES)[number];

export const entry = z
  .object({
    id: z.string(),
    match: matchFields,
    reason: z.string(),
    owner: z.string(),
    link: z.string().nullable(),
    expiresAt: timestamp.nullable(),
    source: z.string().nullable().meta({ description: 'The file that it came from, or null if it was made by hand.' }),
    state: z.enum(ENTRY_STATES),
    matches: z.int().meta({ description: 'The open findings that it covers.' }),
    version,
    createdAt: timestamp,
    updatedAt: timestamp,
  })
  .meta({ id: 'AllowlistEntry' });
export type Entry = z.infer<typeof entry>;

export const entryInput = z.strictObject({
  match: entryMatch,
  reason: identifier(2000),
  owner: exactText(256).nullish().meta({ description: 'Whoever makes the entry, unless given.' }),
  link: exactText(2000)
    .check(z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }))
    .nullish(),
  expiresAt: time.nullish(),
});
export type EntryInput = z.infer<typeof entryInput>;

export const entryPatch = entryInput.partial().extend({ version: seenVersion });
export type EntryPatch = z.infer<typeof entryPatch>;

export const entriesQuery = z.object({
  state: anyOf(ENTRY_STATES),
  source: textFilter,
  expiresWithinDays: z.coerce
    .number()
    .positive()
    .max(36_500)
    .optional()
    .meta({ description: 'Only entries in force that expire by then.' }),
  ...pageQuery,
});
export type EntriesQuery = z.infer<typeof entriesQuery>;

export const previewInput = z.strictObject({ match: entryMatch });

export const preview = z.object({ findings: z.int(), issues: z.int(), sample: z.array(finding) });
export type Preview = z.infer<typeof preview>;

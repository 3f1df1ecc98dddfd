import { z } from 'zod';
import { ackInput, issue } from './issues';
import { MAX_PAGE_SIZE, pageQuery, textFilter } from './page';
import { identifier, list } from './report/fields';
import { seenVersion } from './versions';

const ids = list(z.string().max(100), MAX_PAGE_SIZE).refine((given) => given.length > 0, 'must name an issue');

const assigneeName = identifier(254).meta({ description: 'A `name` from `GET /assignees`, or `me`.' });

const versions = z.record(z.string().max(100), z.int()).optional().meta({
  description:
    'By id, the `version` that you read. If someone has changed what this would replace, the answer is a 409 that lists those issues in `current`.',
});

export type Versions = z.infer<typeof versions>;

export const chosenIssues = z.strictObject({ ids, versions });
export type ChosenIssues = z.infer<typeof chosenIssues>;

export const oneAckInput = ackInput.extend({ version: seenVersion });
export const bulkAckInput = chosenIssues.extend(ackInput.shape);
export const assigneeInput = z.strictObject({ assignee: assigneeName, version: seenVersion });
export const bulkAssigneeInput = chosenIssues.extend({ assignee: assigneeName.nullable() });
export const commentInput = z.strictObject({ text: identifier(5000) });
export const undoInput = z.strictObject({ change: identifier(100) });

export const triaged = z
  .object({
    items: z.array(issue),
    change: z.string().nullable().meta({ description: 'For `POST /issues/undo`; null when nothing changed.' }),
  })
  .meta({ id: 'Triaged' });
export type Triaged = z.infer<typeof triaged>;

export const assignee = z
  .object({ name: z.string().meta({ description: 'The e-mail address.' }), fullName: z.string() })
  .meta({ id: 'Assignee' });
export type Assignee = z.infer<typeof assignee>;

export const assigneesQuery = z.object({
  q: textFilter.meta({ description: 'Text to find in the name or the address.' }),
  ...pageQuery,
});
export type AssigneesQuery = z.infer<typeof assigneesQuery>;

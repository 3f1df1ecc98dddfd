import { z } from 'zod';
import { holdsLabels, ONE_VALUE } from '@/lib/base/text/label-pairs';
import { matchFields } from './match/schema';
import { scopeName } from './report/envelope';
import { exactText } from './report/fields';

const match = matchFields.refine((given) => Object.keys(given).length > 0, 'must name a subject, a check or a label');

export const retireInput = z.strictObject({ match });

export const retireRunInput = retireInput
  .extend({
    target: exactText(64).optional().meta({ description: "Only this run of the match's check: see `GET /scans`." }),
  })
  .refine((given) => given.target === undefined || 'check' in given.match, {
    path: ['target'],
    error: 'needs a check in the match',
  });

export const moveInput = z.strictObject({
  match,
  to: scopeName.refine((scope) => !holdsLabels('scope', scope), ONE_VALUE).meta({ description: 'The new scope.' }),
});
export type MoveInput = z.infer<typeof moveInput>;

/** How many were retired or moved. */
export const reach = z.object({ subjects: z.int(), findings: z.int() });
export type Reach = z.infer<typeof reach>;

import { z } from 'zod';
import { matchFields } from '@/lib/match/schema';
import { scopeName } from '@/lib/report/envelope';

const match = matchFields.refine((given) => Object.keys(given).length > 0, 'must name a subject, a check or a label');

export const retireInput = z.strictObject({ match });

export const moveInput = z.strictObject({ match, to: scopeName.meta({ description: 'The new scope.' }) });
export type MoveInput = z.infer<typeof moveInput>;

/** How many were retired or moved. */
export const reach = z.object({ subjects: z.int(), findings: z.int() });
export type Reach = z.infer<typeof reach>;

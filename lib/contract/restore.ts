import { z } from 'zod';
import { timestamp } from './page';

const pendingRestore = z.object({
  backupAt: timestamp,
  restoredAt: timestamp,
  pausedTokens: z.int(),
  pausedDestinations: z.int(),
});
export type PendingRestore = z.infer<typeof pendingRestore>;

export const restoreState = z.object({
  pending: pendingRestore.nullable().meta({ description: 'The restore that no admin has confirmed, if any.' }),
});
export type RestoreState = z.infer<typeof restoreState>;

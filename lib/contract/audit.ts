import { z } from 'zod';
import { pageQuery, textFilter, timestamp } from './page';

export const auditItem = z
  .object({
    id: z.string(),
    at: timestamp,
    actor: z.string(),
    action: z.string().meta({ description: 'The kind of target and what was done, such as `issue.ack`.' }),
    target: z.string(),
    before: z.unknown(),
    after: z.unknown(),
  })
  .meta({ id: 'AuditItem' });
export type AuditItem = z.infer<typeof auditItem>;

export const auditQuery = z.object({
  target: textFilter,
  actor: textFilter,
  q: textFilter.meta({ description: "A part of the actor's address or name, in any letter case." }),
  action: textFilter.meta({ description: 'An action, or a kind of target as in `allowlist.*`.' }),
  ...pageQuery,
});
export type AuditQuery = z.infer<typeof auditQuery>;

import { z } from 'zod';
import { DAY_SECONDS } from '@/lib/base/time';
import { pageQuery, textFilter, timestamp } from './page';

export const REJECTIONS_KEPT_DAYS = 7;
export const MAX_REJECTED_ADDRESSES = 100;

export const rejectionGroup = z
  .object({
    id: z.string(),
    sender: z.string().nullable().meta({ description: 'As the audit log names it; null without a known token.' }),
    tokenId: z.string().nullable().meta({ description: "The sender's token, which may have been revoked." }),
    route: z.enum(['/reports', '/imports']),
    status: z.int(),
    cause: z.string().meta({ description: 'Of a recent one. The others may name another line or item.' }),
    unit: z.enum(['report', 'request']).meta({ description: 'What `count` counts.' }),
    count: z.int(),
    subject: z.string().nullable().meta({ description: 'A sample, if one could be read.' }),
    address: z.string().nullable().meta({ description: 'Where the latest came from.' }),
    addresses: z
      .array(z.object({ address: z.string(), count: z.int(), lastAt: timestamp }))
      .meta({ description: `Where they came from, latest first: up to ${MAX_REJECTED_ADDRESSES} addresses.` }),
    firstAt: timestamp,
    lastAt: timestamp,
  })
  .meta({ id: 'RejectionGroup' });
export type RejectionGroup = z.infer<typeof rejectionGroup>;

export const rejectionsQuery = z.object({
  withinSeconds: z.coerce
    .number()
    .int()
    .min(1)
    .max(REJECTIONS_KEPT_DAYS * DAY_SECONDS)
    .default(REJECTIONS_KEPT_DAYS * DAY_SECONDS)
    .meta({ description: 'Only those that last happened within this long.' }),
  token: textFilter.meta({ description: 'Only those of the token with this id.' }),
  ...pageQuery,
});
export type RejectionsQuery = z.infer<typeof rejectionsQuery>;

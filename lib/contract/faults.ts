import { z } from 'zod';
import { issue } from './issues';
import { textFilter, timestamp } from './page';

export const faultsQuery = z.object({
  scope: textFilter,
  limit: z.coerce.number().int().min(1).max(50).default(6),
});
export type FaultsQuery = z.infer<typeof faultsQuery>;

const fault = z
  .object({
    id: z.string(),
    lead: issue,
    issues: z.object({ total: z.int(), open: z.int(), acknowledged: z.int() }).meta({
      description: 'The total includes the allowlisted ones, since their regions are no less wrong.',
    }),
    regions: z.array(issue.pick({ id: true, region: true, status: true, openFindings: true })).meta({
      description: 'Its six worst issues, open ones first. The first is `lead`.',
    }),
    findings: z.int(),
    since: timestamp,
  })
  .meta({
    id: 'Fault',
    description: 'An issue, or the issues that one cause or unit has opened in the regions of a platform.',
  });
export type Fault = z.infer<typeof fault>;

export const faults = z.object({
  items: z.array(fault),
  otherKinds: z
    .array(
      issue
        .pick({ id: true, check: true, cause: true, facet: true, title: true, severity: true })
        .extend({ isAlone: z.boolean().meta({ description: 'No other issue is of its kind.' }) }),
    )
    .meta({ description: 'The worst issue of up to eight checks, causes and units that `items` lacks.' }),
  moreOpenIssues: z.int().meta({ description: 'The open issues of the faults that `items` lacks.' }),
});
export type Faults = z.infer<typeof faults>;

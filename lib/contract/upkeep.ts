import { z } from 'zod';

export const retentionResult = z.object({
  expiredNodes: z.int().meta({ description: 'Nodes not heard from, now retired as `expired`.' }),
  deleted: z.object({
    findings: z.int(),
    subjects: z.int(),
    issues: z.int(),
    issueEvents: z.int(),
    controllerFields: z.int().meta({ description: 'Fields whose writes were forgotten.' }),
    listedFields: z.int().meta({ description: 'Fields that their cluster no longer reports.' }),
    hourlyHistory: z.int(),
    dailyHistory: z.int(),
    boots: z.int(),
    bootHistory: z.int().meta({ description: 'Hours and days, and the groups and labels that nothing uses any more.' }),
    cohorts: z.int(),
    regions: z.int(),
    downtimes: z.int(),
    sessions: z.int(),
    links: z.int(),
    rateLimits: z.int(),
    idempotencyKeys: z.int(),
  }),
});
export type RetentionResult = z.infer<typeof retentionResult>;

const difference = z.object({
  of: z.enum(['issue', 'region', 'cohort', 'boots', 'subject', 'entry', 'finding', 'time', 'clock']),
  id: z.string(),
  counter: z.string(),
  stored: z.unknown(),
  counted: z.unknown().meta({ description: "What the rows say. For a `time` or the `clock`, Bootwatch's time." }),
});
export type Difference = z.infer<typeof difference>;

export const diagnosis = z.object({
  ok: z.boolean(),
  differences: z.array(difference),
  truncated: z.boolean().meta({ description: 'More rows differ than the 100 of each kind that are listed.' }),
});
export type Diagnosis = z.infer<typeof diagnosis>;

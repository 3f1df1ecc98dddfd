import { z } from 'zod';
import { pageQuery, textFilter, timestamp } from './page';
import { exactText } from './report/fields';

/** What the latest scan of its check did to a finding. */
export const SCAN_CHANGES = ['new', 'fixed'] as const;
export type ScanChange = (typeof SCAN_CHANGES)[number];

/** In a filter, the target of a run with no labels. Its own is empty, and so would mean any. */
export const NO_TARGET = 'none';

export const scan = z
  .object({
    subject: z.string(),
    scope: z.string(),
    check: z.string(),
    target: z.string().meta({ description: 'Stands for `labels`. A check has one latest run on each target.' }),
    labels: z.record(z.string(), z.string()).meta({ description: "Its report's, without the scope." }),
    status: z.enum(['complete', 'partial', 'failed', 'skipped']),
    message: z.string().nullable(),
    tool: z.string().nullable(),
    revision: z.string().nullable(),
    observedAt: timestamp,
    completedAt: timestamp.nullable().meta({ description: 'The latest run that was `complete` or `partial`.' }),
    openFindings: z.int().meta({ description: 'Allowlisted ones included.' }),
    allowlistedFindings: z.int(),
    newFindings: z.int().meta({ description: 'The open findings that the latest run opened, or opened again.' }),
    fixedFindings: z.int().meta({ description: 'The findings that the latest run saw fixed.' }),
    isOld: z.boolean().meta({ description: 'It promised no next run, and is too old for the gate.' }),
    overdueSince: timestamp.nullable().meta({ description: 'Set while the next run that it promised is overdue.' }),
  })
  .meta({ id: 'Scan' });
export type Scan = z.infer<typeof scan>;

export const scansQuery = z.object({ subject: textFilter, scope: textFilter, check: textFilter, ...pageQuery });
export type ScansQuery = z.infer<typeof scansQuery>;

export const runQuery = z.object({ subject: exactText(600), scope: exactText(600), check: exactText(600) });
export type RunQuery = z.infer<typeof runQuery>;

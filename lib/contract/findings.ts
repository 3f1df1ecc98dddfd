import { z } from 'zod';
import { anyOf, pageQuery, placeQuery, textFilter, timestamp } from './page';
import { severity, SEVERITIES } from './report/fields';
import { SCAN_CHANGES } from './scans';

/** The part of a check's id before the dot. */
export const AREAS = ['metadata', 'boot', 'controller', 'drift', 'source'] as const;
export type Area = (typeof AREAS)[number];

const FINDING_STATES = ['open', 'resolved'] as const;
export const resolution = z.enum(['fixed', 'retired', 'expired', 'superseded', 'stopped', 'unreported']).meta({
  description:
    'Only `fixed` is a fix: the same check saw the same thing pass. `superseded`: a better finding took its place. ' +
    "`stopped`: its node was switched off. `unreported`: the tool's file cannot tell a fix from not looking.",
});
export type Resolution = z.infer<typeof resolution>;

export const finding = z
  .object({
    id: z.string(),
    issueId: z.string(),
    check: z.string(),
    cause: z.string(),
    subject: z.string(),
    subjectScope: z.string().meta({ description: 'Where its subject is now. `labels` say where it failed.' }),
    subjectName: z.string().nullable(),
    key: z.string(),
    severity,
    state: z.enum(FINDING_STATES),
    resolution: resolution.nullable(),
    allowlistedBy: z.string().nullable(),
    labels: z.record(z.string(), z.string()),
    summary: z.string(),
    evidence: z.record(z.string(), z.unknown()),
    remediation: z.string(),
    firstSeen: timestamp,
    openedAt: timestamp.meta({ description: 'When it last opened: later than `firstSeen` after a recurrence.' }),
    lastSeen: timestamp,
    resolvedAt: timestamp.nullable(),
  })
  .meta({ id: 'Finding' });
export type Finding = z.infer<typeof finding>;

export const erased = z.object({
  findings: z.int().meta({ description: "With a node's other findings from the same kind of report." }),
});
export type Erased = z.infer<typeof erased>;

export const findingsQuery = z.object({
  check: textFilter,
  cause: textFilter,
  facet: textFilter.meta({ description: "Its issue's `facet`." }),
  area: anyOf(AREAS),
  subject: textFilter,
  issue: textFilter,
  entry: textFilter.meta({ description: 'The id of an allowlist entry that covers the finding.' }),
  change: z.enum(SCAN_CHANGES).optional().meta({ description: 'What the latest scan of its check did to it.' }),
  target: textFilter.meta({ description: "A scan's `target`, or `none` for a run with no labels." }),
  state: anyOf(FINDING_STATES),
  severity: anyOf(SEVERITIES),
  ...placeQuery,
  ...pageQuery,
});
export type FindingsQuery = z.infer<typeof findingsQuery>;

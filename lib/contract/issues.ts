import { z } from 'zod';
import { AREAS, resolution } from './findings';
import { anyOf, pageOf, pageQuery, placeQuery, textFilter, timestamp } from './page';
import { exactText, severity, SEVERITIES, time } from './report/fields';

/** In the order in which they ask for attention. */
export const ISSUE_STATUSES = ['open', 'acknowledged', 'allowlisted', 'resolved'] as const;
export type IssueStatus = (typeof ISSUE_STATUSES)[number];

const issueSort = z.enum(['priority', 'affected', 'newest', 'oldest']);
export type IssueSort = z.infer<typeof issueSort>;

const issueResolution = z.enum([...resolution.options, 'moved']);
export type IssueResolution = z.infer<typeof issueResolution>;

export const issue = z
  .object({
    id: z.string(),
    title: z.string(),
    check: z.string(),
    cause: z.string(),
    facet: z.string().nullable().meta({
      description: "The unit, with `*` for a generated part of its name, or a controller's field or condition.",
    }),
    scope: z.string(),
    platform: z.string(),
    region: z.string(),
    subject: z.string().nullable().meta({ description: 'The cluster or repository; null for an issue of nodes.' }),
    severity,
    status: z.enum(ISSUE_STATUSES),
    resolution: issueResolution
      .nullable()
      .meta({ description: '`fixed` if all of its findings were. Otherwise the last of `endings` that is no fix.' }),
    endings: z
      .array(issueResolution)
      .meta({ description: 'Each way in which findings have left it since it last opened, the latest last.' }),
    openFindings: z.int(),
    allowlistedFindings: z.int(),
    ack: z
      .object({ by: z.string(), note: z.string().nullable(), at: timestamp, until: timestamp.nullable() })
      .nullable(),
    assignee: z.string().nullable(),
    trend: z.array(z.object({ at: timestamp, openFindings: z.int() })).meta({
      description:
        'Each hour in which `openFindings` changed, with the count that it ended on. Oldest first, and reaching back a day from the last.',
    }),
    firstSeen: timestamp,
    openedAt: timestamp.meta({ description: 'When it last opened: later than `firstSeen` after a recurrence.' }),
    lastSeen: timestamp,
    resolvedAt: timestamp.nullable(),
    version: z.int().meta({ description: 'It rises whenever someone changes its ack or its assignee.' }),
  })
  .meta({ id: 'Issue' });
export type Issue = z.infer<typeof issue>;

export const issuePage = pageOf(issue).extend({
  faultRegions: z.record(z.string(), z.int()).meta({
    description:
      "By an issue's id, the regions in which its fault is open or acknowledged, whatever the filters. An issue of a cluster or a repository has none.",
  }),
});
export type IssuePage = z.infer<typeof issuePage>;

export const issuesQuery = z.object({
  check: textFilter,
  cause: textFilter,
  facet: textFilter,
  area: anyOf(AREAS),
  subject: textFilter.meta({ description: 'Issues with a finding of this node, cluster or repository.' }),
  status: anyOf(ISSUE_STATUSES),
  severity: anyOf(SEVERITIES),
  q: textFilter.meta({
    description:
      'Words to find in the title, check, cause, place or subject. A word may also be the id, name, IP address or MAC of a node in the issue.',
  }),
  assignee: textFilter.meta({ description: 'A name, `me` or `none`.' }),
  sort: issueSort.default('priority').meta({
    description:
      '`priority` is by status, severity and then open findings; `affected` by open findings; the others by `openedAt`.',
  }),
  ...placeQuery,
  ...pageQuery,
});
export type IssuesQuery = z.infer<typeof issuesQuery>;

export const ackInput = z.strictObject({ note: exactText(2000).nullish(), until: time.nullish() });
export type AckInput = z.infer<typeof ackInput>;

const lapseReason = z.enum(['until', 'resolved', 'severity', 'growth', 'other-unit']);
export type LapseReason = z.infer<typeof lapseReason>;

export const issueEvent = z
  .object({
    id: z.string(),
    at: timestamp,
    type: z.enum([
      'opened',
      'reopened',
      'grew',
      'escalated',
      'allowlisted',
      'uncovered',
      'resolved',
      'acknowledged',
      'unacknowledged',
      'ack-lapsed',
      'assigned',
      'unassigned',
      'commented',
    ]),
    actor: z.string().nullable(),
    detail: z
      .object({
        severity,
        openFindings: z.int(),
        resolution: issueResolution,
        endings: z.array(issueResolution),
        reason: lapseReason,
        by: z.string(),
        note: z.string().nullable(),
        until: timestamp.nullable(),
        assignee: z.string(),
        text: z.string(),
        isUndo: z.boolean(),
        isLate: z.boolean().meta({ description: 'Reopened by a report from before the fix, which is no recurrence.' }),
      })
      .partial(),
  })
  .meta({ id: 'IssueEvent' });
export type IssueEvent = z.infer<typeof issueEvent>;
export type IssueEventType = IssueEvent['type'];

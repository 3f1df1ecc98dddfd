import { z } from 'zod';
import { anyOf, pageOf, pageQuery, placeQuery, textFilter, timestamp } from './page';
import { region } from './regions';
import { bootReport } from './report/boot';
import { scopeName } from './report/envelope';
import { time } from './report/fields';
import { listedState } from './report/inventory';
import { metadataReport } from './report/metadata';

const VERDICTS = ['correct', 'wrong', 'unknown'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** `booted`, `stuck` and `unknown` add up to a region's nodes. The others overlap with them. */
const bootCounts = z.object({
  booted: z.int(),
  stuck: z.int().meta({ description: 'Stuck or failed.' }),
  unknown: z.int().meta({
    description: 'No boot report, one of a boot that is still young, or booted but unreported or in a silent region.',
  }),
  unreported: z.int().meta({ description: 'Never reported, or silent. None of these counts as booted.' }),
  userDataMissed: z.int(),
  slow: z.int(),
  failedUnits: z.int(),
});
export const bootState = bootCounts.keyof();
export type BootState = z.infer<typeof bootState>;

export const bootHealth = z
  .object({
    scope: z.string(),
    platform: z.string(),
    region: z.string(),
    nodes: z.int(),
    ...bootCounts.shape,
    ...region.pick({ silent: true, lastReportAt: true }).shape,
  })
  .meta({ id: 'BootHealth' });
export type BootHealth = z.infer<typeof bootHealth>;

export const node = z
  .object({
    subject: z.string(),
    name: z.string().nullable(),
    labels: z.record(z.string(), z.string()),
    verdict: z.enum(VERDICTS).nullable().meta({ description: 'Of its metadata. Null once it is retired.' }),
    passing: z.array(z.string()).meta({ description: 'The checks that its newest reports passed.' }),
    failing: z.array(z.string()).meta({ description: 'The checks of which it has an open finding.' }),
    lastSeen: timestamp.nullable().meta({ description: 'Null for a node that has only been listed.' }),
    retiredAt: timestamp.nullable(),
    retiredAs: z.enum(['retired', 'expired']).nullable(),
    regionIsSilent: z.boolean().optional().meta({ description: 'Set when its region has stopped reporting.' }),
    bootState: bootState
      .extract(['booted', 'stuck', 'unknown'])
      .nullable()
      .meta({ description: 'Null once it is retired.' }),
    silent: z.boolean().meta({
      description: 'It or its region has stopped reporting: what was correct or booted is then unknown.',
    }),
  })
  .meta({ id: 'Node' });
export type FleetNode = z.infer<typeof node>;

export const nodesQuery = z.object({
  q: textFilter.meta({
    description:
      'A part of the id or the name, in any letter case; or an IP address, a MAC, a host name or an instance id.',
  }),
  exact: z.enum(['true', 'false']).optional().meta({ description: 'Whether `q` must be the whole id or name.' }),
  ...placeQuery,
  verdict: anyOf(VERDICTS),
  boot: bootState.optional().meta({ description: 'The nodes behind a number of `GET /regions/boots`.' }),
  passing: textFilter.meta({ description: 'A check that their newest reports passed.' }),
  failing: textFilter.meta({ description: 'A check that they have an open finding of.' }),
  cause: textFilter.meta({
    description: 'With `failing`: only this cause. With `passing`: also the nodes that fail only with another.',
  }),
  facet: textFilter.meta({ description: 'With `failing` or `passing`: one unit, whatever the others did.' }),
  retired: z.enum(['false', 'true', 'any']).optional().meta({ description: '`false` by default, or `any` with `at`.' }),
  at: time.optional().meta({
    description: 'The nodes that were judged in the period of this time, in the place where they then were.',
  }),
  step: z.enum(['hour', 'day']).optional().meta({ description: 'The length of that period: `day` by default.' }),
  wasWrong: z.enum(['true', 'false']).optional().meta({ description: 'Whether they were wrong in that period.' }),
  ...pageQuery,
});
export type NodesQuery = z.infer<typeof nodesQuery>;

export const nodePage = pageOf(node).extend({
  periodIsTooOld: z.boolean().optional().meta({
    description: 'Nodes remember 7 days by hour and 90 by day. The period is older, so some may be missing.',
  }),
});
export type NodePage = z.infer<typeof nodePage>;

export const nodeQuery = z.object({
  subject: textFilter.meta({ description: 'Stands in for the path, which cannot hold the ids `.` and `..`.' }),
  scope: scopeName.optional(),
});

export const nodeDetail = z.object({
  ...node.shape,
  lastSignOfLife: timestamp.nullable(),
  expiresAt: timestamp.nullable().meta({ description: 'By its `ttlSeconds`, if Bootwatch stays up.' }),
  listedBy: z.array(z.string()),
  listing: z
    .object({
      by: z.string(),
      at: timestamp,
      state: listedState,
      createdAt: timestamp,
      expectsAgent: z.boolean(),
      notes: z.array(z.string()).meta({ description: "Those of its inventories' newest lists." }),
    })
    .nullable()
    .meta({ description: 'What the newest inventory said of it.' }),
  metadata: metadataReport.nullable(),
  boot: bootReport.nullable(),
});
export type NodeDetail = z.infer<typeof nodeDetail>;

export const retirePreview = z.object({
  subjects: z.int(),
  nodes: z.int().meta({ description: 'The subjects that are nodes. The rest are clusters, repositories and lists.' }),
  findings: z.int(),
  sample: z.array(z.object({ subject: z.string(), name: z.string().nullable() })),
});
export type RetirePreview = z.infer<typeof retirePreview>;

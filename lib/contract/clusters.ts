import { z } from 'zod';
import { anyOf, pageQuery, placeQuery, textFilter, timestamp } from './page';

/** A field is in the first of these that applies. */
export const FIELD_STATES = ['fighting', 'skipped', 'opted-out', 'off-target', 'on-target', 'unknown'] as const;
export type FieldState = (typeof FIELD_STATES)[number];

/** A cluster is in the state of each of its fields, and may be in two of its own. */
export const CLUSTER_STATES = [...FIELD_STATES, 'stale', 'skewed'] as const;
export type ClusterState = (typeof CLUSTER_STATES)[number];

const ofCluster = {
  subject: z.string(),
  scope: z.string(),
  name: z.string().nullable(),
  version: z.string().nullable().meta({ description: "OpenShift's." }),
  lastSeen: timestamp,
  isStale: z.boolean().meta({
    description: 'Its promised report is overdue, or its last is too old for the gate, or has only partly arrived.',
  }),
};

export const cluster = z
  .object({
    ...ofCluster,
    labels: z.record(z.string(), z.string()),
    isIncomplete: z.boolean().meta({ description: 'Parts of a report are missing.' }),
    isSkewed: z.boolean().meta({ description: 'Skew enforcement blocks its next upgrade.' }),
    skewMode: z.string().nullable(),
    fields: z.int().meta({ description: 'Boot images, other fields that have a target, and fields in a fight.' }),
    fighting: z.int(),
    offTarget: z.int(),
    optedOut: z.int(),
    skipped: z.int(),
    unknown: z.int(),
    optedOutSince: timestamp.nullable().meta({ description: 'Of the field that has been opted out longest.' }),
  })
  .meta({ id: 'Cluster' });
export type Cluster = z.infer<typeof cluster>;

export const clusterField = z
  .object({
    ...ofCluster,
    resource: z.string(),
    field: z.string(),
    state: z.enum(FIELD_STATES),
    value: z.string().nullable(),
    target: z.string().nullable(),
    managed: z.boolean().nullable(),
    skipped: z.string().nullable().meta({ description: 'Why the controller leaves it alone.' }),
    since: timestamp
      .nullable()
      .meta({ description: 'It has been fighting, opted out or off target at least since then.' }),
    reportedAt: timestamp.meta({ description: 'When a report last had it, to within 10 minutes.' }),
    issueId: z.string().nullable().meta({ description: 'Of its open finding.' }),
    optBackIn: z
      .string()
      .nullable()
      .meta({ description: 'For an opted-out machine set: the commands, as in a remedy.' }),
  })
  .meta({ id: 'ClusterField' });
export type ClusterField = z.infer<typeof clusterField>;

const ofFields = {
  state: anyOf(CLUSTER_STATES),
  q: textFilter.meta({ description: "A part of the cluster's id or name, or of a resource, a value or a target." }),
  resource: textFilter,
  field: textFilter.meta({ description: 'With `resource`, it also finds a field whose fight is over.' }),
  value: textFilter,
  target: textFilter,
  skipped: textFilter,
};

export const clusterFilters = z.object({ subject: textFilter, ...placeQuery, version: textFilter, ...ofFields });
export type ClusterFilters = z.infer<typeof clusterFilters>;

export const clustersQuery = clusterFilters.extend(pageQuery);
export type ClustersQuery = z.infer<typeof clustersQuery>;

export const ownFieldsQuery = z.object({ scope: textFilter, ...ofFields, ...pageQuery });

const counts = z.object({ clusters: z.int(), fields: z.int() });

export const clusterSummary = z
  .object({
    all: counts,
    byState: z.record(z.enum(CLUSTER_STATES), counts),
    choices: z
      .record(z.enum(['scope', 'platform', 'region', 'version', 'skipped']), z.array(z.string()))
      .meta({ description: 'The values that these filters can take, in the whole fleet.' }),
  })
  .meta({ id: 'ClusterSummary' });
export type ClusterSummary = z.infer<typeof clusterSummary>;

import { z } from 'zod';
import { envelope, promise } from './envelope';
import { exactText, identifier, list, observedText, time } from './fields';
import { splitList } from './split-lists';

export const MAX_CONTROLLER_ITEMS = 50_000;
export const MAX_CONDITIONS = 1000;
export const MAX_SHARED_TARGETS = 1000;
export const MAX_AUTOSCALERS = 20;

const resource = identifier(400);
const field = identifier(200);
const fieldValue = z.union([observedText(4096), z.number(), z.boolean()]).nullish();

const location = z
  .object({ apiGroup: exactText(253), kind: identifier(253), pointer: exactText(1024) })
  .meta({ description: 'Where the field is, as a JSON pointer, for the remedy to quote.' });

const write = z.object({
  id: identifier(256),
  at: time,
  resource,
  field,
  actor: identifier(256),
  from: fieldValue,
  to: fieldValue,
  client: observedText(256).nullish().meta({ description: 'The program used, where `actor` is an account.' }),
  coarse: z.boolean().nullish().meta({ description: '`actor` owns a list or struct around the field.' }),
  location: location.nullish(),
});

/** Why OpenShift's controller leaves a machine set alone. Another sender may give reasons of its own. */
export const SKIP_REASONS = {
  owned: 'Another object owns it',
  windows: 'It runs Windows',
  'os-stream': 'Its OS stream is not RHEL 9',
  'custom-image': 'Its image is custom, or has no update',
  'security-type': 'It has an Azure security type',
  unsupported: 'Its platform has no updates for it',
  'not-enrolled': 'The control plane was not opted in',
};
export type SkipReason = keyof typeof SKIP_REASONS;

export const describeSkip = (reason: string) =>
  Object.hasOwn(SKIP_REASONS, reason) ? SKIP_REASONS[reason as SkipReason] : reason;

const state = z.object({
  resource,
  field,
  value: fieldValue,
  target: fieldValue,
  managed: z.boolean().nullish(),
  skipped: identifier(64).nullish().meta({ description: 'Why the controller leaves it alone. Implies not `managed`.' }),
  optedOutSince: time.nullish().meta({ description: 'Default: the first report in which it is not `managed`.' }),
  offTargetSince: time.nullish().meta({ description: 'Managed and off its target since then. Read with `fromFile`.' }),
  deleted: z.boolean().nullish(),
  targetUnknown: z.boolean().nullish().meta({ description: 'The field has a target that the sender cannot tell.' }),
  since: time.nullish().meta({ description: 'The field has not been written after this time.' }),
  owner: identifier(256).nullish().meta({ description: 'The actor that set the value.' }),
  location: location.nullish(),
});

const condition = z.object({
  resource,
  type: field,
  status: identifier(32),
  reason: observedText(256).nullish(),
  message: observedText(262_144).nullish(),
});

const gap = z
  .object({
    from: time.nullish().meta({ description: "Default: each field's last write before `to`." }),
    to: time,
    resource: resource.nullish().meta({ description: 'A resource, or its first part (`machinesets`). Default: all.' }),
    reason: observedText(256).nullish(),
  })
  .meta({ description: 'A time in which writes may have been missed.' });

const comparedObjects = z
  .object({
    resource: resource.meta({ description: 'A resource, or its first parts (`deployments/shop`).' }),
    since: time.nullish().meta({ description: 'In a file: the object has not been written after this time.' }),
  })
  .meta({ description: 'The sender compares every field of these objects, and reports those that are contested.' });

const sharedTarget = z
  .object({
    resource,
    autoscalers: list(resource, MAX_AUTOSCALERS).refine(({ length }) => length > 1, 'must have at least 2 items'),
  })
  .meta({ description: 'A workload that is the `scaleTargetRef` of several HorizontalPodAutoscalers.' });

const machineManager = z.object({
  apiGroup: identifier(253),
  resource: identifier(253),
  selection: z.object({
    mode: identifier(32),
    partial: z
      .object({
        machineResourceSelector: z.object({
          matchLabels: z.record(identifier(317), exactText(63)).optional(),
          matchExpressions: list(
            z.object({ key: identifier(317), operator: identifier(32), values: list(exactText(63), 200).optional() }),
            50,
          ).optional(),
        }),
      })
      .optional(),
  }),
});

export const clusterFacts = z
  .object({
    version: identifier(64).nullish(),
    machineManagers: list(machineManager, 20).nullish().meta({ description: 'Those in force.' }),
    skewMode: identifier(32).nullish().meta({ description: '`status.bootImageSkewEnforcementStatus.mode`.' }),
    isUpgrading: z.boolean().nullish().meta({ description: 'The controller updates no boot image meanwhile.' }),
  })
  .meta({ description: 'What the remedy for a boot image fight on OpenShift depends on.' });

const part = z
  .object({ id: identifier(64), index: z.int().min(0), count: z.int().min(1).max(10_000), hasStates: z.boolean() })
  .refine(({ index, count }) => index < count, { path: ['index'], message: 'must be less than count' })
  .meta({
    description:
      'One of `count` reports that share an `id` and make a whole, which has `states` if `hasStates`. No gate passes until all have arrived.',
  });

export const controllerReport = z
  .object({
    kind: z.literal('controller'),
    ...envelope,
    ...promise,
    writes: splitList(write, MAX_CONTROLLER_ITEMS).nullish(),
    states: splitList(state, MAX_CONTROLLER_ITEMS).nullish(),
    conditions: splitList(condition, MAX_CONDITIONS).nullish(),
    gaps: list(gap, 1000).nullish(),
    compared: splitList(comparedObjects, MAX_CONTROLLER_ITEMS).nullish(),
    sharedTargets: list(sharedTarget, MAX_SHARED_TARGETS).nullish(),
    cluster: clusterFacts.nullish(),
    part: part.nullish(),
    fromFile: z.boolean().nullish().meta({
      description: "Its sender does not watch the fields, and the times in it are the cluster's, not the sender's.",
    }),
  })
  .meta({ id: 'ControllerReport', description: "Writes to a cluster's objects, their state, and conditions." });

export type ControllerReport = z.infer<typeof controllerReport>;
export type ControllerWrite = z.infer<typeof write>;
export type ControllerState = z.infer<typeof state>;
export type ControllerCondition = z.infer<typeof condition>;
export type ControllerGap = z.infer<typeof gap>;
export type ComparedObjects = z.infer<typeof comparedObjects>;
export type SharedTarget = z.infer<typeof sharedTarget>;
export type MachineManager = z.infer<typeof machineManager>;
export type ClusterFacts = z.infer<typeof clusterFacts>;
export type FieldLocation = z.infer<typeof location>;
export type FieldValue = z.infer<typeof fieldValue>;

/** The field of a machine set's boot image, wherever its platform keeps it. */
export const BOOT_IMAGE = 'bootImage';
/** The reason of `Upgradeable=False` when OpenShift finds its boot images too old. */
export const SKEW_REASON = 'ClusterBootImageSkewError';
/** The actor of a write that cannot be attributed. */
export const UNKNOWN_ACTOR = 'unknown';

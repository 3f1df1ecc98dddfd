import { z } from 'zod';
import { matchFields } from './match/schema';
import { DELIVERY_EVENTS, NOTIFICATION_EVENTS } from './notification-events';
import { anyOf, pageQuery, textFilter, timestamp } from './page';
import { identifier, list, severity } from './report/fields';
import { seenVersion, version } from './versions';

const destinationType = z.enum(['webhook', 'slack', 'alertmanager']);
export type DestinationType = z.infer<typeof destinationType>;

const notificationEvent = z.enum(NOTIFICATION_EVENTS);

const settable = {
  name: identifier(100),
  url: identifier(2000).meta({ description: 'Never returned. `USER:PASSWORD@` in it is sent as basic auth.' }),
  signingSecret: z
    .string()
    .trim()
    .regex(
      /^whsec_(?=.{32,88}$)([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
      'must be whsec_ and then 24 to 64 random bytes in base64: try `openssl rand -base64 32`',
    )
    .optional()
    .meta({ description: 'Required for a webhook. Never returned.' }),
  bearerToken: z
    .string()
    .trim()
    .regex(/^[!-~]{1,4000}$/, 'must be up to 4,000 ASCII characters, with no spaces')
    .nullish()
    .meta({ description: 'Never returned. A new `url` drops the old token.' }),
  match: matchFields,
  minSeverity: severity,
  events: list(notificationEvent, NOTIFICATION_EVENTS.length).refine(({ length }) => length > 0, 'must not be empty'),
  paused: z.boolean(),
};

export const destinationInput = z.strictObject({
  ...settable,
  type: destinationType,
  match: settable.match.default({}),
  minSeverity: severity.default('info'),
  events: settable.events.default([...NOTIFICATION_EVENTS]),
  paused: z.boolean().default(false),
});
export type DestinationInput = z.infer<typeof destinationInput>;

export const destinationPatch = z.strictObject(settable).partial().extend({ version: seenVersion });
export type DestinationPatch = z.infer<typeof destinationPatch>;

export const destination = z
  .object({
    id: z.string(),
    name: z.string(),
    type: destinationType,
    target: z.string().meta({ description: 'The scheme, host and port of its URL.' }),
    match: z.record(z.string(), z.union([z.string(), z.array(z.string())])),
    minSeverity: severity,
    events: z.array(notificationEvent),
    paused: z.boolean(),
    pausedByRestore: z.boolean().meta({ description: 'Confirming the restore resumes it.' }),
    pausedByReceiver: z.boolean().meta({ description: 'It answered 410 Gone. A new `url` resumes it.' }),
    unreadable: z.boolean().meta({ description: "Its URL was encrypted under another secret than the server's." }),
    waiting: z.int(),
    failing: z.int(),
    error: z.string().nullable().meta({
      description: 'Why its latest attempt failed, a test included, or else the latest of its failing deliveries.',
    }),
    lastSentAt: timestamp.nullable(),
    version,
    createdAt: timestamp,
  })
  .meta({ id: 'Destination' });
export type Destination = z.infer<typeof destination>;

const DELIVERY_STATES = ['waiting', 'failing', 'sent', 'failed', 'superseded'] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

export const delivery = z
  .object({
    id: z.string(),
    messageId: z.string().meta({ description: 'As the receiver sees it: the same at every attempt.' }),
    destinationId: z.string(),
    destinationName: z.string(),
    event: z.enum(DELIVERY_EVENTS),
    title: z.string(),
    issueId: z.string().nullable(),
    state: z.enum(DELIVERY_STATES).meta({
      description:
        '`failing` will be tried again and `failed` will not. `superseded` stopped being true while it waited.',
    }),
    attempts: z.int(),
    error: z.string().nullable(),
    createdAt: timestamp,
    lastAttemptAt: timestamp.nullable(),
    nextAttemptAt: timestamp.nullable(),
  })
  .meta({ id: 'Delivery' });
export type Delivery = z.infer<typeof delivery>;

export const deliveriesQuery = z.object({ destination: textFilter, state: anyOf(DELIVERY_STATES), ...pageQuery });
export type DeliveriesQuery = z.infer<typeof deliveriesQuery>;

export const notificationHealth = z.object({
  waiting: z.int(),
  failing: z.int(),
  unreadable: z.int().meta({ description: "Destinations that the server's secret cannot decrypt." }),
  pausedByReceiver: z.int().meta({ description: 'Destinations that have answered 410 Gone.' }),
});
export type NotificationHealth = z.infer<typeof notificationHealth>;

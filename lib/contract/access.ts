import { z } from 'zod';
import { listOf } from '@/lib/base/text/wording';
import { DAY_MS, DAY_SECONDS } from '@/lib/base/time';
import { binding } from './binding';
import { pageQuery, timestamp } from './page';
import { identifier, time } from './report/fields';
import { seenVersion, version } from './versions';

export const ROLES = ['ingest', 'viewer', 'operator', 'admin'] as const;
export const role = z.enum(ROLES);
export type Role = z.infer<typeof role>;

/** The roles that may do each kind of thing. */
export const PERMISSIONS = {
  identify: ROLES,
  gate: ROLES,
  report: ['ingest', 'admin'],
  read: ['viewer', 'operator', 'admin'],
  triage: ['operator', 'admin'],
  administer: ['admin'],
} as const satisfies Record<string, readonly Role[]>;
export type Permission = keyof typeof PERMISSIONS;

export const may = (who: Role, permission: Permission) => PERMISSIONS[permission].some((allowed) => allowed === who);

export const caller = z.object({
  kind: z.enum(['user', 'token']),
  name: z.string().meta({ description: 'As acks and the audit log show it: an e-mail address, or `token:NAME`.' }),
  role,
  binding: binding.optional(),
  expiresAt: timestamp.optional().meta({ description: 'When the secret that was sent stops working.' }),
});
export type Caller = z.infer<typeof caller>;

export const EXPIRY_WARNING_DAYS = 14;
export const EXPIRY_WARNING_MS = EXPIRY_WARNING_DAYS * DAY_MS;
export const expiresSoon = (expiresAt: string, now: number) => Date.parse(expiresAt) - now <= EXPIRY_WARNING_MS;

/** Sent with every answer to a token that expires soon. It holds the time of expiry. */
export const EXPIRY_HEADER = 'Bootwatch-Token-Expires';

export const tokenInput = z
  .strictObject({
    name: identifier(100),
    role,
    expiresAt: time.nullish().meta({ description: 'Never, by default.' }),
    binding: binding.nullish(),
  })
  .refine((input) => !input.binding || input.role === 'ingest', {
    path: ['binding'],
    error: 'is only for the role ingest',
  });
export type TokenInput = z.infer<typeof tokenInput>;

const MAX_OVERLAP_SECONDS = 90 * DAY_SECONDS;

export const rotationInput = z.strictObject({
  overlapSeconds: z.int().min(0).max(MAX_OVERLAP_SECONDS).meta({ description: 'How long the old secret still works.' }),
  expiresAt: time.nullish().meta({ description: 'By default, the same lifetime again. Null is never.' }),
  version: seenVersion,
});
export type RotationInput = z.infer<typeof rotationInput>;

export const tokensQuery = z.object({
  expiring: z
    .stringbool()
    .optional()
    .meta({
      description: `Only those within ${EXPIRY_WARNING_DAYS} days of their expiry, or of that of an old secret in use.`,
    }),
  suspended: z.stringbool().optional().meta({ description: 'Only those that are suspended.' }),
  ...pageQuery,
});
export type TokensQuery = z.infer<typeof tokensQuery>;

const hint = z.string().meta({ description: "The secret's last four characters." });

const suspension = z.object({
  cause: z.enum(['maker', 'restore']),
  reason: z.string(),
});
export type Suspension = z.infer<typeof suspension>;

export const token = z
  .object({
    id: z.string(),
    name: z.string(),
    role,
    hint,
    binding: binding.nullable(),
    createdBy: z.string(),
    createdAt: timestamp,
    makers: z.array(z.string()).meta({ description: 'The people and tokens whose rights it may not exceed.' }),
    suspension: suspension.nullable().meta({ description: 'Why it is refused. Null while it is not suspended.' }),
    expiresAt: timestamp.nullable(),
    lastUsedAt: timestamp.nullable().meta({ description: 'Of either secret, to the minute.' }),
    rotatedAt: timestamp.nullable(),
    version,
    previousSecret: z
      .object({
        hint,
        expiresAt: timestamp,
        lastUsedAt: timestamp.nullable().meta({ description: 'Null if it has not been used since the rotation.' }),
      })
      .nullable()
      .meta({ description: 'The secret that the last rotation replaced.' }),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof token>;

export const describeMakers = (makers: string[]) => `depends on ${makers.length > 0 ? listOf(makers) : 'nobody'}`;

const withdrawnLink = z.object({ type: z.enum(['invitation', 'reset']), email: z.string(), createdBy: z.string() });
export type WithdrawnLink = z.infer<typeof withdrawnLink>;

/** The tokens that a change suspends and resumes, as they are after it, and the unused links that it withdraws. */
export const tokenEffects = z.object({
  suspendedTokens: z.array(token),
  resumedTokens: z.array(token),
  withdrawnLinks: z.array(withdrawnLink),
});
export type TokenEffects = z.infer<typeof tokenEffects>;

export const createdToken = z.object({ ...token.shape, token: z.string().meta({ description: 'Shown only once.' }) });
export type CreatedToken = z.infer<typeof createdToken>;

import { z } from 'zod';
import { role, tokenEffects } from './access';
import { timestamp } from './page';
import { identifier } from './report/fields';
import { seenVersion, version } from './versions';

export const PASSWORD_LENGTH = { min: 10, max: 128 };

export const accountFields = {
  name: identifier(100),
  email: identifier(254).toLowerCase().pipe(z.email('must be an e-mail address, such as you@example.com')),
  password: z.string().min(PASSWORD_LENGTH.min).max(PASSWORD_LENGTH.max),
};

/** `ingest` is for tokens alone. */
export const userRole = role.exclude(['ingest']);
export type UserRole = z.infer<typeof userRole>;

export const user = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string(),
    role,
    disabled: z.boolean(),
    signInWith: z.array(z.enum(['password', 'oidc'])),
    lastSignInAt: timestamp.nullable(),
    resetLink: z
      .object({ createdBy: z.string(), expiresAt: timestamp })
      .nullable()
      .meta({ description: 'Their password reset link, while it works. A new one replaces it.' }),
    version,
    createdAt: timestamp,
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof user>;

export const userChange = z
  .strictObject({ role: userRole.optional(), disabled: z.boolean().optional(), version: seenVersion })
  .refine((change) => (change.role ?? change.disabled) !== undefined, 'must have role or disabled');
export type UserChange = z.infer<typeof userChange>;

export const changedUser = z.object({ ...user.shape, ...tokenEffects.shape });
export type ChangedUser = z.infer<typeof changedUser>;

export const invitationInput = z.strictObject({
  email: accountFields.email,
  role: userRole,
  version: seenVersion.meta({
    description: 'The `version` of the invitation that this replaces, or 0 if you saw none.',
  }),
});
export type InvitationInput = z.infer<typeof invitationInput>;

export const invitation = z
  .object({
    id: z.string(),
    email: z.string(),
    role,
    version,
    createdBy: z.string(),
    createdAt: timestamp,
    expiresAt: timestamp,
  })
  .meta({ id: 'Invitation' });
export type Invitation = z.infer<typeof invitation>;

export const oneTimeLink = z.object({
  url: z.string().meta({ description: 'Shown only once. Pass it on yourself: Bootwatch sends no e-mail.' }),
  expiresAt: timestamp,
});
export type OneTimeLink = z.infer<typeof oneTimeLink>;

export const createdInvitation = z.object({ ...invitation.shape, ...oneTimeLink.shape });
export type CreatedInvitation = z.infer<typeof createdInvitation>;

/** What the sign-in page needs to know before anyone has signed in. */
export interface SetupState {
  /** There is no admin yet. */
  needed: boolean;
  /** There is no admin yet, but others have joined. */
  hasUsers?: true;
  demo: boolean;
  /** Where signing in through the OIDC provider begins, if there is one. */
  oidcUrl?: string;
}

/** Why signing in through the OIDC provider failed: the `error` in the sign-in page's URL. */
export type OidcRefusal =
  | 'no-group'
  | 'no-groups-sent'
  | 'too-many-groups'
  | 'not-listed'
  | 'no-email'
  | 'unverified-email'
  | 'disabled'
  | 'last-admin'
  | 'denied'
  | 'expired'
  | 'too-many'
  | 'unreachable'
  | 'failed';

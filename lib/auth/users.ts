import { randomUUID } from 'node:crypto';
import { hashPassword } from 'better-auth/crypto';
import type { Role, TokenEffects } from '@/lib/contract/access';
import { Problem } from '@/lib/contract/problem';
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import type { User } from '@/lib/db/generated/client';
import { isActiveAdmin, type Changing } from './asked';
import type { Standing } from './suspension';
import { applyEffects, effectsOfStanding } from './token-effects';

/** better-auth's names for the two ways to sign in. */
export const PASSWORD = 'credential';
export const OIDC = 'oidc';

/** Hashing is slow, so call this before the transaction. */
export const passwordAccount = async (password: string) => ({
  providerId: PASSWORD,
  password: await hashPassword(password),
});

export async function createUser(
  work: Changing,
  fields: { name: string; email: string; role: Role },
  account: { providerId: string; accountId?: string; password?: string },
) {
  const { tx } = work;
  await requireNoAccount(tx, fields.email);
  const id = randomUUID();
  await tx.user.create({
    data: { id, ...fields, accounts: { create: { id: randomUUID(), accountId: id, ...account } } },
  });
  await tx.invitation.deleteMany({ where: { email: fields.email } });
  await recordAudit(work, { action: 'user.create', target: id, after: fields });
}

export async function requireNoAccount(tx: Tx, email: string) {
  if (await tx.user.count({ where: { email } })) throw new Problem(409, `${email} already has an account.`);
}

export const endSessions = (tx: Tx, userId: string) => tx.session.deleteMany({ where: { userId } });

export const isLastAdmin = async (tx: Tx, user: User) =>
  isActiveAdmin(user) && (await tx.user.count({ where: { role: 'admin', disabled: false } })) === 1;

/** What a change would do to the person's tokens and links. Throws if it may not be made. */
export async function checkChange(tx: Tx, user: User, change: Partial<Standing>): Promise<TokenEffects> {
  const { role = user.role, disabled = user.disabled, refused = user.refused } = change;
  if (!isActiveAdmin({ role, disabled }) && (await isLastAdmin(tx, user))) {
    throw new Problem(409, `${user.email} is the only enabled admin. Make someone else an admin first.`);
  }
  return effectsOfStanding(tx, user, { role, disabled, refused });
}

/** The only place where a user's role or status changes. Call it inside `changePeople`. */
export async function applyChange(work: Changing, user: User, change: Partial<Standing>): Promise<TokenEffects> {
  const { tx } = work;
  const { id, email } = user;
  const { role = user.role, disabled = user.disabled, refused = user.refused } = change;
  const effects = await checkChange(tx, user, change);
  if (refused !== user.refused) await tx.user.update({ where: { id }, data: { refused } });
  if (role !== user.role) {
    await tx.user.update({ where: { id }, data: { role, version: { increment: 1 } } });
    const [before, after] = [user.role, role].map((each) => ({ email, role: each }));
    await recordAudit(work, { action: 'user.change-role', target: id, before, after });
  }
  if (disabled !== user.disabled) {
    await tx.user.update({ where: { id }, data: { disabled, version: { increment: 1 } } });
    // On enabling too: a sign-in that raced with the disabling may have left a session.
    await endSessions(tx, id);
    await tx.resetLink.deleteMany({ where: { userId: id } });
    await recordAudit(work, { action: disabled ? 'user.disable' : 'user.enable', target: id, after: { email } });
  }
  await applyEffects(work, effects);
  return effects;
}

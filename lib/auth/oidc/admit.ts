import { randomUUID } from 'node:crypto';
import type { OidcRefusal } from '@/lib/contract/people';
import { recordAudit } from '@/lib/db/audit';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import type { User } from '@/lib/db/generated/client';
import { changePeople, type Changing } from '../asked';
import { passwordHashOf } from '../passwords';
import { applyChange, createUser, endSessions, isLastAdmin, OIDC } from '../users';
import type { Identity } from './claims';

async function refusalFor({ tx }: Changing, user: User, identity: Identity): Promise<OidcRefusal | undefined> {
  if (user.disabled) return 'disabled';
  if (!identity.role) return identity.refusal;
  if (identity.role !== 'admin' && (await isLastAdmin(tx, user))) return 'last-admin';
}

async function admitAgain(work: Changing, user: User, identity: Identity) {
  const refusal = await refusalFor(work, user, identity);
  if (!refusal) return void (await applyChange(work, user, { role: identity.role, refused: false }));
  // The provider has not said that they left any group, so their sessions and their fleet's tokens go on.
  if (refusal === 'too-many-groups') return refusal;
  // Without a password they have no way in, so their tokens are suspended too.
  if (refusal !== 'disabled' && !(await passwordHashOf(work.tx, user.id)))
    await applyChange(work, user, { refused: true });
  if ((await endSessions(work.tx, user.id)).count > 0) {
    await recordAudit(work, {
      action: 'user.sign-out',
      target: user.id,
      after: { email: user.email, reason: refusal },
    });
  }
  return refusal;
}

async function admitFirstTime(work: Changing, accountId: string, identity: Identity): Promise<OidcRefusal | undefined> {
  const { tx } = work;
  if (!identity.role) return identity.refusal;
  const { email, emailVerified, name, role } = identity;
  if (!email) return 'no-email';
  const user = await tx.user.findUnique({ where: { email } });
  // A missing `email_verified` is enough for a new account, but not to link an existing one.
  if (emailVerified === false || (user && !emailVerified)) return 'unverified-email';
  if (!user) return void (await createUser(work, { name, email, role }, { providerId: OIDC, accountId }));

  const refusal = await refusalFor(work, user, identity);
  if (refusal) return refusal;
  const replaced = await tx.account.deleteMany({ where: { userId: user.id, providerId: OIDC } });
  if (replaced.count > 0) await endSessions(tx, user.id);
  await tx.account.create({ data: { id: randomUUID(), userId: user.id, providerId: OIDC, accountId } });
  await recordAudit(work, { action: 'user.link-oidc', target: user.id, after: { email, subject: accountId } });
  await applyChange(work, user, { role, refused: false });
}

/** Creates, finds or links the account of an authenticated user, and sets their role. Returns a refusal, if any. */
export const admit = (db: Db, accountId: string, identity: Identity) =>
  changePeople({ db, actor: 'oidc', now: serverNow() }, async (work) => {
    const known = await work.tx.user.findFirst({ where: { accounts: { some: { providerId: OIDC, accountId } } } });
    return known ? admitAgain(work, known, identity) : admitFirstTime(work, accountId, identity);
  });

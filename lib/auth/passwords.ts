import { randomUUID } from 'node:crypto';
import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { iso } from '@/lib/base/time';
import type { OneTimeLink } from '@/lib/contract/people';
import { invalidFields, Problem } from '@/lib/contract/problem';
import { recordAudit } from '@/lib/db/audit';
import type { Db, Tx } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { administerPeople, changePeople, type Asked, type Changing } from './asked';
import { liveLink, newLink } from './links';
import { findUserAsSeen } from './people';
import { applyChange, PASSWORD } from './users';

export const RESET_LINK_HOURS = 24;

interface Person {
  id: string;
  email: string;
}

const accountOf = (userId: string) => ({ providerId_accountId: { providerId: PASSWORD, accountId: userId } });

export const passwordHashOf = async (db: Tx, userId: string) =>
  (await db.account.findUnique({ where: accountOf(userId) }))?.password ?? undefined;

/** Also deletes the user's reset link, and ends every session except `keptSession`. */
async function setPassword(work: Changing, { id, email }: Person, hash: string, action: string, keptSession?: string) {
  const { tx } = work;
  const create = { id: randomUUID(), userId: id, providerId: PASSWORD, accountId: id, password: hash };
  await tx.account.upsert({ where: accountOf(id), create, update: { password: hash } });
  await tx.session.deleteMany({ where: { userId: id, id: { not: keptSession } } });
  await tx.resetLink.deleteMany({ where: { userId: id } });
  await recordAudit(work, { action, target: id, after: { email } });
}

export async function changeOwnPassword(
  db: Db,
  { user, session }: { user: Person; session: { id: string } },
  { currentPassword, newPassword }: Record<'currentPassword' | 'newPassword', string>,
) {
  const wrong = () => invalidFields([{ path: 'currentPassword', message: 'is wrong' }]);
  const current = await passwordHashOf(db, user.id);
  if (!current) throw new Problem(409, 'You sign in through the OIDC provider, and have no password here.');
  if (!(await verifyPassword({ hash: current, password: currentPassword }))) throw wrong();
  const hash = await hashPassword(newPassword);
  await changePeople({ db, actor: user.email, now: serverNow() }, async (work) => {
    if ((await passwordHashOf(work.tx, user.id)) !== current) throw wrong();
    await setPassword(work, user, hash, 'user.change-password', session.id);
  });
}

/** The old password works until the link is used. A newer link replaces an older one. */
export const createResetLink = (asked: Asked, ownUrl: string, userId: string, version?: number): Promise<OneTimeLink> =>
  administerPeople(asked, async (work) => {
    const { email, disabled } = await findUserAsSeen(work.tx, userId, version);
    if (disabled) throw new Problem(409, `${email} is disabled. Enable the account first.`);
    const { url, ...link } = newLink(`${ownUrl}/reset-password`, work.now, RESET_LINK_HOURS);
    const update = { ...link, createdBy: work.actor };
    await work.tx.resetLink.upsert({ where: { userId }, create: { userId, ...update }, update });
    await work.tx.user.update({ where: { id: userId }, data: { version: { increment: 1 } } });
    await recordAudit(work, { action: 'user.create-reset-link', target: userId, after: { email } });
    return { url, expiresAt: iso(link.expiresAt) };
  });

/** Whose password the link sets. */
export async function readResetLink(db: Tx, token: string): Promise<Person> {
  const link = await db.resetLink.findUnique({ where: liveLink(token), include: { user: true } });
  if (!link)
    throw new Problem(403, 'This link has been used or withdrawn, or has expired. Ask an admin for a new one.');
  return link.user;
}

/** Returns the account's address. */
export async function acceptResetLink(db: Db, { token, password }: Record<'token' | 'password', string>) {
  const { email } = await readResetLink(db, token);
  const hash = await hashPassword(password);
  await changePeople({ db, actor: email, now: serverNow() }, async (work) =>
    setPassword(work, await readResetLink(work.tx, token), hash, 'user.reset-password'),
  );
  return email;
}

/** Lets a locked-out user back in. Returns null if there is no such account. */
export async function recoverAccount(asked: Asked, email: string, password: string, { admin = false }) {
  const hash = await hashPassword(password);
  return changePeople(asked, async (work) => {
    const user = await work.tx.user.findUnique({ where: { email } });
    if (!user) return null;
    const { resumedTokens } = await applyChange(work, user, { disabled: false, ...(admin && { role: 'admin' }) });
    await setPassword(work, user, hash, 'user.reset-password');
    // Rate limits are by IP address, and the user's is not known, so all are cleared.
    await work.tx.rateLimit.deleteMany();
    return { before: user, resumedTokens };
  });
}

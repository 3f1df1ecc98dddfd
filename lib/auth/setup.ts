import { randomUUID } from 'node:crypto';
import { Problem } from '@/lib/contract/problem';
import type { Db, Tx } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { changePeople } from './asked';
import { hashOfLink, newLink } from './links';
import { createUser, passwordAccount } from './users';

const SETUP = 'setup';
export const SETUP_LINK_HOURS = 24;

const alreadySetUp = () => new Problem(409, 'The admin account already exists. Sign in instead.');

/** Until there is an admin: a viewer may come first, through the OIDC provider or an admin token's invitation. */
export const isSetupNeeded = async (db: Tx) => (await db.user.count({ where: { role: 'admin' } })) === 0;

/** A link that creates the admin account, unless there is one. Other replicas' links stay valid. */
export async function issueSetupLink(db: Db, ownUrl: string): Promise<string | undefined> {
  if (!(await isSetupNeeded(db))) return undefined;
  const { url, hash, expiresAt } = newLink(`${ownUrl}/setup`, serverNow(), SETUP_LINK_HOURS);
  await db.verification.create({ data: { id: randomUUID(), identifier: SETUP, value: hash, expiresAt } });
  return url;
}

export async function createFirstAdmin(
  db: Db,
  { token, name, email, password }: Record<'token' | 'name' | 'email' | 'password', string>,
) {
  const link = await db.verification.findFirst({
    where: { identifier: SETUP, value: hashOfLink(token), expiresAt: { gt: new Date(serverNow()) } },
  });
  if (!(await isSetupNeeded(db))) throw alreadySetUp();
  if (!link) {
    throw new Problem(403, 'This set-up link is incomplete or has expired. Restart Bootwatch to get a new one.');
  }

  const account = await passwordAccount(password);
  await changePeople({ db, actor: email, now: serverNow() }, async (work) => {
    if (!(await isSetupNeeded(work.tx))) throw alreadySetUp();
    await work.tx.verification.deleteMany({ where: { identifier: SETUP } });
    await createUser(work, { name, email, role: 'admin' }, account);
  });
}

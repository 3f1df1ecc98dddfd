import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import type { TokenEffects } from '@/lib/contract/access';
import type { Page, PageQuery } from '@/lib/contract/page';
import type { ChangedUser, User, UserChange } from '@/lib/contract/people';
import { notFound, Problem } from '@/lib/contract/problem';
import { exactText } from '@/lib/contract/report/fields';
import type { Tx } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { requireVersion } from '@/lib/db/conflicts';
import type { Prisma } from '@/lib/db/generated/client';
import { readCursor, toPage } from '@/lib/db/paging';
import { administerPeople, type Asked } from './asked';
import { applyChange, checkChange, PASSWORD } from './users';

const include = {
  accounts: { select: { providerId: true }, orderBy: { providerId: 'asc' } },
  resetLink: true,
} as const;

const toUser = ({ resetLink: link, ...row }: Prisma.UserGetPayload<{ include: typeof include }>): User => ({
  id: row.id,
  name: row.name,
  email: row.email,
  role: row.role,
  disabled: row.disabled,
  signInWith: row.accounts.map(({ providerId }) => (providerId === PASSWORD ? 'password' : 'oidc')),
  lastSignInAt: isoOrNull(row.lastSignInAt),
  resetLink:
    link && link.expiresAt.getTime() > serverNow()
      ? { createdBy: link.createdBy, expiresAt: iso(link.expiresAt) }
      : null,
  version: row.version,
  createdAt: iso(row.createdAt),
});

async function requireUser(tx: Tx, id: string) {
  const row = exactText(100).safeParse(id).success && (await tx.user.findUnique({ where: { id }, include }));
  if (!row) throw notFound('user', id);
  return row;
}

export async function findUserAsSeen(tx: Tx, id: string, version: number | undefined) {
  const user = await requireUser(tx, id);
  await requireVersion(tx, 'account', toUser(user), version);
  return user;
}

/** Sorted by e-mail address. */
export async function listUsers(db: Tx, { limit, cursor }: PageQuery): Promise<Page<User>> {
  const [after] = readCursor(cursor, z.tuple([exactText(254)])) ?? [];
  const [rows, count] = await Promise.all([
    db.user.findMany({ where: { email: { gt: after } }, include, orderBy: { email: 'asc' }, take: limit + 1 }),
    db.user.count(),
  ]);
  return toPage({ rows, count, limit }, ({ email }) => [email], toUser);
}

async function requireChangeable(tx: Tx, id: string, { role, version }: UserChange) {
  const user = await findUserAsSeen(tx, id, version);
  if (role && role !== user.role && toUser(user).signInWith.join() === 'oidc') {
    throw new Problem(
      409,
      `The role of ${user.email} follows their groups. Change those at the OIDC provider, or the server's lists of groups.`,
    );
  }
  return user;
}

export const previewChange = async (db: Tx, id: string, change: UserChange): Promise<TokenEffects> =>
  checkChange(db, await requireChangeable(db, id, change), change);

export const changeUser = (asked: Asked, id: string, change: UserChange): Promise<ChangedUser> =>
  administerPeople(asked, async (work) => {
    const effects = await applyChange(work, await requireChangeable(work.tx, id, change), change);
    return { ...toUser(await requireUser(work.tx, id)), ...effects };
  });

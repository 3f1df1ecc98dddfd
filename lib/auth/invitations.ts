import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { iso } from '@/lib/base/time';
import type { Page, PageQuery } from '@/lib/contract/page';
import type { CreatedInvitation, Invitation, InvitationInput } from '@/lib/contract/people';
import { notFound, Problem } from '@/lib/contract/problem';
import { exactText } from '@/lib/contract/report/fields';
import { recordAudit } from '@/lib/db/audit';
import type { Db, Tx } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { requireVersion } from '@/lib/db/conflicts';
import type { Invitation as Row } from '@/lib/db/generated/client';
import { readCursor, toPage } from '@/lib/db/paging';
import { administerPeople, changePeople, type Asked } from './asked';
import { liveLink, newLink } from './links';
import { createUser, passwordAccount, requireNoAccount } from './users';

const INVITATION_HOURS = 7 * 24;

const toInvitation = ({ id, email, role, version, createdBy, createdAt, expiresAt }: Row): Invitation => ({
  id,
  email,
  role,
  version,
  createdBy,
  createdAt: iso(createdAt),
  expiresAt: iso(expiresAt),
});

export const invite = (asked: Asked, ownUrl: string, input: InvitationInput): Promise<CreatedInvitation> =>
  administerPeople(asked, async (work) => {
    const { tx, actor, now } = work;
    const { email, role } = input;
    await requireNoAccount(tx, email);
    const replaced = await tx.invitation.findFirst({ where: { email } });
    if (replaced) await requireVersion(tx, 'invitation', toInvitation(replaced), input.version);
    const version = (replaced?.version ?? 0) + 1;
    await tx.invitation.deleteMany({ where: { email } });
    const { url, ...link } = newLink(`${ownUrl}/join`, now, INVITATION_HOURS);
    const data = { id: randomUUID(), email, role, version, ...link, createdBy: actor, createdAt: new Date(now) };
    await tx.invitation.create({ data });
    await recordAudit(work, { action: 'invitation.create', target: data.id, after: { email, role } });
    return { ...toInvitation(data), url };
  });

export const withdrawInvitation = (asked: Asked, id: string): Promise<void> =>
  administerPeople(asked, async (work) => {
    const row = z.uuid().safeParse(id).success && (await work.tx.invitation.findUnique({ where: { id } }));
    if (!row) throw notFound('invitation', id);
    await work.tx.invitation.delete({ where: { id } });
    await recordAudit(work, {
      action: 'invitation.withdraw',
      target: id,
      before: { email: row.email, role: row.role },
    });
  });

/** Sorted by e-mail address. An expired one stays, so that an admin sees who never joined. */
export async function listInvitations(db: Db, { limit, cursor }: PageQuery): Promise<Page<Invitation>> {
  const [after] = readCursor(cursor, z.tuple([exactText(254)])) ?? [];
  const [rows, count] = await Promise.all([
    db.invitation.findMany({ where: { email: { gt: after } }, orderBy: { email: 'asc' }, take: limit + 1 }),
    db.invitation.count(),
  ]);
  return toPage({ rows, count, limit }, ({ email }) => [email], toInvitation);
}

export async function readInvitation(db: Tx, token: string) {
  const row = await db.invitation.findUnique({ where: liveLink(token) });
  if (!row)
    throw new Problem(403, 'This invitation has been used or withdrawn, or has expired. Ask an admin for a new one.');
  return row;
}

/** Returns the new account's address. */
export async function acceptInvitation(
  db: Db,
  { token, name, password }: Record<'token' | 'name' | 'password', string>,
) {
  const { email } = await readInvitation(db, token);
  const account = await passwordAccount(password);
  await changePeople({ db, actor: email, now: serverNow() }, async (work) => {
    const { id, role } = await readInvitation(work.tx, token);
    await recordAudit(work, { action: 'invitation.accept', target: id, before: { email, role } });
    await createUser(work, { name, email, role }, account);
  });
  return email;
}

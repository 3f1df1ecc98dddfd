import { hash, randomBytes } from 'node:crypto';
import { recordAudit } from '@/lib/db/audit';
import { serverNow } from '@/lib/db/clock';
import { HOUR_MS } from '@/lib/time';
import type { Changing } from './asked';

export const hashOfLink = (token: string) => hash('sha256', token);

/** A one-time link to a page. Its token is in the fragment, which browsers send to no server and so to no proxy's log. */
export function newLink(page: string, now: number, hours: number) {
  const token = randomBytes(32).toString('base64url');
  return { url: `${page}#token=${token}`, hash: hashOfLink(token), expiresAt: new Date(now + hours * HOUR_MS) };
}

/** Picks the row of a link that still works. */
export const liveLink = (token: string) => ({ hash: hashOfLink(token), expiresAt: { gt: new Date(serverNow()) } });

/** A former admin, or the thief of a token, could otherwise come back in through a link that they made and kept. */
export async function withdrawLinksBy(work: Changing, createdBy: string) {
  const { tx } = work;
  const invitations = await tx.invitation.findMany({ where: { createdBy } });
  await tx.invitation.deleteMany({ where: { createdBy } });
  await tx.resetLink.deleteMany({ where: { createdBy } });
  await recordAudit(
    work,
    ...invitations.map(({ id, email, role }) => ({
      action: 'invitation.withdraw',
      target: id,
      before: { email, role },
    })),
  );
}

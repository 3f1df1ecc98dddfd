import { z } from 'zod';
import { PERMISSIONS } from '@/lib/contract/access';
import type { Page } from '@/lib/contract/page';
import { invalidFields } from '@/lib/contract/problem';
import { exactText } from '@/lib/contract/report/fields';
import type { Assignee, AssigneesQuery, Triaged, Versions } from '@/lib/contract/triage';
import type { Tx } from '@/lib/db/client';
import type { Prisma } from '@/lib/db/generated/client';
import { COUNT_LIMIT, readCursor, toPage } from '@/lib/db/paging';
import type { Acting, Services, Work } from '@/lib/db/services';
import { escapeLike } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { decideIssues } from './changes';

async function resolveName({ tx, actor }: Acting<Work>, name: string): Promise<string> {
  if (name === 'me' || name === actor) return actor;
  const email = name.toLowerCase();
  if (await isAssignable(tx, email)) return email;
  throw invalidFields([{ path: 'assignee', message: 'must be "me" or the e-mail address of an operator or admin' }]);
}

/** A `name` of null unassigns the issues. */
export const assign = (
  services: Acting<Services>,
  ids: string[],
  name: string | null,
  versions?: Versions,
): Promise<Triaged> =>
  inTransaction(services, async (work) => {
    const assignee = name === null ? null : await resolveName(work, name);
    return decideIssues(work, { ids, versions }, 'assignee', () => ({ assignee }));
  });

const MAY_TRIAGE: Prisma.UserWhereInput = { role: { in: [...PERMISSIONS.triage] }, disabled: false };

export const isAssignable = async (db: Tx, email: string) =>
  (await db.user.count({ where: { ...MAY_TRIAGE, email } })) > 0;

/** The users who may triage, sorted by e-mail address. */
export async function listAssignees(db: Tx, { q, limit, cursor }: AssigneesQuery): Promise<Page<Assignee>> {
  const mentions = { contains: escapeLike(q ?? ''), mode: 'insensitive' } as const;
  const where = { ...MAY_TRIAGE, OR: [{ email: mentions }, { name: mentions }] };
  const [after] = readCursor(cursor, z.tuple([exactText(254)])) ?? [];
  const [rows, count] = await Promise.all([
    db.user.findMany({ where: { ...where, email: { gt: after } }, orderBy: { email: 'asc' }, take: limit + 1 }),
    db.user.count({ where, take: COUNT_LIMIT }),
  ]);
  return toPage(
    { rows, count, limit },
    ({ email }) => [email],
    ({ email, name }) => ({ name: email, fullName: name }),
  );
}

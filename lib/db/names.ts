import { NAME_IS_TAKEN } from '@/lib/contract/names';
import { invalidFields } from '@/lib/contract/problem';
import type { Tx } from './client';
import { Prisma } from './generated/client';

/**
 * Refuses a name that a row of the table has, in any case, and keeps it free until the commit. A unique index would do,
 * but stored rows may already share a name, and renaming a token would part it from its links and its audit records.
 */
export async function requireFreeName(tx: Tx, table: 'api_tokens' | 'notification_destinations', name: string) {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${table}), 0)`;
  if (await tx.$executeRaw`SELECT FROM ${Prisma.raw(table)} WHERE lower(name) = lower(${name})`)
    throw invalidFields([{ path: 'name', message: NAME_IS_TAKEN }]);
}

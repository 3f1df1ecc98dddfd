import { z } from 'zod';
import { iso } from '@/lib/base/time';
import type { AuditItem, AuditQuery } from '@/lib/contract/audit';
import type { Page } from '@/lib/contract/page';
import type { Tx } from '@/lib/db/client';
import { COUNT_LIMIT, readCursor, toPage } from '@/lib/db/paging';
import { escapeLike } from '@/lib/db/sql';

/** Newest first. */
export async function listAudit(
  db: Tx,
  { limit, cursor, target, actor, q, action }: AuditQuery,
): Promise<Page<AuditItem>> {
  // An issue and an allowlist entry can have the same id, so the action tells which one is meant.
  const where = {
    target,
    actor,
    AND: q ? { actor: { contains: escapeLike(q), mode: 'insensitive' as const } } : undefined,
    action: action?.endsWith('*') ? { startsWith: escapeLike(action.slice(0, -1)) } : action,
  };
  const [rows, count] = await Promise.all([
    db.auditRecord.findMany({
      where: { ...where, id: { lt: readCursor(cursor, z.int()) } },
      orderBy: { id: 'desc' },
      take: limit + 1,
    }),
    db.auditRecord.count({ where, take: COUNT_LIMIT }),
  ]);
  return toPage(
    { rows, count, limit },
    ({ id }) => Number(id),
    (row) => ({ ...row, id: String(row.id), at: iso(row.at) }),
  );
}

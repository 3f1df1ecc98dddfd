import type { Tx } from '@/lib/db/client';
import { withPlace, type Labels } from '@/lib/report/labels';

/** The row of the subject that an id and a scope name, if there is one. */
export async function findSubjectId(db: Tx, key: string, scope: string | undefined): Promise<bigint | undefined> {
  const row = await db.subject.findFirst({ where: { key }, select: { id: true, labels: true } });
  return row && (scope === undefined || withPlace(row.labels as Labels).scope === scope) ? row.id : undefined;
}

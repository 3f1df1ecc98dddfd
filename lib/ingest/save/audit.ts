import type { RawTx } from '@/lib/db/client';
import { instant, sql, writeRows } from '@/lib/db/sql';
import type { Workset } from '../workset';

export const saveAudit = (tx: RawTx, { audit, now }: Workset) =>
  writeRows(
    tx,
    audit,
    (rows) => sql`
      INSERT INTO audit_records (at, actor, action, target, after)
      SELECT ${instant(now)}, r.* FROM ${rows} AS r(actor text, action text, target text, after jsonb)`,
  );

// Makes findable the nodes that an earlier version stored. A migration cannot, since their reports are deflated.
import type { MetadataEvidence } from '@/lib/checks/evidence';
import type { MetadataReport } from '@/lib/contract/report/metadata';
import { rowsOf, sql, writeRows } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { hashOf, identifiersOf } from '@/lib/fleet/nodes/search/identifiers';
import { saveNames, type Named } from '@/lib/fleet/nodes/search/names';
import { unpackSnapshot } from '@/lib/fleet/nodes/snapshot';
import { inBatches, type Pass, type Rows } from './batches';

const WITHOUT_NAMES: Rows = {
  table: sql`subjects`,
  walk: sql`id`,
  where: sql`(SELECT true FROM subject_names WHERE subject_id = t.id) IS NULL`,
};

const WITHOUT_IDENTIFIERS: Rows = {
  table: sql`snapshots`,
  walk: sql`subject_id`,
  where: sql`t.kind = 'metadata' AND t.identifiers IS NULL`,
};

const indexNames = (pass: Pass) =>
  inBatches(pass, WITHOUT_NAMES, (batch) =>
    inTransaction(pass, async ({ tx }) => {
      const subjects = await rowsOf<Named>(tx, sql`SELECT id, key, name ${batch} FOR NO KEY UPDATE SKIP LOCKED`);
      await saveNames(tx, subjects);
      return subjects.length;
    }),
  );

const OPEN_EVIDENCE = sql`ARRAY(SELECT evidence FROM findings
  WHERE subject_id = t.subject_id AND resolution IS NULL AND starts_with(check_id, 'metadata.'))`;

const indexIdentifiers = (pass: Pass) =>
  inBatches(pass, WITHOUT_IDENTIFIERS, (batch) =>
    inTransaction(pass, async ({ tx }) => {
      const stored = await rowsOf<{ id: number; subject: string; packed: string; evidence: MetadataEvidence[] }>(
        tx,
        sql`SELECT subject_id AS id, encode(packed, 'base64') AS packed, ${OPEN_EVIDENCE} AS evidence,
          (SELECT key FROM subjects WHERE id = t.subject_id) AS subject ${batch} FOR NO KEY UPDATE SKIP LOCKED`,
      );
      await writeRows(
        tx,
        stored.map(({ id, subject, packed, evidence }) => ({
          id,
          hashes: identifiersOf({ ...(unpackSnapshot(packed) as MetadataReport), subject }, evidence).map(hashOf),
        })),
        (rows) => sql`
          UPDATE snapshots SET identifiers = hashes FROM ${rows} AS r(id bigint, hashes bigint[])
          WHERE subject_id = r.id AND kind = 'metadata'`,
      );
      return stored.length;
    }),
  );

/** Returns how many rows it wrote. */
export const completeSearchIndex = async (pass: Pass) => (await indexNames(pass)) + (await indexIdentifiers(pass));

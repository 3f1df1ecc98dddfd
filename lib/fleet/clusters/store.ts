// Clusters and the standings of their fields, as they are loaded and saved.
import { findingMemoryKey, type ListedFacts } from '@/lib/checks/controller/memory';
import type { Standing } from '@/lib/checks/controller/standing';
import type { RawTx } from '@/lib/db/client';
import { fromMillis, jsonb, rowsOf, sql, toMillis, writeRows } from '@/lib/db/sql';
import { byId } from '../load';
import { Tracked, type SubjectState } from '../subject';

export interface ClusterState {
  /** Set once a report has been applied. */
  facts?: ListedFacts;
  /** By finding key. Null is a deletion. */
  standings: Tracked<Standing | null>;
}

export const clusterStateOf = (subject: SubjectState) => (subject.cluster ??= { standings: new Tracked() });

/** `wanted` has the keys of the memories that the reports need. */
export async function loadStandings(tx: RawTx, wanted: Map<SubjectState, Set<string>>) {
  if (wanted.size === 0) return;
  const subjects = byId(wanted.keys());
  const prefix = findingMemoryKey('');
  const keys = [...wanted].flatMap(([{ id }, ofSubject]) =>
    [...ofSubject].flatMap((key) => (key.startsWith(prefix) ? { subject_id: id, key: key.slice(prefix.length) } : [])),
  );
  const rows = await rowsOf<Standing & { id: number; key: string }>(
    tx,
    sql`
      SELECT subject_id AS id, key, resource, field, value, target, managed, skipped,
        ${toMillis(sql`opted_out_since`)} AS "optedOutSince", ${toMillis(sql`off_target_since`)} AS "offTargetSince",
        ${toMillis(sql`reported_at`)} AS "reportedAt"
      FROM jsonb_to_recordset(${jsonb(keys)}) AS r(subject_id bigint, key text) JOIN cluster_fields USING (subject_id, key)`,
  );
  for (const { id, key, ...standing } of rows) {
    const subject = subjects.get(id);
    if (subject) clusterStateOf(subject).standings.set(key, standing);
  }
}

export async function saveClusters(tx: RawTx, subjects: SubjectState[]) {
  const clusters = subjects.filter(({ cluster }) => cluster?.facts);
  if (clusters.length === 0) return;
  await writeRows(
    tx,
    clusters.map(({ id, cluster }) => ({ id, facts: cluster?.facts })),
    (rows) => sql`
      INSERT INTO clusters (subject_id, facts) SELECT * FROM ${rows} AS r(id bigint, facts jsonb)
      ON CONFLICT (subject_id) DO UPDATE SET facts = excluded.facts WHERE clusters.facts <> excluded.facts`,
  );
  const changed = clusters.flatMap(({ id, cluster }) =>
    [...(cluster?.standings.changed ?? [])].map(([key, standing]) => ({ id, key, standing })),
  );
  await writeRows(
    tx,
    changed.filter(({ standing }) => !standing),
    (rows) =>
      sql`DELETE FROM cluster_fields c USING ${rows} AS r(id bigint, key text) WHERE c.subject_id = r.id AND c.key = r.key`,
  );
  await writeRows(
    tx,
    changed.flatMap(({ id, key, standing }) => (standing ? { id, key, ...standing } : [])),
    (rows) => sql`
      INSERT INTO cluster_fields (subject_id, key, resource, field, value, target, managed, skipped, opted_out_since,
        off_target_since, reported_at)
      SELECT id, key, resource, field, value, target, managed, skipped, ${fromMillis(sql`"optedOutSince"`)},
        ${fromMillis(sql`"offTargetSince"`)}, ${fromMillis(sql`"reportedAt"`)}
      FROM ${rows} AS r(id bigint, key text, resource text, field text, value text, target text, managed boolean,
        skipped text, "optedOutSince" bigint, "offTargetSince" bigint, "reportedAt" bigint)
      ON CONFLICT (subject_id, key) DO UPDATE SET value = excluded.value, target = excluded.target,
        managed = excluded.managed, skipped = excluded.skipped, opted_out_since = excluded.opted_out_since,
        off_target_since = excluded.off_target_since, reported_at = excluded.reported_at`,
  );
}

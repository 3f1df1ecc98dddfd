import type { RawTx } from '@/lib/db/client';
import { bigintArray, sql, textArray, writeRows } from '@/lib/db/sql';
import { saveClusters } from '../clusters/store';
import { reserveIds } from '../load';
import { saveNames } from '../nodes/search/names';
import { WRITE_ACTIVITY, WRITE_ALL } from '../row';
import { saveScanChecks } from '../scans/runs';
import type { SubjectState } from '../subject';

// Labels and lists are replaced, never altered, so comparing references is enough.
const PROFILE = [
  'key',
  'name',
  'labels',
  'regionId',
  'verdict',
  'silent',
  'passing',
  'failing',
  'listedBy',
  'dueAt',
  'retiredAt',
  'retiredAs',
] as const;

const hasNewProfile = (subject: SubjectState) => PROFILE.some((column) => subject[column] !== subject.stored[column]);

async function insertRows(tx: RawTx, subjects: SubjectState[]) {
  if (subjects.length === 0) return;
  const inOrder = subjects.toSorted((one, other) => (one.key < other.key ? -1 : 1));
  const ids = await reserveIds(tx, inOrder.length);
  inOrder.forEach((subject, index) => (subject.id = ids[index] as number));
  // If another transaction has made one of them meanwhile, this fails, and the commit runs again.
  const { names, values, rowsOf } = WRITE_ALL;
  await tx.$executeRaw`INSERT INTO subjects (id, ${names}) SELECT r.id, ${values} FROM ${rowsOf(subjects)} ORDER BY r.id`;
}

async function updateRows(tx: RawTx, subjects: SubjectState[]) {
  for (const [{ names, values, rowsOf }, changed] of [
    [WRITE_ACTIVITY, subjects.filter((subject) => !hasNewProfile(subject))],
    [WRITE_ALL, subjects.filter(hasNewProfile)],
  ] as const) {
    if (changed.length === 0) continue;
    await tx.$executeRaw`UPDATE subjects SET (${names}) = (${values}) FROM ${rowsOf(changed)} WHERE subjects.id = r.id`;
  }
}

const saveSnapshots = (tx: RawTx, subjects: SubjectState[]) =>
  writeRows(
    tx,
    subjects.flatMap(({ id, snapshots = [] }) => [...snapshots].map(([kind, row]) => ({ id, kind, ...row }))),
    (rows) => sql`
      INSERT INTO snapshots (subject_id, kind, packed, identifiers)
      SELECT id, kind, decode(packed, 'base64'), identifiers
      FROM ${rows} AS r(id bigint, kind text, packed text, identifiers bigint[])
      ON CONFLICT (subject_id, kind) DO UPDATE SET packed = excluded.packed, identifiers = excluded.identifiers`,
  );

async function saveMemories(tx: RawTx, subjects: SubjectState[]) {
  const changed = subjects.flatMap(({ id, memory }) =>
    [...(memory?.changed ?? [])].map(([key, value]) => ({ id, key, value })),
  );
  const kept = changed.filter(({ value }) => value !== null);
  // The values are JSON already, and so have no line breaks: as lines they need no second escaping.
  if (kept.length > 0) {
    await tx.$executeRaw`
      INSERT INTO memories (subject_id, key, value) SELECT id, key, value::json
      FROM unnest(${bigintArray(kept.map(({ id }) => id))}, ${textArray(kept.map(({ key }) => key))},
        string_to_array(${kept.map(({ value }) => value).join('\n')}, chr(10))) AS r(id, key, value)
      ON CONFLICT (subject_id, key) DO UPDATE SET value = excluded.value`;
  }
  await writeRows(
    tx,
    changed.filter(({ value }) => value === null),
    (rows) =>
      sql`DELETE FROM memories USING ${rows} AS r(id bigint, key text) WHERE subject_id = r.id AND memories.key = r.key`,
  );
}

export async function saveSubjects(tx: RawTx, subjects: SubjectState[]) {
  // A new subject may take the id or the scope that another has just left.
  await updateRows(
    tx,
    subjects.filter(({ isNew }) => !isNew),
  );
  await insertRows(
    tx,
    subjects.filter(({ isNew }) => isNew),
  );
  await saveNames(
    tx,
    subjects.filter(({ isNew, key, name, stored }) => isNew || key !== stored.key || name !== stored.name),
  );
  await saveSnapshots(tx, subjects);
  await saveMemories(tx, subjects);
  await saveClusters(tx, subjects);
  await saveScanChecks(tx, subjects);
}

import { shortNameOf } from '@/lib/base/addresses';
import type { RawTx } from '@/lib/db/client';
import { bigintArray, sql, textArray, type Sql } from '@/lib/db/sql';
import { foldName } from '@/lib/fleet/directory';
import { hashOf } from './identifiers';
import { hasPart, hasPartByIndex, isCommonPart } from './names';
import { identifiersIn } from './pasted';

/**
 * A `bigint[]` of what the query selects, or nothing if it is empty. It is read first and passed on as a subquery, so
 * that the planner looks each id up, however many there are.
 */
async function idsOf(db: RawTx, select: Sql): Promise<Sql | undefined> {
  const [row] = await db.$queryRaw<{ ids: string }[]>`SELECT ARRAY(${select})::text AS ids`;
  return row && row.ids !== '{}' ? sql`(SELECT ${row.ids}::bigint[])::bigint[]` : undefined;
}

const withAnyOf = (identifiers: string[], names: string[]) => sql`
  SELECT subject_id FROM snapshots WHERE identifiers && ${bigintArray(identifiers.map(hashOf))}
  UNION ALL SELECT id FROM subjects WHERE folded_name = ANY(${textArray(names.map(foldName))})
  UNION ALL SELECT id FROM subjects
  WHERE key = ANY(${textArray(names.flatMap((name) => [name, name.toLowerCase(), name.toUpperCase()]))})`;

/** The subjects whose whole id or name is the text, or that have an address, a MAC or a host name that is in it. */
export async function idsKnownAs(db: RawTx, text: string): Promise<Sql | undefined> {
  const { addresses, names } = identifiersIn(text);
  const found = await idsOf(db, withAnyOf([...addresses, ...names], [text, ...names]));
  // DNS often gives a node a domain that it does not know of.
  const short = names.filter((name) => name.includes('.')).map(shortNameOf);
  return found ?? (short.length > 0 ? idsOf(db, withAnyOf(short, short)) : undefined);
}

type Having = { isCommon?: boolean; named?: Sql };

/** The ids of those with the text in their id or name, unless they are so many that a scan is quicker. */
const havingPart = async (db: RawTx, text: string, many?: number): Promise<Having> =>
  (await isCommonPart(db, text, many))
    ? { isCommon: true }
    : { named: await idsOf(db, sql`SELECT subject_id FROM subject_names WHERE ${hasPartByIndex(text)}`) };

/** A condition on `subjects s`: those of `idsKnownAs` and, unless `isExact`, those with the text in their id or name. */
export async function foundBy(
  db: RawTx,
  text: string,
  { isExact = false, many = undefined as number | undefined } = {},
) {
  const [known, { isCommon, named }] = await Promise.all([
    idsKnownAs(db, text),
    isExact ? Promise.resolve<Having>({}) : havingPart(db, text, many),
  ]);
  if (isCommon) {
    return known
      ? sql`((SELECT ${hasPart(text)} FROM subject_names WHERE subject_id = s.id) OR s.id IN (SELECT unnest(${known})))`
      : sql`s.id IN (SELECT subject_id FROM subject_names WHERE ${hasPart(text)})`;
  }
  const ids = known && named ? sql`${known} || ${named}` : (known ?? named);
  // In the pages' order, so that a page stops early. With `= ANY`, a planner may hold every subject against every id.
  return ids ? sql`s.id IN (SELECT DISTINCT unnest(${ids}) ORDER BY 1 DESC)` : sql`false`;
}

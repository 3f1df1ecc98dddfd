// Set-based SQL. Values travel as parameters, and rows as one JSON document each way, with times in epoch milliseconds.
import type { RawTx } from './client';
import { Prisma } from './generated/client';

export type Sql = Prisma.Sql;
export const { sql, join, empty } = Prisma;

const UNSTORABLE_ESCAPE = /\\u(?:0000|d[89a-f])/;

const storable = (_key: string, value: unknown) =>
  typeof value === 'string' ? value.toWellFormed().replaceAll('\0', '\u2400') : value;

export function jsonb(value: unknown): Sql {
  const text = JSON.stringify(value);
  return sql`${UNSTORABLE_ESCAPE.test(text) ? JSON.stringify(value, storable) : text}::jsonb`;
}

export const textArray = (values: Iterable<string>) =>
  sql`ARRAY(SELECT jsonb_array_elements_text(${jsonb([...values])}))`;

export const bigintArray = (values: Iterable<number>) => sql`${`{${[...values].join()}}`}::bigint[]`;

export const toMillis = (column: Sql) => sql`(date_part('epoch', ${column}) * 1000)::bigint`;

export const fromMillis = (column: Sql) => sql`to_timestamp((${column}) / 1000::float8)`;

export const instant = (ms: number) => sql`${new Date(ms).toISOString()}::timestamptz`;

export const allOf = (conditions: Sql[]) => (conditions.length > 0 ? join(conditions, ' AND ') : sql`true`);

export const escapeLike = (text: string) => text.replace(/[\\%_]/g, '\\$&');

/** The rows of a SELECT, or of a statement with RETURNING. */
export async function rowsOf<Row>(tx: RawTx, statement: Sql): Promise<Row[]> {
  const [result] = await tx.$queryRaw<{ rows: string | null }[]>`
    WITH result AS (${statement}) SELECT json_agg(result)::text AS rows FROM result`;
  return JSON.parse(result?.rows ?? '[]') as Row[];
}

/** As `rowsOf`, without names: for thousands of rows at a time. */
export async function tuplesOf<Tuple>(tx: RawTx, columns: Sql, from: Sql): Promise<Tuple[]> {
  const [result] = await tx.$queryRaw<{ rows: string | null }[]>`
    SELECT string_agg(tuple::text, ',') AS rows FROM (SELECT json_build_array(${columns}) AS tuple ${from}) result`;
  return JSON.parse(`[${result?.rows ?? ''}]`) as Tuple[];
}

/** Runs a statement that reads `rows` as `jsonb_to_recordset(…)`, unless there are none. */
export async function writeRows(tx: RawTx, rows: object[], statement: (recordset: Sql) => Sql): Promise<void> {
  if (rows.length > 0) await tx.$executeRaw(statement(sql`jsonb_to_recordset(${jsonb(rows)})`));
}

import type { FileHandle } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { escapeIdentifier, type ClientBase, type Pool } from 'pg';
import { appliedMigrations } from '@/lib/db/migrate';
import { inTransaction } from '@/lib/db/transaction';
import { packageVersion } from '@/lib/package';
import { listTables, readSequences, type Table } from './catalogue';
import { FORMAT, FORMAT_VERSION, lineOf, PIECE_BYTES, withChecksum } from './format';

const MOST_ROWS_FETCHED = 2000;

async function* linesOfTable(client: ClientBase, { name, columns: types }: Table) {
  // A stored answer may hold a token's secret, which a backup would keep long after the key has expired.
  const columns = Object.keys(types).filter((column) => `${name}.${column}` !== 'idempotency_keys.answer');
  yield lineOf({ table: name, columns });
  // Values are dumped as text, so that a bigint keeps its digits, and JSON keeps its key order and its own null.
  const values = columns.map((column) => `${escapeIdentifier(column)}::text`);
  await client.query(
    `DECLARE dump NO SCROLL CURSOR FOR SELECT array_to_json(ARRAY[${values}])::text AS line FROM ${escapeIdentifier(name)}`,
  );
  for (let count = 1; ;) {
    const { rows } = await client.query<{ line: string }>(`FETCH ${count} FROM dump`);
    if (rows.length === 0) break;
    const text = rows.map(({ line }) => `${line}\n`).join('');
    yield text;
    count = Math.min(Math.ceil((rows.length * PIECE_BYTES) / text.length), count * 8, MOST_ROWS_FETCHED);
  }
  await client.query('CLOSE dump');
}

async function* linesOfDatabase(client: ClientBase, now: number) {
  const migrations = (await appliedMigrations(client)).map(({ name }) => name);
  if (migrations.length === 0) throw new Error('The database holds no Bootwatch installation. Check DATABASE_URL.');
  const tables = await listTables(client);
  // This lock blocks only migrations: a table that one rewrote would look empty to this snapshot.
  await client.query(`LOCK ${tables.map(({ name }) => escapeIdentifier(name))} IN ACCESS SHARE MODE`);

  const createdAt = new Date(now).toISOString();
  yield lineOf({ format: FORMAT, version: FORMAT_VERSION, bootwatch: packageVersion(), createdAt, migrations });
  // Sessions are left out: with the server's secret, a session's row is enough to sign in.
  for (const table of tables) if (table.name !== 'sessions') yield* linesOfTable(client, table);
  yield lineOf({ sequences: await readSequences(client) });
}

/**
 * Writes one snapshot of the database. It takes a file, never a socket that could be slow, since the embedded database
 * serves nothing else meanwhile.
 */
export const dump = (pool: Pool, file: Pick<FileHandle, 'appendFile'>, now: number) =>
  inTransaction(
    { pool },
    async ({ tx }) => {
      await tx.query('SET TRANSACTION READ ONLY');
      const lines = withChecksum(linesOfDatabase(tx, now));
      // An error of either stream surfaces in the loop.
      const chunks = pipeline(Readable.from(lines, { highWaterMark: 1 }), createGzip({ chunkSize: 2 ** 17 }), () => {});
      try {
        for await (const chunk of chunks) await file.appendFile(chunk as Buffer);
      } finally {
        // After a failed write, a fetch may still be under way on the connection.
        await lines.return();
      }
    },
    { isolationLevel: 'RepeatableRead', attempts: 1 },
  );

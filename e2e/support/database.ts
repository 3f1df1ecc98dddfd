import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { lockFolder } from '@/lib/db/embedded/folder-lock';
import { scratchFolder } from './process';
import { embeddedTemplate, migrateWithProduct, templateVersion, withMigratedDatabase } from './templates';

/** A PostgreSQL server on which tests may create databases. Without one they use the embedded database. */
export const postgresUrl = process.env.TEST_DATABASE_URL || undefined;

/** The embedded database of a running server. It has one session, so use it only while the server is idle. */
export const embeddedIn = (dataDir: string) => ({ host: join(dataDir, 'run'), port: 5432, user: 'postgres' });

export async function query(connection: string | pg.ClientConfig | undefined, sql: string, values?: unknown[]) {
  // A lost connection fails the query. It is also an event, which would be uncaught with no listener.
  const client = new pg.Client(connection).on('error', () => {});
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database, unless it is the copy of a `template`. */
export async function createScratchDatabase(serverUrl: string, template = 'template1') {
  const name = `bootwatch_test_${randomBytes(6).toString('hex')}`;
  await query(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  // Far from UTC, so that SQL which depends on the server's zone fails.
  await query(serverUrl, `ALTER DATABASE ${name} SET timezone = 'Asia/Kathmandu'`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { name, url: url.href, drop: () => query(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) };
}

/** The name of the template on this server, which later runs use too. */
async function postgresTemplate(serverUrl: string) {
  const template = `bootwatch_template_${templateVersion()}`;
  const exists = async () =>
    (await query(serverUrl, 'SELECT FROM pg_database WHERE datname = $1', [template])).length > 0;
  if (await exists()) return template;
  const draft = await createScratchDatabase(serverUrl);
  try {
    await migrateWithProduct({ url: draft.url });
    await query(serverUrl, `ALTER DATABASE ${draft.name} RENAME TO ${template}`);
  } catch (error) {
    await draft.drop();
    // Another process may have been quicker.
    if (!(await exists())) throw error;
  }
  return template;
}

export const createMigratedDatabase = async (serverUrl: string) =>
  createScratchDatabase(serverUrl, await postgresTemplate(serverUrl));

/** Before the workers start, so that they do not each make one. */
export const prepareTemplate = () => (postgresUrl ? postgresTemplate(postgresUrl) : embeddedTemplate());

/** What `openDatabase` needs for a scratch database of either kind. */
export async function scratchSource() {
  if (postgresUrl) {
    const { url, drop } = await createMigratedDatabase(postgresUrl);
    return { source: { url, poolSize: 10 }, remove: drop };
  }
  const dataDir = await withMigratedDatabase(scratchFolder());
  const lock = await lockFolder(dataDir);
  const remove = async () => {
    await lock.release();
    rmSync(dataDir, { recursive: true });
  };
  return { source: { dataDir, sockets: lock.sockets, onFailure: console.error }, remove };
}

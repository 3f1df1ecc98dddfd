import { once } from 'node:events';
import { chownSync } from 'node:fs';
import { createServer } from 'node:net';
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import { connectExternal } from '@/lib/db/external';
import { createAuthority } from '../support/certificates';
import { query } from '../support/database';
import { folderForTest, serverForTest } from '../support/scoped';
import { onPostgres } from '../support/skips';
import { OWNER, postgresForTest } from './survival/postgres.testkit';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

onPostgres.test("sslrootcert=system trusts the system's CAs, and checks the certificate and its host", async () => {
  const [folder, port] = [folderForTest(), await freePort()];
  const authority = createAuthority(folder);
  const { certFile, keyFile } = authority.issue('IP:127.0.0.1');
  if (OWNER.uid) chownSync(keyFile, OWNER.uid, OWNER.gid);
  const settings = { ssl: 'on', ssl_cert_file: certFile, ssl_key_file: keyFile, fsync: 'off' };
  const postgres = await postgresForTest(folder, { port, settings });
  const urlWith = (parameters, host = '127.0.0.1') => `postgresql://postgres@${host}:${port}/postgres?${parameters}`;

  async function isEncrypted(url) {
    const { pool, close } = await connectExternal({ url, poolSize: 2 }, pino({ level: 'silent' }));
    const { rows } = await pool.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()').finally(close);
    return rows[0].ssl;
  }
  onTestFinished(() => void vi.unstubAllEnvs());

  vi.stubEnv('SSL_CERT_FILE', undefined);
  await expect(isEncrypted(urlWith('sslrootcert=system'))).rejects.toThrow(/unable to verify.*DATABASE_URL/);
  expect(await isEncrypted(urlWith(`sslmode=verify-full&sslrootcert=${authority.file}`))).toBe(true);

  vi.stubEnv('SSL_CERT_FILE', authority.file);
  expect(await isEncrypted(urlWith('sslrootcert=system'))).toBe(true);
  await expect(isEncrypted(urlWith('sslrootcert=system', 'localhost'))).rejects.toThrow('does not match');
  for (const mode of ['disable', 'require', 'verify-ca'])
    await expect(isEncrypted(urlWith(`sslmode=${mode}&sslrootcert=system`))).rejects.toThrow('must be verify-full');

  const DATABASE_URL = urlWith('sslmode=verify-full&sslrootcert=system');
  const server = await serverForTest({ env: { DATABASE_URL, SSL_CERT_FILE: authority.file } });
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  const sessions = 'SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE client_port > 0';
  expect(await query(postgres.url, sessions)).toEqual([{ ssl: true }]);
  await server.stop();
});

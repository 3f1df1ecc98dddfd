// Fills a server through its API. Then saves its data folder, its backup and what it answered, for
// e2e/api/released-data.test.ts. Run it in a checkout of the release.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { readMigrations } from '@/lib/db/migrate';
import { packagePath } from '@/lib/package';
import { allOf, bearer, callAs, makeBusy } from './busy-installation';
import { fillInstallation } from './installation';
import { scratchFolder, spawnBootwatch } from './process';
import { startServer, type TestServer } from './server';

const LISTS = `/issues /findings /nodes?retired=any /regions /boots?from=2000-01-01T00:00:00Z /scans /allowlist /tokens /users
  /invitations /audit`;

async function readEverything(server: TestServer) {
  const get = (path: string) => callAs(server.url, bearer(server.adminToken), 'GET', path);
  const lists = {};
  for (const path of LISTS.split(/\s+/)) lists[path] = await allOf(server, path);
  lists['/notifications/destinations'] = (await get('/notifications/destinations')).items;
  for (const { id } of lists['/issues']) lists[`/issues/${id}/events`] = await allOf(server, `/issues/${id}/events`);
  const [from, to] = [Date.now() - 80 * 86_400_000, Date.now()].map((at) => new Date(at).toISOString());
  const path = `/regions/history?${new URLSearchParams({ step: 'day', from, to })}`;
  return { lists, history: { path, items: (await get(path)).items } };
}

const folder = packagePath(`e2e/api/fixtures/releases/${readMigrations().at(-1).name}`);
if (existsSync(folder)) throw new Error(`${folder} exists, and a released fixture never changes.`);
mkdirSync(folder, { recursive: true });

const dataDir = scratchFolder();
const server = await startServer({ pages: false, dataDir });
try {
  const { token } = await fillInstallation(server);
  const made = await makeBusy(server);
  const env = { BOOTWATCH_URL: server.url, BOOTWATCH_TOKEN: server.adminToken };
  const backup = spawnBootwatch(['backup', '--remote', `${folder}/backup.gz`], { env });
  if ((await backup.exited) !== 0) throw new Error(backup.output());
  const secret = readFileSync(`${dataDir}/auth-secret`, 'utf8').trim();
  const expected = { secret, token, ...made, ...(await readEverything(server)) };
  writeFileSync(`${folder}/expected.json.gz`, gzipSync(JSON.stringify(expected), { level: 9 }));
} finally {
  await server.stop();
}
const env = { ...process.env, XZ_OPT: '-9e' };
execFileSync('tar', ['-cJf', `${folder}/data.tar.xz`, '-C', dataDir, 'database', 'auth-secret'], { env });
rmSync(dataDir, { recursive: true });
console.log(`Wrote ${folder}`);

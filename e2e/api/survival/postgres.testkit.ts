// A PostgreSQL of the test's own, which it may kill.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { query } from '../../support/database';
import { PATIENTLY } from './ledger.testkit';

// Debian keeps the server's programs off the PATH.
const DEBIAN = '/usr/lib/postgresql';
const PATH = [
  process.env.PATH,
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => `${DEBIAN}/${version}/bin`),
].join(':');
// PostgreSQL refuses to run as root.
export const OWNER = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};

function childrenOf(parent) {
  const parentOf = (pid) => {
    try {
      return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
    } catch {
      return undefined;
    }
  };
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && parentOf(pid) === parent);
}

/** With a `port`, it listens on loopback too. `settings` are as in postgresql.conf. */
export async function postgresForTest(folder, { port = undefined, settings = {} } = {}) {
  if (OWNER.uid) chownSync(folder, OWNER.uid, OWNER.gid);
  const options = { cwd: folder, env: { PATH }, ...OWNER };
  await promisify(execFile)(
    'initdb',
    ['-D', 'data', '-U', 'postgres', '-E', 'UTF8', '--locale=C', '--no-sync'],
    options,
  );

  // On a socket in its private folder: a port could be taken while it is down.
  const url = `postgresql://postgres@localhost:${port ?? 5432}/postgres?host=${folder}`;
  const all = { listen_addresses: port ? '127.0.0.1' : '', port: port ?? 5432, ...settings };
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  let postmaster;
  const isRunning = () => postmaster?.exitCode === null && postmaster.signalCode === null;
  const quit = () => postmaster.kill('SIGQUIT');
  const ended = () => expect.poll(isRunning, PATIENTLY).toBe(false);
  const pids = () => (isRunning() ? [postmaster.pid, ...childrenOf(postmaster.pid)] : []);

  /** Starts it whenever it is down, as a service manager would, until it answers. */
  async function start() {
    const answers = () => {
      if (!isRunning())
        postmaster = spawn('postgres', ['-D', 'data', '-k', folder, ...flags], { ...options, stdio: 'ignore' });
      return query(url, 'SELECT 1').then(Boolean, () => false);
    };
    await expect.poll(answers, PATIENTLY).toBe(true);
  }

  process.once('exit', quit);
  onTestFinished(async () => {
    process.off('exit', quit);
    const exited = isRunning() && once(postmaster, 'exit');
    quit();
    await exited;
  });
  await start();

  return {
    url,
    pids,
    start,
    /** kill -9 of all its processes. */
    async kill() {
      // Stopped first, so that it neither starts nor reaps a child meanwhile.
      postmaster.kill('SIGSTOP');
      for (const pid of pids().reverse()) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch (error) {
          if (error.code !== 'ESRCH') throw error;
        }
      }
      await ended();
    },
  };
}

import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSocketFolder } from './socket-folder';

export const SOCKETS = 'run';
const ATTEMPTS = 5;

interface FolderLock {
  /** A private folder for sockets, inside the data folder. */
  sockets: string;
  release(): Promise<void>;
}

/**
 * Claims a data folder for this process. A claim is a listening socket, which the kernel closes however the process
 * ends, so no process id is ever trusted. Each starter lays its own claim and only then looks for others: two that
 * start together may both step back and try again, but can never both go on.
 */
export async function lockFolder(dataDir: string): Promise<FolderLock> {
  const sockets = openSocketFolder(join(dataDir, SOCKETS));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const name = `${randomBytes(6).toString('hex')}.lock`;
    const claim = createServer((socket) => socket.destroy()).unref();
    await once(claim.listen(join(sockets.path, name)), 'listening');
    const withdraw = () => once(claim.close(), 'close');

    if (await isOnlyClaim(sockets.path, name)) {
      return { sockets: sockets.path, release: () => withdraw().then(sockets.close) };
    }
    await withdraw();
    await sleep(randomInt(20, 150));
  }
  sockets.close();
  throw new Error(`Another Bootwatch process is using the data folder ${dataDir}. Stop it first.`);
}

async function isOnlyClaim(folder: string, own: string) {
  const claims = readdirSync(folder).filter((name) => name.endsWith('.lock'));
  for (const other of claims.filter((name) => name !== own)) {
    if (await isHeld(join(folder, other))) return false;
    rmSync(join(folder, other), { force: true });
  }
  return claims.includes(own);
}

async function isHeld(path: string) {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}

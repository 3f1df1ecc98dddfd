// The name that a file's entries are kept under, unless the user gives one. No other file may get the same name, and
// this file must get it wherever its repository is checked out. Git's files are read as they are, since a CI image
// often has the checkout but no git.
import { hash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { MAX_SOURCE_LENGTH } from '@/lib/contract/allowlist-files';

function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');

/** The URL of `origin`, or else of the first remote. A submodule and a work tree keep their settings elsewhere. */
function remoteOf(checkout: string): string | undefined {
  let folder = join(checkout, '.git');
  if (statSync(folder).isFile()) folder = resolve(checkout, readIfThere(folder).replace(/^gitdir: /, ''));
  const config = readIfThere(resolve(folder, readIfThere(join(folder, 'commondir')), 'config'));
  const remotes = config.split(/^\s*\[/m).filter((section) => section.startsWith('remote "'));
  const remote = remotes.find((section) => section.startsWith('remote "origin"')) ?? remotes[0];
  return /^\s*url\s*=\s*"?([^"\r\n]+)/m.exec(remote ?? '')?.[1]?.trim();
}

/** One spelling for SSH and HTTPS, without the token that CI puts into the URL. */
function repositoryOf(url: string): string {
  const [, host, path] =
    /^[a-z+]+:\/\/(?:.*@)?([^/]+?)(?::\d*)?\/([^?#]*)/i.exec(url) ??
    /^(?:.*@)?([^/:]{2,}):(?!\/\/)\/?(.*)/.exec(url) ??
    [];
  const name = host ? `${host}/${path}`.toLowerCase() : url.replace(/^[a-z+]+:\/\/(?:.*@)?/i, '');
  return name.replace(/\/?(?:\.git)?\/?$/, '');
}

function placeOf(file: string): string {
  if (file === '-' || !statSync(file).isFile()) throw new Error('Give --source: a pipe has no name of its own.');
  const path = join(realpathSync(dirname(file)), basename(file));
  const checkout = checkoutOf(dirname(path));
  const remote = checkout && remoteOf(checkout);
  if (remote) return `${repositoryOf(remote)}:${relative(checkout, path).replaceAll(sep, '/')}`;
  // A runner gives one folder to many repositories, or a new one to each run.
  if (process.env.CI && process.env.CI !== 'false') {
    throw new Error(
      `Give --source: ${file} is in no Git checkout with a remote, and in CI its path does not tell which file it is.`,
    );
  }
  return `${hostname()}:${path}`;
}

export function defaultSource(file: string, subject?: string): string {
  const name = [subject, placeOf(file)].filter(Boolean).join(':');
  if (name.length <= MAX_SOURCE_LENGTH) return name;
  const prefix = `${hash('sha256', name).slice(0, 12)}…`;
  return prefix + name.slice(prefix.length - MAX_SOURCE_LENGTH).toWellFormed();
}

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { FindIncluded, SourceFile } from './reader';

const MAX_MIB = 16;
/** From `roles/NAME/templates` up to the playbook. */
const UPWARD = ['.', '..', '../..', '../../..'];

function fileAt(candidate: string): SourceFile[] {
  let [path, isThere] = [candidate, false];
  try {
    const stats = statSync(candidate);
    if (!stats.isFile()) return [];
    // One name for each file, or a link to a folder above it would be followed round and round.
    [path, isThere] = [relative('.', realpathSync(candidate)), true];
    if (stats.size > MAX_MIB * 2 ** 20) return [{ path, error: `It is larger than ${MAX_MIB} MiB.` }];
    return [{ path, bytes: readFileSync(path) }];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return isThere ? [{ path, error: `Cannot read it: ${code}.` }] : [];
  }
}

/**
 * Only the program that renders a template knows its search path. So this takes every match in the folders that Jinja
 * and Ansible are usually given, and among the readers.
 */
export const searchPath =
  (readers: SourceFile[]): FindIncluded =>
  (name, { from, reader }) => {
    const folders = [dirname(from), ...UPWARD.map((up) => join(dirname(reader), up)), '.'];
    const candidates = new Set(folders.flatMap((folder) => [join(folder, name), join(folder, 'templates', name)]));
    const named = readers.filter(({ path }) => resolve(path).endsWith(join(sep, name)));
    return [...named, ...[...candidates].flatMap(fileAt)];
  };

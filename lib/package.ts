import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from lib/ in tests and from dist/ once bundled: both are one level down.
const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** A path inside the checkout or the installed package, whatever the working folder. */
export const packagePath = (...parts: string[]) => join(root, ...parts);

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}

/** Changes with the built code and with the versions of its packages. The package's own version need not. */
export function codeDigest(folder = root): string {
  const built = readdirSync(join(folder, 'dist')).filter((name) => name.endsWith('.js'));
  const digest = createHash('sha256').update(readFileSync(join(folder, 'package.json')));
  for (const name of built.sort()) digest.update(readFileSync(join(folder, 'dist', name)));
  return digest.digest('base64url');
}

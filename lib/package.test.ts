import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { codeDigest } from './package';

test('the digest of the code changes with a rebuild or a new dependency, though the version does not', () => {
  const folder = mkdtempSync(join(tmpdir(), 'bootwatch-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'dist'));
  function digestOf(code, dependencies) {
    writeFileSync(join(folder, 'dist', 'chunk.js'), code);
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ version: '0.1.0', dependencies }));
    return codeDigest(folder);
  }
  const first = digestOf('old', {});
  expect([digestOf('corrected', {}), digestOf('old', { 'ipaddr.js': '2.5.0' })]).not.toContain(first);
  expect(digestOf('old', {})).toBe(first);
});

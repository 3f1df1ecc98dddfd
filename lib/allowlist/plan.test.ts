import { expect, test } from 'vitest';
import type { AllowlistEntry } from '@/lib/db/generated/client';
import { forEachYielding } from './pacing';
import { planFile } from './plan';

const MATCH = { check: 'drift.pins' };

async function changesOf(
  stored: Partial<AllowlistEntry>[],
  lines: { reason: string; owner?: string }[],
  adopt = false,
) {
  const common = { match: MATCH, owner: 'ann', link: null, expiresAt: null, source: 'file', createdAt: new Date(0) };
  const rows = stored.map((row, index) => ({ ...common, id: index + 1, ...row }) as AllowlistEntry);
  const entries = lines.map((line, index) => ({ match: MATCH, line: index + 1, ...line }));
  const { diff } = await planFile(rows, { format: 'bootwatch', entries, warnings: [] }, { source: 'file', adopt });
  return diff.changes.map(({ action, entryId, line }) => `${action} entry ${entryId} line ${line}`);
}

test('lines with one match keep the entries that say the same, and then take the oldest', async () => {
  const stored = ['a', 'b', 'c', 'd'].map((reason) => ({ reason }));
  expect(await changesOf(stored, [{ reason: 'new' }, { reason: 'a' }, { reason: 'd' }])).toEqual([
    'update entry 2 line 1',
    'delete entry 3 line null',
  ]);
});

test('a line with no owner fits any, and one with an owner only theirs', async () => {
  const stored = [{ reason: 'a' }, { reason: 'a', owner: 'bob' }];
  expect(await changesOf(stored, [{ reason: 'a', owner: 'bob' }, { reason: 'a' }])).toEqual([]);
  expect(await changesOf(stored, [{ reason: 'a' }, { reason: 'a', owner: 'eve' }])).toEqual(['update entry 2 line 2']);
});

test('a hand-made entry stands for a line that says the same, and changes only if it is adopted', async () => {
  const stored = ['a', 'b'].map((reason) => ({ reason, source: null }));
  const lines = [{ reason: 'new' }, { reason: 'a' }];
  expect(await changesOf(stored, lines)).toEqual(['create entry null line 1']);
  expect(await changesOf(stored, lines, true)).toEqual(['adopt entry 2 line 1', 'adopt entry 1 line 2']);
});

test('a long loop lets other work run before it ends', async () => {
  let hasOtherWorkRun = false;
  setImmediate(() => (hasOtherWorkRun = true));
  function* untilThen() {
    for (let count = 0; count < 1e8 && !hasOtherWorkRun; count++) yield count;
    expect(hasOtherWorkRun).toBe(true);
  }
  await forEachYielding(untilThen(), () => {});
});

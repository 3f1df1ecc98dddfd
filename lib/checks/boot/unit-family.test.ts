import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlob } from '@/lib/match';
import { unitFamilyOf } from './unit-family';
import { UNIT_FAMILIES } from './unit-family.testkit';

test.each(UNIT_FAMILIES)('%s is of %s', (name, family) => {
  expect(unitFamilyOf(name)).toBe(family);
});

test("a family is a pattern that fits its units' names", () => {
  const part = fc.constantFrom('run', 'session', 'r', '-', '@', '.', ':', '12', 'abcdef01', '\\x2d', '.scope');
  fc.assert(
    fc.property(fc.string({ unit: part, minLength: 1 }), (name) => compileGlob(unitFamilyOf(name))(name)),
    { seed: 1, numRuns: 2000 },
  );
});

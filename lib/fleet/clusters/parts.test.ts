import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unfinishedIn, withArrival } from './parts';

const states = [{ resource: 'r', field: 'f' }];
const part = (id, index, { count = 2, hasStates = true, fromFile = true } = {}) => ({
  fromFile,
  part: { id, index, count, hasStates },
});
const isUnfinished = (reports) =>
  unfinishedIn(reports.reduce((parts, [at, report]) => withArrival(parts, report, at), undefined)).length > 0;

test('a report is whole once each part has arrived, in any order and with any repeats', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(3), { minLength: 1, maxLength: 12 }), (indexes) => {
      const reports = indexes.map((index) => [5, part('a', index, { count: 4 })]);
      expect(isUnfinished(reports)).toBe(new Set(indexes).size < 4);
    }),
    { seed: 5, numRuns: 200 },
  );
});

test.each([
  [
    'the whole of a newer one',
    [
      [6, part('b', 0)],
      [6, part('b', 1)],
    ],
    false,
  ],
  ["another one's second part", [[6, part('b', 1)]], true],
  ['a newer snapshot', [[6, { fromFile: true, states }]], false],
  ['an older snapshot', [[4, { fromFile: true, states }]], true],
  ['a file with only writes', [[6, { fromFile: true }]], true],
  ["a watcher's report", [[6, { states }]], true],
])('half a snapshot, and then %s', (_, reports, expected) => {
  expect(isUnfinished([[5, part('a', 0)], ...reports])).toBe(expected);
});

test("a watcher's next full report makes up for its half, even with no states left", () => {
  expect(
    isUnfinished([
      [5, part('a', 0, { fromFile: false })],
      [6, { conditions: [{}] }],
    ]),
  ).toBe(false);
});

import { expect, test } from 'vitest';
import { mergeBodies } from './merge';

const finding = (key, severity) => ({ check: 'lint', key, severity, summary: key });
const scan = (check, findings = [], labels = {}) => ({
  kind: 'scan',
  labels,
  checks: [{ name: 'lint', ...check }],
  findings,
});

test('inventories give every node once', () => {
  const inventory = (...subjects) => ({
    kind: 'inventory',
    nodes: subjects.map((subject) => ({ subject, state: 'running' })),
  });
  expect(mergeBodies([inventory('a', 'b'), inventory('b', 'c')])).toMatchObject([inventory('a', 'b', 'c')]);
});

test.each([
  ['complete', 'complete', 'complete'],
  ['complete', 'partial', 'partial'],
  ['complete', 'skipped', 'partial'],
  ['complete', 'failed', 'failed'],
])('a check that is %s in one file and %s in another is %s', (one, other, status) => {
  expect(mergeBodies([scan({ status: one }), scan({ status: other })])[0].checks).toMatchObject([
    { name: 'lint', status },
  ]);
});

test('a key that fails in any file has not passed, and keeps its worst severity', () => {
  const [merged] = mergeBodies([
    scan({ status: 'partial', passed: ['a', 'b'] }, [finding('c', 'info')]),
    scan({ status: 'partial', passed: [] }, [finding('a'), finding('c', 'critical')]),
  ]);
  expect(merged.checks[0].passed).toEqual(['b']);
  expect(merged.findings).toMatchObject([{ key: 'c', severity: 'critical' }, { key: 'a' }]);
});

test("files with different labels are different runs, unless the sender's labels make them one", () => {
  const files = ['aws', 'gcp', 'aws'].map((platform) => scan({ status: 'complete' }, [], { platform }));
  expect(mergeBodies(files).map(({ labels }) => labels.platform)).toEqual(['aws', 'gcp']);
  expect(mergeBodies(files, { platform: 'any' })).toHaveLength(1);
});

test('a merged check keeps what limits each file', () => {
  const [{ checks }] = mergeBodies([
    scan({ status: 'partial', files: ['a'], ignoring: { a: 'x' } }),
    scan({ status: 'partial', files: ['b'], endsAs: 'unreported' }),
  ]);
  expect(checks).toMatchObject([{ files: ['a', 'b'], ignoring: { a: 'x' }, endsAs: 'unreported' }]);
});

test("merged lists keep each file's notes, and say which nodes were in two", () => {
  const list = (note) => ({ kind: 'inventory', nodes: [{ subject: 'a', state: 'running' }], notes: [note] });
  const [{ notes }] = mergeBodies([list('First.'), list('Second.')]);
  expect(notes).toEqual([expect.stringContaining('1 row ("a")'), 'First.', 'Second.']);
});

test('plans of two states are two runs', () => {
  const plans = [['1'], ['2']].map((sample) => ({ ...scan({ status: 'complete' }), sample }));
  expect(mergeBodies(plans)).toHaveLength(2);
});

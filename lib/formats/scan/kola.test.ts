import { expect, test } from 'vitest';
import { imported, refusal } from '../format.testkit';
import { kola } from './kola';
import { fixture, keysOf, resolvedBy, statusesOf } from './scan.testkit';
import { isKeyOfTest } from './test-results';

const arm = { 'label.arch': 'aarch64' };
const run = (results, rest = {}, parameters = {}) => {
  const tests = Object.entries(results).map(([name, result]) => ({ name, result }));
  return imported(kola, { tests, result: 'PASS', platform: 'azure', ...rest }, { ...arm, ...parameters });
};
const earlier = imported(kola, fixture('kola.json'), arm);
const KEY = 'cl.metadata@azure/arm64';
const PASSING = { 'cl.metadata': 'PASS' };

test('a key is the test and its target, without its bucket', () => {
  expect(earlier).toMatchObject({
    revision: '41.1',
    checks: [{ name: 'kola', status: 'partial', passed: ['cl.basic@azure/arm64'] }],
    findings: [{ key: KEY, found: 'wrong address', labels: { test: 'cl.metadata', platform: 'azure', arch: 'arm64' } }],
  });
  expect(resolvedBy(earlier, run({ 'non-exclusive-test-bucket-3/cl.metadata': 'PASS' }))).toEqual([KEY]);
});

test('a tolerated failure is info, and a subtest has a key of its own', () => {
  const report = run({ a: 'WARN', b: 'FAIL', 'b/c': 'FAIL' }, { result: 'FAIL' });
  expect(keysOf(report)).toEqual(['a@azure/arm64', 'b@azure/arm64', 'b/c@azure/arm64']);
  expect(report.findings).toMatchObject([
    { severity: 'info' },
    { severity: 'warning' },
    { labels: { test: 'b', subtest: 'c' } },
  ]);
});

test.each([
  ['a run that leaves it out, as a denylist, rerun or shard does', run({ 'cl.basic': 'PASS' }), 'partial'],
  ['SKIP', run({ 'cl.metadata': 'SKIP' }), 'skipped'],
  ['WARN', run({ 'cl.metadata': 'WARN' }, {}, { exitCode: '77' }), 'partial'],
  ['no tests', run({}, { tests: null }), 'skipped'],
  ['another platform', run(PASSING, { platform: 'aws' }), 'partial'],
  ['another architecture', run(PASSING, {}, { 'label.arch': 'x86_64' }), 'partial'],
  ['another variant', run(PASSING, {}, { 'label.variant': 'gen2' }), 'partial'],
  ['another stream', run(PASSING, {}, { 'label.stream': 'next' }), 'partial'],
  ['a run with no result', run(PASSING, { result: '' }), 'failed'],
  ['a run that failed outside its tests', run(PASSING, { result: 'FAIL' }), 'failed'],
  ['a bucket whose machine broke', run({ ...PASSING, a: 'FAIL', 'non-exclusive-test-bucket-1': 'FAIL' }), 'failed'],
  ['a panic', run(PASSING, {}, { exitCode: '2' }), 'failed'],
])('%s resolves nothing', (_, later, status) =>
  expect([resolvedBy(earlier, later), statusesOf(later).kola]).toEqual([[], status]),
);

test('a required test can leave out the end of its target', () => {
  const required = ['cl.metadata', 'cl.metadata@azure', KEY, 'cl.meta', 'cl.metadata@az', 'cl.metadata@aws'];
  expect(required.filter((each) => isKeyOfTest(each, KEY))).toEqual(required.slice(0, 3));
});

test.each([
  [{ result: 'PASS', platform: 'azure' }, {}, /"tests" is required/],
  [{ tests: [{ name: 'a', result: 'OK' }] }, {}, /"tests.0.result" must be one of/],
  [{ tests: [] }, {}, /no platform/],
  [{ tests: [], platform: 'azure' }, { checks: 'a,b' }, /is one check/],
])('%j is refused', (content, parameters, message) =>
  expect(refusal(() => imported(kola, content, parameters))).toMatch(message),
);

test('a test that passes in the rerun which follows is a flake, and so are its subtests', () => {
  const report = (result, tests, platform = 'qemu') =>
    JSON.stringify({ result, platform, tests: Object.entries(tests).map(([name, result]) => ({ name, result })) });
  const first = report('FAIL', { a: 'FAIL', 'a/x': 'FAIL', b: 'FAIL', c: 'FAIL' });
  const { checks, findings } = imported(kola, first + report('FAIL', { a: 'PASS', b: 'FAIL' }), { exitCode: '1' });
  expect([checks[0].status, ...findings.map(({ severity }) => severity)]).toEqual([
    'partial',
    'info',
    'info',
    'warning',
    'warning',
  ]);
  expect(refusal(() => imported(kola, first + report('PASS', { a: 'PASS' }, 'aws')))).toMatch(/its rerun/);
});

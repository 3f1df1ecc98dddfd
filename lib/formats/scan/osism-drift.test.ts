import { expect, test } from 'vitest';
import { imported, refusal } from '../format.testkit';
import { osismDrift } from './osism-drift';
import { endingsBy, fixture, keysOf, resolvedBy, statusesOf } from './scan.testkit';

const sample = fixture('osism-drift.jsonl');
const [actionable, advisory] = sample
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const checks = 'role_pins,floating_tags';
const run = (lines, parameters?) =>
  imported(osismDrift, lines.map((line) => JSON.stringify(line)).join('\n'), parameters);
const earlier = imported(osismDrift, sample, { checks, exitCode: '1' });

test('each line is a finding; advisory and allowlisted ones are info', () => {
  expect(statusesOf(earlier)).toEqual({ role_pins: 'complete', floating_tags: 'complete' });
  expect(earlier.findings.map(({ key, severity }) => [key, severity])).toEqual([
    ['cache#queue_cache@roles/queue/defaults.yml', 'warning'],
    ['proxy@roles/proxy/defaults.yml', 'info'],
    ['scanner@pins.yml', 'info'],
  ]);
  expect(earlier.findings[0]).toMatchObject({
    summary: 'cache (as queue_cache) is 7.0; expected 7.2',
    labels: { image: 'cache', alias: 'queue_cache', found_src: 'roles/queue/defaults.yml' },
  });
});

test('a finding outlives a version bump, a new Git ref and being allowlisted', () => {
  for (const change of [{ expected: '8', found: '7.1', expected_src: 'pins.yml@v2' }, { allowlisted: true }]) {
    expect(resolvedBy(run([actionable]), run([{ ...actionable, ...change }], { checks }))).toEqual([]);
  }
});

test('only the plugins that the sender names resolve anything', () => {
  expect(resolvedBy(earlier, run([], { checks: 'floating_tags', exitCode: '0' }))).toEqual(['scanner@pins.yml']);
  expect(resolvedBy(earlier, run([], { checks: 'role_pinz', exitCode: '0' }))).toEqual([]);
  expect(resolvedBy(earlier, run([advisory]))).toEqual([]);
});

test.each([
  ['a missing repository', [], '2'],
  ['a crash', [], '1'],
  ['a crash after an advisory line', [advisory], '1'],
  ['a kill', [actionable], '137'],
  ['a failed probe', [{ ...actionable, expected: '(unknown: probe failed)' }], '1'],
])('%s fails the check', (_, lines, exitCode) => {
  expect(statusesOf(run(lines, { checks: 'role_pins', exitCode }))).toEqual({ role_pins: 'failed' });
});

test('a stale record is a finding, and explains exit code 1', () => {
  const stale = {
    type: 'stale_allowlist',
    plugin: 'role_pins',
    image: 'old',
    alias: null,
    found_src: null,
    reason: 'r',
  };
  expect(run([stale], { checks: 'role_pins', exitCode: '1' })).toMatchObject({
    checks: [{ status: 'complete' }],
    findings: [{ key: '#stale-allowlist:old', severity: 'warning' }],
  });
});

test('a repeated line keeps the higher severity', () => {
  const report = run([{ ...actionable, severity: 'advisory' }, actionable, { ...actionable, found_src: 'b.yml' }]);
  expect([keysOf(report).length, report.findings[0].severity]).toEqual([2, 'warning']);
});

test.each([
  ['empty output that names no plugin', '', { exitCode: '0' }, /Name the plugins/],
  ['empty output with no exit code', '', { checks }, /exit code/],
  ['the output of --demo', sample, { checks, exitCode: '0' }, /--demo/],
  ['a cut-off line', sample.slice(0, 400), { checks }, /line 2 .*cut off/],
  ['other JSON', '{"image": "a"}', { checks }, /line 1 .*"plugin" is required/],
])('%s is refused', (_, text, parameters, message) => {
  expect(refusal(() => imported(osismDrift, text, parameters))).toMatch(message);
});

test('a finding is fixed only in output that shows -v, and that is known to be whole', () => {
  const allowed = { ...advisory, image: 'other', allowlisted: true };
  const endings = (lines, exitCode?) =>
    Object.values(endingsBy(run([actionable]), run(lines, { checks, ...(exitCode && { exitCode }) })));
  expect(endings([allowed], '0')).toEqual(['fixed']);
  for (const later of [endings([], '0'), endings([advisory], '0'), endings([allowed])])
    expect(later).toEqual(['unreported']);
});

test('a crash that names no plugin stands for them all', () => {
  expect(statusesOf(run([], { exitCode: '2' }))).toEqual({ 'osism-drift/unnamed': 'failed' });
});

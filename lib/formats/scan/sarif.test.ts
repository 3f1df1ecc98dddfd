import { expect, test } from 'vitest';
import { bytes, imported, refusal } from '../format.testkit';
import { sarif } from './sarif';
import { endingsBy, fixture, keysOf, resolvedBy, statusesOf } from './scan.testkit';

const tool = {
  driver: {
    name: 'lint',
    rules: [{ id: 'pin', defaultConfiguration: { level: 'note' }, messageStrings: { m: { text: '{0} floats' } } }],
  },
};
const log = (...runs) => ({ version: '2.1.0', runs: runs.map((each) => ({ tool, ...each })) });
const run = (one, parameters?) => imported(sarif, log(one), parameters);
const result = ({ uri = 'deploy.yml', startLine = 3, text = 'Not pinned', ...rest } = {}) => ({
  ruleId: 'pin',
  message: { text },
  locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
  ...rest,
});
const keys = (...results) => keysOf(run({ results: results.map(result) }));
const earlier = run({ results: [result()] });

test('a check is a tool and its category, without the id of the run', () => {
  expect(imported(sarif, fixture('sarif.json')).findings).toMatchObject([
    {
      check: 'lint/manifests',
      key: expect.stringMatching(/^pin@deploy\.yml#\w{16}$/),
      severity: 'warning',
      location: 'deploy.yml:3',
      remediation: 'Name a digest.',
      labels: { rule: 'pin', file: 'deploy.yml' },
    },
  ]);
  const runs = ['run-81', '/language:go/'].map((id) => ({ automationDetails: { id }, results: [] }));
  expect(statusesOf(imported(sarif, log(...runs), { checks: 'audit' }))).toEqual({
    audit: 'skipped',
    lint: 'complete',
    'lint/language=go': 'complete',
  });
});

test.each([
  ['the spaces around its rule', {}, { ruleId: ' pin ' }],
  ['its line and guid', { guid: 'a' }, { startLine: 30, guid: 'b' }],
  ['a position in its message', { text: 'See line 3 and a.yml:3:1' }, { text: 'See line 30 and a.yml:30:2' }],
  [
    'its file and message, given a fingerprint',
    { fingerprints: { 'f/v1': 'a' } },
    { uri: 'b', text: 'c', fingerprints: { 'f/v2': 'b', 'f/v1': 'a' } },
  ],
  [
    'its column, given the hash of its line',
    ...['1', '9'].map((column) => ({
      text: column,
      partialFingerprints: { primaryLocationLineHash: 'a:1', primaryLocationStartColumnFingerprint: column },
    })),
  ],
])('a result keeps its key through a change of %s', (_, before, after) => expect(keys(after)).toEqual(keys(before)));

test("a result keeps its key in another checkout's folder", () => {
  const under = (root) =>
    run({ originalUriBaseIds: { ROOT: { uri: root } }, results: [result({ uri: `${root}deploy.yml` })] });
  expect(keysOf(under('file:///builds/81/'))).toEqual(keysOf(earlier));
});

test('results that are alike have a key each', () => {
  expect(new Set(keys({}, { startLine: 9 }, { uri: 'b' }, { text: 'b' }, { ruleId: 'b' })).size).toBe(5);
  const anonymous = (uri) => ({ uri, fingerprints: { 'matchBasedId/v1': 'requires login' } });
  expect(keys(anonymous('a'), anonymous('b'))[1]).toBe(keys(anonymous('b'))[0]);
});

test.each([
  [{ level: 'error' }, ['critical']],
  [{}, ['info']],
  [{ ruleId: 'other' }, ['warning']],
  [{ level: 'error', suppressions: [{ kind: 'inSource' }] }, ['info']],
  [{ level: 'error', suppressions: [{ status: 'rejected' }] }, ['critical']],
  [{ level: 'error', suppressions: [{ status: 'underReview' }] }, ['critical']],
  [{ level: 'error', suppressions: [] }, ['critical']],
  [{ kind: 'review' }, ['info']],
  [{ kind: 'pass' }, []],
  [{ kind: 'notApplicable' }, []],
  [{ baselineState: 'absent' }, []],
])('a result with %j gives %j', (rest, severities) => {
  expect(run({ results: [result(rest)] }).findings.map(({ severity }) => severity)).toEqual(severities);
});

test('references to a rule, a message and a file are followed', () => {
  const { findings } = run({
    tool: { driver: { name: 'lint' }, extensions: [tool.driver] },
    artifacts: [{ location: { uri: 'a.yml' } }],
    results: [
      {
        rule: { index: 0, toolComponent: { index: 0 } },
        message: { id: 'm', arguments: ['cache'] },
        locations: [{ physicalLocation: { artifactLocation: { index: 0 } } }],
      },
    ],
  });
  expect(findings).toMatchObject([{ summary: 'cache floats', labels: { rule: 'pin', file: 'a.yml' } }]);
});

test.each([
  [{ ruleIndex: null }, 'null'],
  [{ ruleIndex: 7 }, '7'],
  [{ rule: { index: 7 } }, '7'],
])('a result whose only reference to its rule is %j is refused', (reference, index) => {
  expect(refusal(() => run({ results: [result({ ruleId: undefined, ...reference })] }))).toBe(
    `A result in deploy.yml has no "ruleId", and the tool has no rule at its index, ${index}.`,
  );
  expect(keys(reference)).toEqual(keysOf(earlier));
});

test.each([
  [tool, {}],
  [tool, { ruleIndex: -1 }],
  [{ driver: { name: 'lint' } }, { ruleIndex: null }],
])('a result may have no rule (%#)', (itsTool, reference) => {
  const { findings } = run({ tool: itsTool, results: [result({ ruleId: undefined, ...reference })] });
  expect(findings).toMatchObject([{ summary: 'Not pinned', labels: { rule: 'result' } }]);
});

test('only [] is a clean scan', () => expect(resolvedBy(earlier, run({ results: [] }))).toEqual(keysOf(earlier)));

test.each([
  ['no results', log({})],
  ['null results', log({ results: null })],
  ['an unsuccessful run', log({ results: [], invocations: [{ executionSuccessful: false }] })],
  ['an error of the tool', log({ results: [], invocations: [{ toolExecutionNotifications: [{ level: 'error' }] }] })],
  ['results in another file', log({ results: [], externalPropertyFileReferences: { results: [{}] } })],
  ['a clean run beside a broken one', log({ results: [] }, {})],
  ['another tool', log({ results: [], tool: { driver: { name: 'audit' } } })],
  ['another category', log({ results: [], automationDetails: { id: 'charts/' } })],
  ['a scan of changed files, in its own category', log({ results: [] }), { 'label.category': 'changed' }],
  ['a crash', log({ results: [] }), { exitCode: '2' }],
  ['an exit code that nothing explains', log({ results: [] }), { exitCode: '1' }],
  ['no runs', log(), { checks: 'lint' }],
  ['a suppression', log({ results: [result({ suppressions: [{}] })] })],
])('%s resolves nothing', (_, content, parameters = {}) =>
  expect(resolvedBy(earlier, imported(sarif, content, parameters))).toEqual([]),
);

test.each([
  [log(), /no runs/],
  [{ version: '2.1.0', runs: null }, /no runs/],
  [{ version: '1.0.0', runs: [] }, /must be 2\.1\.0/],
])('%j is refused', (content, message) => expect(refusal(() => imported(sarif, content))).toMatch(message));

test.each([
  ['file:///ci/81/src/a%20%C3%A9.py', '/ci/81'],
  ['file:/ci/my%20job/src/a%20%C3%A9.py', '/ci/my job/'],
  ['/ci/81/src/a é.py', '/ci/81'],
  ['file:///D:/a/81/src/a%20%C3%A9.py', 'D:\\a\\81'],
])('%s is keyed from the checkout %s', (uri, root) => {
  const options = { observedAt: '', labels: {}, root };
  expect(sarif.read(bytes(log({ results: [result({ uri })] })), options)).toMatchObject({
    checks: [{ message: undefined }],
    findings: [{ key: keys({ uri: 'src/a é.py' })[0], location: 'src/a é.py:3', labels: { file: 'src/a é.py' } }],
  });
});

test('a path outside the checkout stays whole, and the check says so', () => {
  const options = { observedAt: '', labels: {}, root: '/ci/8' };
  expect(sarif.read(bytes(log({ results: [result({ uri: 'file:///ci/81/100%.py' })] })), options)).toMatchObject({
    checks: [{ status: 'complete', message: expect.stringContaining('--root') }],
    findings: [{ labels: { file: '/ci/81/100%.py' } }],
  });
});

test.each([
  ['ruff', 'invalid-syntax', 'failed'],
  ['ruff', 'E902', 'failed'],
  ['Hadolint', 'DL1000', 'failed'],
  ['ruff', 'F401', 'complete'],
  ['other', 'E902', 'complete'],
])('a file that %s could not read is not a fixed one: %s makes the check %s', (name, ruleId, status) => {
  const { checks } = run({ tool: { driver: { name } }, results: [result({ ruleId })] });
  expect(checks).toMatchObject([{ status }]);
});

test('a fingerprint may be wrapped in an object', () => {
  expect(keys({ fingerprints: { row: { value: 'f1' } } })).toEqual(keys({ fingerprints: { row: 'f1' } }));
});

const endings = (before, after, parameters?) => Object.values(endingsBy(run(before), run(after, parameters)));

test('a run resolves only what a run of its branch opened', () => {
  const on = (branch, ...results) => ({ results, versionControlProvenance: [{ branch }] });
  expect(endings(on('main', result()), on('feature'))).toEqual([]);
  expect(endings(on('main', result()), on('refs/heads/main'))).toEqual(['unreported']);
});

test('a run that lists its files resolves only their findings', () => {
  const of = (uri) => ({ results: [], artifacts: [{ location: { uri }, roles: ['analysisTarget'] }] });
  const before = { results: [result({ uri: 'src/a.h', analysisTarget: { uri: 'lib/a.c' } })] };
  for (const uri of ['src/b.h', 'sr', 'other/']) expect(endings(before, of(uri))).toEqual([]);
  for (const uri of ['src/a.h', './src/', 'lib/a.c', '.']) expect(endings(before, of(uri))).toEqual(['fixed']);
  expect(endings(before, of('src/b.h'), { checks: 'lint' })).toEqual(['unreported']);
});

test('a result that is reworded, or found in another checkout, is not fixed', () => {
  const at = (uri, text?) => ({ results: [result({ uri, text })] });
  expect(endings(at('a.py', 'old'), at('a.py', 'new'))).toEqual(['superseded']);
  expect(endings(at('/ci/81/a.py'), at('/ci/82/a.py'))).toEqual(['superseded']);
  expect(endings(at('/ci/81/a.py'), { results: [] })).toEqual(['unreported']);
  expect(keysOf(run(at('/ci/82/deploy.yml'), { root: '/ci/82' }))).toEqual(keysOf(earlier));
});

test('a run that lists no files fixes only what it shows to have read, unless the sender says that it was whole', () => {
  const ending = (...later) => Object.values(endingsBy(earlier, run(...later)));
  expect(ending({ results: [] })).toEqual(['unreported']);
  expect(ending({ results: [result({ uri: 'other.yml' })] })).toEqual(['unreported']);
  expect(ending({ results: [result({ ruleId: 'another' })] })).toEqual(['fixed']);
  expect(ending({ results: [], artifacts: [{ location: { uri: 'deploy.yml' } }] })).toEqual(['fixed']);
  expect(ending({ results: [] }, { checks: 'lint' })).toEqual(['fixed']);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { imported, refusal } from '../format.testkit';
import { fixture, keysOf, resolvedBy, statusesOf } from './scan.testkit';
import { terraformPlan } from './terraform-plan';

const sample = JSON.parse(fixture('terraform-plan.json'));
const run = (rest, parameters?) =>
  imported(terraformPlan, { ...sample, resource_drift: undefined, ...rest }, parameters);
const drifted = (change, rest?) =>
  run({ resource_drift: [{ address: 'a.b', change: { actions: ['update'], ...change } }], ...rest });
const earlier = run(sample);
const [DB, WEB] = ['module.db.aws_db_instance.main', 'aws_instance.web["a"]'];

test('the state is what was expected, and reality what was found', () => {
  expect(earlier.findings).toMatchObject([
    {
      key: DB,
      expected: 'login = (sensitive)\nsize = "small"',
      found: 'login = (sensitive)\nsize = "large"',
      labels: { resource_type: 'aws_db_instance', module: 'module.db', action: 'update', attributes: 'login,size' },
    },
    {
      key: WEB,
      summary: `${WEB} was deleted outside Terraform`,
      remediation: expect.stringContaining(`'-target=${WEB}'`),
    },
  ]);
});

test('null against {} or [], a mere move, and intended changes are not drift', () => {
  expect(
    keysOf(drifted({ before: { a: null, b: [], c: { d: null } }, after: { a: {}, b: null, c: { d: [] } } })),
  ).toEqual([]);
  expect(keysOf(drifted({ actions: ['no-op'], before: { a: 1 }, after: { a: 1 } }))).toEqual([]);
  expect(keysOf(run({ resource_changes: sample.resource_drift }))).toEqual([]);
  expect(drifted({ before: { a: null, b: 0 }, after: { a: false, b: null } }).findings[0].found).toBe(
    'a = false\nb = null',
  );
});

test('a moved resource keeps its key, and a deposed one has its own', () => {
  const [db] = sample.resource_drift;
  const resource_drift = [
    { ...db, address: 'new.name', previous_address: DB },
    { ...db, deposed: '0a1b' },
  ];
  expect(keysOf(run({ resource_drift }))).toEqual([DB, `${DB}#deposed:0a1b`]);
});

test.each([
  ['a complete plan', {}, {}, [DB, WEB]],
  ['a plan with changes under -detailed-exitcode', {}, { exitCode: '2' }, [DB, WEB]],
  ['an errored plan', { errored: true }, {}, []],
  ['a plan that exited with 1', {}, { exitCode: '1' }, []],
  ['a targeted plan', { complete: false }, { checks: 'terraform-plan' }, []],
  ["another workspace's plan", {}, { 'label.workspace': 'staging' }, []],
  ['an OpenTofu plan, which may be targeted', { complete: undefined, resource_changes: [{ address: DB }] }, {}, [DB]],
  ['an OpenTofu plan that the sender vouches for', { complete: undefined }, { checks: 'terraform-plan' }, [DB, WEB]],
])('%s resolves what it should', (_, plan, parameters, keys) =>
  expect(resolvedBy(earlier, run(plan, parameters))).toEqual(keys),
);

test('a workspace is a check of its own', () => {
  expect(statusesOf(run({}, { 'label.workspace': 'prod' }))).toEqual({ 'terraform-plan/prod': 'complete' });
});

test.each([
  ['a state', { format_version: '1.0', values: { root_module: {} } }, /a state or other JSON/],
  ['the log of plan -json', '{"@level":"info","type":"version"}\n{"@level":"info"}', /log of plan -json/],
  ['a later major version', { ...sample, format_version: '2.0' }, /must be 1\.x/],
  ['a cut-off plan', JSON.stringify(sample).slice(0, -30), /cut off/],
])('%s is refused', (_, content, message) => expect(refusal(() => imported(terraformPlan, content))).toMatch(message));

const S = 'hunter2-secret';
const url = { before: { url: null }, after: { url: `postgres://app:${S}@db/app` } };

test.each([
  ['marked only before', { before: { a: 'x' }, after: { a: S }, before_sensitive: { a: true } }],
  ['marked only after', { before: { a: S }, after: { a: 'x' }, after_sensitive: { a: true } }],
  ['in a resource that is marked whole', { before: { a: S }, after: { a: 'x' }, before_sensitive: true }],
  ['as a key of a marked map', { before: { a: {} }, after: { a: { [S]: 1 } }, after_sensitive: { a: true } }],
  [
    'in an item that changed places',
    { before: { a: [{ b: 'x' }] }, after: { a: [{ b: 'y' }, { b: S }] }, before_sensitive: { a: [{ b: true }] } },
  ],
  [
    'under a mask of another shape',
    { before: { a: S }, after: { a: { b: 'x' } }, after_sensitive: { a: { b: true } } },
  ],
  ['unmarked, under a telling name', { before: { admin_password: S }, after: { admin_password: 'x' } }],
  [
    'copied to an unmarked attribute',
    { before: {}, after: { tags: { a: S }, tags_all: { a: S } }, after_sensitive: { tags: { a: true } } },
  ],
  ['in a deleted resource', { actions: ['delete'], before: { a: S }, after: null }],
  [
    'from a sensitive variable',
    url,
    { variables: { v: { value: S } }, configuration: { root_module: { variables: { v: { sensitive: true } } } } },
  ],
  ['from a sensitive output', url, { planned_values: { outputs: { o: { value: S, sensitive: true } } } }],
  [
    'from another resource',
    url,
    {
      prior_state: {
        values: {
          root_module: { child_modules: [{ resources: [{ values: { a: S }, sensitive_values: { a: true } }] }] },
        },
      },
    },
  ],
])('a secret %s is not in the report', (_, change, rest = {}) => {
  const report = drifted(change, rest);
  expect(keysOf(report)).toEqual(['a.b']);
  expect(JSON.stringify(report)).not.toContain('hunter2');
});

test('a mark at any depth on one side hides that place on both, and only that place', () => {
  const step = fc.oneof(fc.constantFrom('a', 'b', 'constructor'), fc.constant(0));
  const nest = (path, leaf) => path.reduceRight((inner, name) => (name === 0 ? [inner] : { [name]: inner }), leaf);
  const side = fc.constantFrom('before_sensitive', 'after_sensitive');
  fc.assert(
    fc.property(fc.array(step), fc.array(step), fc.array(step), side, (marked, belowOld, belowNew, mask) => {
      const state = (below, secret, size) => ({ size, deep: nest([...marked, ...below], secret) });
      const report = drifted({
        before: state(belowOld, 'hunter2-old', 'small'),
        after: state(belowNew, 'hunter2-new', 'large'),
        [mask]: { deep: nest(marked, true) },
      });
      expect(report.findings[0].found).toMatch(/^deep.* = \(sensitive\)\nsize = "large"$/);
      expect(JSON.stringify(report)).not.toContain('hunter2');
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('a plan that leaves out a resource of the state was targeted, whatever the sender says', () => {
  const resources = [DB, WEB].map((address) => ({ address, mode: 'managed' }));
  const root_module = { resources: [{ address: 'data.a.b', mode: 'data' }], child_modules: [{ resources }] };
  const listing = (...addresses) =>
    run(
      {
        complete: undefined,
        prior_state: { values: { root_module } },
        resource_changes: addresses.map((address) => ({ address })),
      },
      { checks: 'terraform-plan' },
    );
  expect(resolvedBy(earlier, listing(DB))).toEqual([DB]);
  expect([listing(DB, WEB), listing()].map(statusesOf)).toEqual(Array(2).fill({ 'terraform-plan': 'complete' }));
});

test('a saved plan is refused with the command that converts it', () => {
  expect(refusal(() => imported(terraformPlan, 'PK\x03\x04tfplan'))).toMatch(/saved plan.*show -json/);
});

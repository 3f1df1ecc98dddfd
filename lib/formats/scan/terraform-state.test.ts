import { expect, test } from 'vitest';
import { imported } from '../format.testkit';
import { endingsBy } from './scan.testkit';
import { terraformPlan } from './terraform-plan';

/** A plan of a state that has an object for each id, by its name. */
function plan(ids, drifted = [], rest = {}) {
  const resources = Object.entries(ids).map(([name, id]) => ({
    address: `vm.${name}`,
    mode: 'managed',
    type: 'vm',
    values: { id },
  }));
  const change = (name) => ({
    actions: ['update'],
    before: { id: ids[name], size: 1 },
    after: { id: ids[name], size: 2 },
  });
  return imported(terraformPlan, {
    format_version: '1.2',
    complete: true,
    planned_values: {},
    prior_state: { values: { root_module: { resources } } },
    resource_drift: drifted.map((name) => ({ address: `vm.${name}`, type: 'vm', change: change(name) })),
    ...rest,
  });
}
const PROD = { web: 'i-1', db: 'i-2', cache: 'i-3' };
const earlier = plan(PROD, ['web']);
const creating = { resource_changes: [{ address: 'vm.web', change: { before: null, after: {} } }] };

test.each([
  ['another root', plan({ dns: 'z-1' }), undefined],
  ['another environment', plan({ web: 'i-7', db: 'i-8', cache: 'i-9' }, ['db']), undefined],
  ['an environment that does not exist yet', plan({}, [], creating), undefined],
  ['an empty workspace', plan({}, [], { configuration: {} }), undefined],
  ['the same state, which may not have been refreshed', plan(PROD), 'unreported'],
  ['the same state, whose other drift shows that it was refreshed', plan(PROD, ['db']), 'fixed'],
  ['the same state, after the object was replaced', plan({ ...PROD, web: 'i-4' }, ['db']), 'fixed'],
])('a plan of %s', (_, later, ending) => expect(endingsBy(earlier, later)['vm.web']).toBe(ending));

const state = (from, size = 500) =>
  Object.fromEntries(Array.from({ length: size }, (_, index) => [index, `i-${from + index}`]));

test.each([
  ['changed by a tenth', state(0), state(50), 'unreported'],
  ['grown from one object', state(0, 2), state(0, 61), 'unreported'],
  ['grown tenfold', state(0, 300), state(0, 3000), 'unreported'],
  ['lost all but a few', state(0, 200), state(0, 3), 'unreported'],
  ['a tenth in common with another', state(0), state(450), undefined],
])('a state that has %s', (_, before, after, ending) => {
  expect(endingsBy(plan(before, [1]), plan(after))['vm.1']).toBe(ending);
});

test("two clusters' objects of one name are of two states", () => {
  const cluster = (uid, drifted) => {
    const values = { id: 'default/web', metadata: [{ uid }] };
    const resources = [{ address: 'vm.web', mode: 'managed', type: 'vm', values }];
    return plan({}, drifted, { prior_state: { values: { root_module: { resources } } } });
  };
  expect(endingsBy(cluster('a', ['web']), cluster('b', []))).toEqual({});
});

test('a variable that names the environment is a label, unless it is sensitive', () => {
  const variables = { env: { value: 'prod' } };
  const configuration = { root_module: { variables: { env: { sensitive: true } } } };
  expect(plan(PROD, [], { variables }).labels).toEqual({ environment: 'prod' });
  expect(plan(PROD, [], { variables, configuration }).labels).toEqual({});
});

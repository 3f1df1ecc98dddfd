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
  const change = { actions: ['update'], before: { size: 1 }, after: { size: 2 } };
  return imported(terraformPlan, {
    format_version: '1.2',
    complete: true,
    planned_values: {},
    prior_state: { values: { root_module: { resources } } },
    resource_drift: drifted.map((name) => ({ address: `vm.${name}`, change })),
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
  ['the same state, which may not have been refreshed', plan(PROD), 'unreported'],
  ['the same state, whose other drift shows that it was refreshed', plan(PROD, ['db']), 'fixed'],
  ['the same state, after the object was replaced', plan({ ...PROD, web: 'i-4' }, ['db']), 'fixed'],
])('a plan of %s', (_, later, ending) => expect(endingsBy(earlier, later)['vm.web']).toBe(ending));

test('a large state is still itself after a tenth of it has changed', () => {
  const state = (from) => Object.fromEntries(Array.from({ length: 500 }, (_, index) => [index, `i-${from + index}`]));
  expect(endingsBy(plan(state(0), [1]), plan(state(50)))).toEqual({ 'vm.1': 'unreported' });
});

test('a variable that names the environment is a label, unless it is sensitive', () => {
  const variables = { env: { value: 'prod' } };
  const configuration = { root_module: { variables: { env: { sensitive: true } } } };
  expect(plan(PROD, [], { variables }).labels).toEqual({ environment: 'prod' });
  expect(plan(PROD, [], { variables, configuration }).labels).toEqual({});
});

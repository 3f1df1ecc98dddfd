import { expect, test } from 'vitest';
import { toConditions } from '@/components/allowlist/conditions';
import { mergeFields, toFormValues } from './merge';

const form = ({ reason = 'Known', owner = 'ops', ...match }) => ({
  conditions: toConditions({ check: 'boot.*', ...match }),
  reason,
  owner,
});

function merge(base, theirs, mine) {
  const fields = mergeFields({ base: form(base), theirs: form(theirs), mine: form(mine) }, ['reason']);
  const clashes = fields.filter(({ merged }) => merged === null).map(({ name }) => name);
  return clashes.length > 0 ? clashes : toFormValues(fields.map(({ name, merged }) => [name, merged]));
}

test('both regions and both reasons are kept', () => {
  expect(
    merge({ region: 'a' }, { region: ['a', 'b'], reason: 'Known\nAlso b' }, { region: ['a', 'c'], reason: 'And c' }),
  ).toEqual(form({ region: ['a', 'b', 'c'], reason: 'Also b\nAnd c' }));
});

test('lines of the match are added and removed one by one', () => {
  expect(merge({ zone: '1' }, { zone: '1', scope: 'prod' }, { region: 'a', owner: 'me' })).toEqual(
    form({ scope: 'prod', region: 'a', owner: 'me' }),
  );
});

test('what one field cannot hold is left to a person', () => {
  expect(merge({}, { owner: 'them' }, { owner: 'me' })).toEqual(['owner']);
  expect(merge({ region: 'a' }, {}, { region: ['a', 'b'] })).toEqual(['match.region']);
  expect(merge({ region: ['a', 'b'] }, { region: 'a' }, { region: 'b' })).toEqual(['match.region']);
});

test('of any three lists, a value stays unless someone removed it, and comes only if someone added it', () => {
  const values = ['a', 'b', 'c'];
  const lists = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => ['kept', ...values.filter((_, at) => bits & (1 << at))]);
  for (const base of lists)
    for (const theirs of lists)
      for (const mine of lists) {
        const stays = (value) =>
          [theirs, mine][base.includes(value) ? 'every' : 'some']((list) => list.includes(value));
        const { conditions } = merge({ region: base }, { region: theirs }, { region: mine });
        expect(conditions[1].values.toSorted()).toEqual([...values, 'kept'].filter(stays));
      }
});

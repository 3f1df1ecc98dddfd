import { expect, test } from 'vitest';
import { toConditions, toMatch } from './conditions';

const check = { field: 'check', values: ['drift.*'] };

test('a match survives the form, lists and commas included', () => {
  const match = { team: 'a, b', region: ['westus2', 'eastus'], check: 'metadata.*' };
  expect(toConditions(match).map(({ field }) => field)).toEqual(['check', 'region', 'team']);
  expect(toMatch(toConditions(match))).toEqual({ match });
});

test('blank lines and values, and spaces from pasting, are dropped', () => {
  const conditions = [check, { field: '', values: [''] }, { field: ' key ', values: [' a ', ''] }];
  expect(toMatch(conditions)).toEqual({ match: { check: 'drift.*', key: 'a' } });
});

test.each([
  [{ field: 'region', values: [' '] }, /Give “region” a value/],
  [{ field: '', values: ['westus2'] }, /Name the field/],
  [check, /twice/],
])('%j is a problem, not a wider match', (condition, problem) => {
  expect(toMatch([check, condition]).problem).toMatch(problem);
});

test('labels that are typed as one scope are refused, since they would match nothing', () => {
  expect(toMatch([{ field: 'scope', values: ['prod, region=westus2'] }]).problem).toMatch('a line of its own');
  expect(toMatch([{ field: 'key', values: ['a=b'] }])).toEqual({ match: { key: 'a=b' } });
});

import { expect, test } from 'vitest';
import { pageParamOf, positionAt, readPosition, writePosition } from './page-position';

const nameOf = (params, search = '', path = '/boots') => pageParamOf(path, params, new URLSearchParams(search));

test('a list has one name for the same filters, in any order, and another for any others', () => {
  expect(nameOf({ a: 1, b: 2, c: null })).toBe(nameOf({ b: 2, a: 1 }, 'other=1'));
  expect(new Set([nameOf({ a: 1 }), nameOf({ a: 2 }), nameOf({}), nameOf({}, '', '/nodes')]).size).toBe(4);
});

test('a link to a page of the last 7 days still holds an hour later', () => {
  expect(nameOf({ from: '10:00' }, 'range=7d')).toBe(nameOf({ from: '11:00' }, 'range=7d'));
  expect(nameOf({ from: '10:00' }, 'range=7d')).not.toBe(nameOf({ from: '10:00' }, 'range=30d'));
  expect(nameOf({ from: '10:00' }, 'from=10:00')).not.toBe(nameOf({ from: '11:00' }, 'from=11:00'));
});

test('a position survives the URL, and nonsense is the first page', () => {
  expect(readPosition(writePosition({ offset: 50, cursor: 'a.b' }))).toEqual({ offset: 50, cursor: 'a.b' });
  for (const text of [null, '', '50', '-1.a', 'a.b']) expect(readPosition(text)).toEqual({ offset: 0 });
});

test.each([
  [0, { offset: 0 }],
  [50, { offset: 50, cursor: '50' }],
  [1150, { offset: 1150, cursor: '1150' }],
  [1300, { offset: 1000, cursor: '1000' }],
])('the way back to item %i of 1,200', async (offset, position) => {
  const fetchPage = async ({ limit, cursor = '0' }) => {
    const end = Number(cursor) + limit;
    expect(limit).toBeLessThanOrEqual(500);
    return { items: [], total: 1200, nextCursor: end < 1200 ? String(end) : null };
  };
  expect(await positionAt(offset, fetchPage)).toEqual(position);
});

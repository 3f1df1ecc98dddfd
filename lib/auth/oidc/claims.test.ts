import { expect, test } from 'vitest';
import { ADDRESS_CLAIMS, GOOGLE_ISSUER, identityOf } from './claims';

const groups = { admin: ['root'], operator: ['sre'], viewer: ['staff'] };

test.each([
  ['groups', { groups: ['staff', 'root', 'sre'] }, 'admin'],
  ['groups', { groups: 'sre' }, 'operator'],
  ['groups', { groups: 'not-root' }, undefined],
  ['groups', { groups: [['root'], { root: true }, null] }, undefined],
  ['groups', { roles: ['root'] }, undefined],
  ['realm_access.roles', { realm_access: { roles: ['staff'] } }, 'viewer'],
  ['realm_access.roles', { realm_access: null }, undefined],
  ['https://example.com/groups', { 'https://example.com/groups': ['sre'] }, 'operator'],
])('the claim %s of %j gives the role %s', (groupsClaim, claims, role) => {
  expect(identityOf(claims, { groupsClaims: [groupsClaim], groups }).role).toBe(role);
});

test('a name that cannot be stored, or none, keeps nobody out', () => {
  const nameOf = (name) => identityOf({ email: 'Sam@example.com', name }, { groupsClaims: ['groups'], groups }).name;
  expect([undefined, ' ', 7, 'a\0b'].map(nameOf)).toEqual(['sam', 'sam', 'sam', 'a\u2400b']);
});

test.each([
  [['groups'], { groups: ['sales'] }, 'no-group'],
  [['groups'], { groups: [] }, 'no-group'],
  [['groups'], {}, 'no-groups-sent'],
  [['groups'], { _claim_names: { groups: 'src1' } }, 'too-many-groups'],
  [['groups'], { hasgroups: true }, 'too-many-groups'],
  [['roles'], { _claim_names: { groups: 'src1' } }, 'no-groups-sent'],
  [['roles', 'groups'], { _claim_names: { groups: 'src1' }, roles: ['sre'] }, 'operator'],
  [['groups', 'email'], { email: 'a@example.com', email_verified: true }, 'no-groups-sent'],
])('the claims %j of %j come to %s', (groupsClaims, claims, outcome) => {
  const { role, refusal } = identityOf(claims, { groupsClaims, groups });
  expect(role ?? refusal).toBe(outcome);
});

test.each([
  [{ email: 'lead@example.com', hd: 'example.com' }, 'admin'],
  [{ email: 'other@example.com', hd: 'example.com' }, 'viewer'],
  [{ email: 'helper@gmail.com' }, 'operator'],
  [{ email: 'helper@gmail.com', email_verified: false }, 'unverified-email'],
  // Personal accounts, which anyone who once had the address could have made.
  [{ email: 'lead@example.com' }, 'unverified-email'],
  [{ email: 'other@example.com' }, 'not-listed'],
  [{ email: 'other@example.org', hd: 'example.org' }, 'not-listed'],
])('from Google, %j comes to %s', (claims, outcome) => {
  const groups = { admin: ['Lead@Example.com'], operator: ['helper@gmail.com'], viewer: ['example.com'] };
  const { role, refusal } = identityOf(
    { iss: GOOGLE_ISSUER, email_verified: true, ...claims },
    { groupsClaims: ADDRESS_CLAIMS, groups },
  );
  expect(role ?? refusal).toBe(outcome);
});

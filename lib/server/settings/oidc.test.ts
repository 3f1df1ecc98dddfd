import { expect, test } from 'vitest';
import { readOidc } from './oidc';

const WHOLE = {
  BOOTWATCH_OIDC_ISSUER: 'https://login.example.com/ops/.well-known/openid-configuration',
  BOOTWATCH_OIDC_CLIENT_ID: 'bootwatch',
  BOOTWATCH_OIDC_OPERATOR_GROUPS: 'sre , On Call,',
};

const GOOGLE = { BOOTWATCH_OIDC_ISSUER: 'https://accounts.google.com' };

test('is off by default, and reads groups between commas', () => {
  expect(readOidc({ BOOTWATCH_OIDC_ISSUER: '' })).toBeUndefined();
  expect(readOidc(WHOLE)).toEqual({
    issuer: 'https://login.example.com/ops',
    clientId: 'bootwatch',
    groupsClaims: ['groups'],
    groups: { admin: [], operator: ['sre', 'On Call'], viewer: [] },
  });
});

test('with Google, roles go by address and domain', () => {
  expect(readOidc({ ...WHOLE, ...GOOGLE }).groupsClaims).toEqual(['email', 'hd']);
});

test.each([
  [{ ...GOOGLE, BOOTWATCH_OIDC_GROUPS_CLAIM: 'groups' }, 'Google sends none'],
  [{ BOOTWATCH_OIDC_ISSUER: '' }, 'BOOTWATCH_OIDC_ISSUER must be set'],
  [{ BOOTWATCH_OIDC_ISSUER: 'http://login.example.com' }, 'must be an https address'],
  [{ BOOTWATCH_OIDC_ISSUER: 'login.example.com' }, 'must be an https address'],
  [{ BOOTWATCH_OIDC_CLIENT_ID: '' }, 'BOOTWATCH_OIDC_CLIENT_ID must be set'],
  [{ BOOTWATCH_OIDC_OPERATOR_GROUPS: ',' }, 'must name a group'],
])('refuses %j', (changes, message) => {
  expect(() => readOidc({ ...WHOLE, ...changes })).toThrow(message);
});

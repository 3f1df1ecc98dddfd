// The documented set-ups for Entra and Google, against a real provider that sends the claims that those two do.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '@/lib/package';
import { readOidc } from '@/lib/server/settings/oidc';
import { ADMIN, createAdmin } from '../support/accounts';
import { apiOf } from '../support/api';
import { startProvider } from '../support/oidc';
import { serverForTest } from '../support/scoped';
import { PUBLIC_URL, signInTo } from './oidc.testkit';

/** The variables of the first example under a heading of the manual. */
function documented(heading) {
  const [, section] = readFileSync(packagePath('docs/security.md'), 'utf8').split(`### ${heading}\n`);
  const [, example] = /```sh\n([^]*?)```/.exec(section);
  return Object.fromEntries([...example.matchAll(/^export (\w+)=(\S+)/gm)].map(([, name, value]) => [name, value]));
}

async function setUp(variables, claims) {
  const provider = await startProvider({ claimsInIdToken: true, claims });
  onTestFinished(provider.close);
  const { BOOTWATCH_OIDC_ISSUER, BOOTWATCH_OIDC_CLIENT_ID, BOOTWATCH_OIDC_CLIENT_SECRET } = provider.env;
  const env = {
    ...variables,
    // The default depends on the issuer, which here must be on loopback.
    BOOTWATCH_OIDC_GROUPS_CLAIM: readOidc(variables).groupsClaims.join(),
    ...{ BOOTWATCH_OIDC_ISSUER, BOOTWATCH_OIDC_CLIENT_ID, BOOTWATCH_OIDC_CLIENT_SECRET },
    BOOTWATCH_PUBLIC_URL: PUBLIC_URL,
  };
  const server = await serverForTest({ env });
  provider.open(PUBLIC_URL);
  async function signIn(login, claims) {
    provider.people[login] = { email: `${login}@example.com`, ...claims };
    const browser = await signInTo(server, login);
    return { ...browser, outcome: browser.refusal ?? (await browser.me()).role };
  }
  return { server, signIn, outcomeOf: async (login, claims) => (await signIn(login, claims)).outcome };
}

const ENTRA = { email: ['email', 'xms_edov'], profile: ['name', 'roles', 'groups'] };
const OVERAGE = {
  _claim_names: { groups: 'src1' },
  _claim_sources: { src1: { endpoint: 'http://127.0.0.1:9/groups' } },
};

test('with app roles, Entra lets in someone who has over 200 groups, and links an address that the tenant owns', async () => {
  const { server, outcomeOf } = await setUp(documented('Microsoft Entra ID'), ENTRA);
  await createAdmin(server);
  expect(await outcomeOf('busy', { ...OVERAGE, roles: ['Bootwatch.Operator'] })).toBe('operator');
  expect(await outcomeOf('unassigned', OVERAGE)).toBe('no-groups-sent');
  const admin = { email: ADMIN.email, roles: ['Bootwatch.Admin'] };
  expect(await outcomeOf('admin', admin)).toBe('unverified-email');
  expect(await outcomeOf('admin', { ...admin, xms_edov: true })).toBe('admin');
});

test("with groups, Entra's pointer is refused by name, and takes nothing from whoever had a role", async () => {
  const variables = { ...documented('Microsoft Entra ID'), BOOTWATCH_OIDC_GROUPS_CLAIM: 'groups' };
  const { server, signIn, outcomeOf } = await setUp({ ...variables, BOOTWATCH_OIDC_ADMIN_GROUPS: 'platform' }, ENTRA);
  expect(await outcomeOf('newcomer', OVERAGE)).toBe('too-many-groups');
  await expect.poll(server.output, { timeout: 15_000 }).toMatch(/too-many-groups.*newcomer@example.com.*_claim_names/);

  const api = apiOf(server);
  const earlier = await signIn('lead', { groups: ['platform'] });
  const asLead = { token: null, headers: { cookie: earlier.cookie() } };
  const { token } = await api.answer(201, 'POST', '/tokens', { ...asLead, body: { name: 'fleet', role: 'ingest' } });
  const refused = await signIn('lead', OVERAGE);
  expect([refused.outcome, (await refused.me()).status]).toEqual(['too-many-groups', 401]);
  await api.answer(200, 'GET', '/me', { token });
});

test('Google gives roles by address and by domain, and says so to anyone else', async () => {
  const { outcomeOf } = await setUp(documented('Google'), { email: ['email', 'email_verified', 'hd'] });
  const staff = { email_verified: true, hd: 'example.com' };
  expect(await outcomeOf('you', staff)).toBe('admin');
  expect(await outcomeOf('on-call', staff)).toBe('operator');
  expect(await outcomeOf('anyone', staff)).toBe('viewer');
  expect(await outcomeOf('outsider', { email: 'outsider@example.org', email_verified: true })).toBe('not-listed');
});

import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { ADMIN, createAdmin, createPerson, postAuth } from '../support/accounts';
import { apiOf, unique } from '../support/api';
import { startProvider } from '../support/oidc';
import { startServer } from '../support/server';
import { browserFor, PUBLIC_URL, signInTo } from './oidc.testkit';

let provider, server, api;
beforeAll(async () => {
  provider = await startProvider();
  provider.fault = 'hangs';
  server = await startServer({
    env: { ...provider.env, BOOTWATCH_PUBLIC_URL: PUBLIC_URL, BOOTWATCH_LOG_LEVEL: 'debug' },
  });
  provider.open(PUBLIC_URL);
  api = apiOf(server);
});
afterAll(() => Promise.all([provider.close(), server.stop()]));
beforeEach(() => void (provider.fault = undefined));

const newBrowser = () => browserFor(server);
const signIn = (login, next?) => signInTo(server, login, next);

function someone(groups, claims = {}) {
  const login = unique('person');
  provider.people[login] = { email: `${login}@example.com`, email_verified: true, name: 'Some One', groups, ...claims };
  return login;
}

const accountOf = async (email) => (await api.items('/users')).find((user) => user.email === email);
const actionsOn = async ({ id }) => (await api.items('/audit', { target: id })).map(({ action }) => action).reverse();

test('a viewer who comes first does not use up the set-up link', async () => {
  expect((await (await signIn(someone(['staff']))).me()).role).toBe('viewer');
  expect(await (await fetch(`${server.url}/api/auth/setup`)).json()).toMatchObject({ needed: true, hasUsers: true });
  await createAdmin(server);
});

test('a provider that hangs or is down holds up neither the start nor password sign-in', async () => {
  provider.fault = 'hangs';
  const waiting = newBrowser().start();
  expect((await postAuth(server.url, 'sign-in/email', ADMIN)).status).toBe(200);
  expect(await waiting).toBe(`${PUBLIC_URL}/sign-in?error=unreachable`);
  provider.fault = 'down';
  expect(await newBrowser().start()).toBe(`${PUBLIC_URL}/sign-in?error=unreachable`);
  await expect.poll(server.output, { timeout: 15_000 }).toContain('the OIDC provider cannot be reached');
});

test('the flow has PKCE and a nonce, sets safe cookies, and keeps none of the tokens', async () => {
  const asked = Object.fromEntries(new URL(await newBrowser().start()).searchParams);
  expect(asked).toMatchObject({ response_type: 'code', code_challenge_method: 'S256', nonce: expect.any(String) });

  const login = someone(['staff', 'on call']);
  await signIn(login);
  const { landing, me, ownCookies } = await signIn(login, '/issues?severity=critical');
  expect(landing).toBe(`${PUBLIC_URL}/issues?severity=critical`);
  expect(await me()).toEqual({ kind: 'user', name: `${login}@example.com`, role: 'operator' });
  expect(ownCookies.join()).toMatch(/oauth_state.*session_token=[^;]+; Max-Age=86400/);
  for (const line of ownCookies)
    expect(line.split('; ')).toEqual(expect.arrayContaining(['HttpOnly', 'SameSite=Lax', 'Secure']));

  const rows = ['accounts', 'sessions', 'verifications', 'audit_records'].map(
    (table) => `(SELECT json_agg(t) FROM ${table} t)`,
  );
  const kept = JSON.stringify([await server.sql(`SELECT json_build_array(${rows.join()})`), server.output()]);
  expect(kept).toContain(login);
  expect(provider.tokens.length).toBeGreaterThan(2);
  for (const secret of [...provider.tokens, provider.env.BOOTWATCH_OIDC_CLIENT_SECRET])
    expect(kept).not.toContain(secret);
});

test.each(['https://elsewhere.example', '//elsewhere.example', '/\\elsewhere.example', '@elsewhere.example'])(
  'the way back stays on this server, given %s',
  async (next) => {
    expect(new URL((await signIn(someone(['staff']), next)).landing).origin).toBe(PUBLIC_URL);
  },
);

test('the role follows the groups at each sign-in, and losing them all ends every session', async () => {
  const login = someone(['staff', 'platform']);
  const first = await signIn(login);
  expect((await first.me()).role).toBe('admin');
  provider.people[login].groups = 'staff';
  await signIn(login);
  expect((await first.me()).role).toBe('viewer');

  const account = await accountOf(`${login}@example.com`);
  expect(account).toMatchObject({ name: 'Some One', signInWith: ['oidc'] });
  expect((await api.answer(409, 'PATCH', `/users/${account.id}`, { body: { role: 'admin' } })).detail).toContain(
    'groups',
  );
  const change = { currentPassword: '', newPassword: ADMIN.password };
  expect((await postAuth(server.url, 'password', change, { cookie: first.cookie() })).status).toBe(409);

  provider.people[login].groups = [];
  expect((await signIn(login)).refusal).toBe('no-group');
  expect((await first.me()).status).toBe(401);
  expect(await actionsOn(account)).toEqual(['user.create', 'user.change-role', 'user.sign-out']);
});

test('tokens follow the role that the groups give their maker', async () => {
  const login = someone(['platform']);
  const headers = { cookie: (await signIn(login)).cookie() };
  const make = (role) => api.answer(201, 'POST', '/tokens', { token: null, headers, body: { name: role, role } });
  const tokens = [await make('admin'), await make('viewer')];
  async function statusesWith(groups) {
    provider.people[login].groups = groups;
    await signIn(login);
    return Promise.all(tokens.map(async ({ token }) => (await api.call('GET', '/me', { token })).status));
  }
  expect(await statusesWith(['staff'])).toEqual([401, 200]);
  expect(await statusesWith([])).toEqual([401, 401]);
  expect(await statusesWith(['platform'])).toEqual([200, 200]);
  expect(await actionsOn(tokens[1])).toEqual(['token.create', 'token.suspend', 'token.resume']);
  // A later test needs the first admin to be the last.
  await statusesWith(['staff']);
});

test.each([
  ['no-group', ['Staff', 'platform-fans'], {}],
  ['no-groups-sent', undefined, {}],
  ['no-email', ['staff'], { email: undefined }],
  ['unverified-email', ['staff'], { email_verified: false }],
])('a newcomer is refused with %s, and gets no account', async (reason, groups, claims) => {
  const before = (await api.get('/users')).total;
  const { refusal, me } = await signIn(someone(groups, claims));
  expect([refusal, (await me()).status, (await api.get('/users')).total]).toEqual([reason, 401, before]);
});

test('only a verified address leads to an account that exists', async () => {
  const person = await createPerson(server, 'viewer');
  for (const email_verified of [false, 'false', undefined]) {
    const { refusal, me } = await signIn(someone(['platform'], { email: person.email, email_verified }));
    expect([refusal, (await me()).status]).toEqual(['unverified-email', 401]);
  }
  expect(await accountOf(person.email)).toMatchObject({ role: 'viewer', signInWith: ['password'] });

  await signIn(someone(['sre'], { email: person.email.toUpperCase() }));
  expect(await accountOf(person.email)).toMatchObject({ role: 'operator', signInWith: ['password', 'oidc'] });
  expect(await actionsOn(person)).toEqual(['user.create', 'user.link-oidc', 'user.change-role']);
});

test('someone is known by their subject, so a changed address moves them to no other account', async () => {
  const login = someone(['staff'], { email_verified: undefined });
  await signIn(login);
  Object.assign(provider.people[login], { email: ADMIN.email, email_verified: true });
  expect(await (await signIn(login)).me()).toMatchObject({ name: `${login}@example.com`, role: 'viewer' });
});

test('a disabled person stays out, and groups do not demote the last admin', async () => {
  const login = someone(['staff']);
  await signIn(login);
  await api.answer(200, 'PATCH', `/users/${(await accountOf(`${login}@example.com`)).id}`, {
    body: { disabled: true },
  });
  expect((await signIn(login)).refusal).toBe('disabled');

  expect((await signIn(someone(['staff'], { email: ADMIN.email }))).refusal).toBe('last-admin');
  expect((await accountOf(ADMIN.email)).role).toBe('admin');
});

test('a callback works only in the browser that began it, once, and with a token that the provider signed', async () => {
  const [own, other] = [newBrowser(), newBrowser()];
  const callback = await own.logIn(someone(['staff']));
  expect(await other.open(callback)).toMatch(/error=expired$/);
  await other.start();
  expect(await other.open(callback)).toMatch(/error=expired$/);
  expect((await other.me()).status).toBe(401);
  expect(await own.open(callback)).toBe(`${PUBLIC_URL}/`);
  expect(await own.open(callback)).toMatch(/error=expired$/);
  expect(await own.open(`${PUBLIC_URL}/api/auth/callback/oidc`)).toMatch(/error=expired$/);

  expect((await signIn('nobody')).refusal).toBe('denied');
  provider.fault = 'other-keys';
  const login = someone(['platform']);
  expect((await signIn(login)).refusal).toBe('failed');
  expect(await accountOf(`${login}@example.com`)).toBeUndefined();
});

test('an account is stored by issuer and subject, and its session lasts a day', async () => {
  const login = someone(['staff']);
  await signIn(login);
  const rows = await server.sql(`
    SELECT round(extract(epoch FROM s.expires_at - s.created_at) / 60)::int AS minutes, s.ip_address
    FROM sessions s JOIN accounts a USING (user_id)
    WHERE provider_id = 'oidc' AND account_id = '${provider.env.BOOTWATCH_OIDC_ISSUER}#${login}'`);
  expect(rows).toEqual([{ minutes: 1440, ip_address: '127.0.0.1' }]);
});

test('a callback fails with an altered cookie, and a used code fails even with the right one', async () => {
  const browser = newBrowser();
  const callback = (await browser.logIn(someone(['staff']))).replace(PUBLIC_URL, server.url);
  const cookie = browser.cookie();
  const landing = async (cookie) =>
    (await fetch(callback, { redirect: 'manual', headers: { cookie } })).headers.get('location');
  expect(await landing(cookie.replace('oauth_state=', 'oauth_state=00'))).toMatch(/error=expired$/);
  expect(await landing(cookie)).toBe(`${PUBLIC_URL}/`);
  expect(await landing(cookie)).toMatch(/error=failed$/);
  await expect.poll(server.output, { timeout: 15_000 }).toContain('invalid_grant');
});

test('both steps are limited by address', async () => {
  await newBrowser().start();
  await server.sql('UPDATE rate_limits SET count = 120');
  for (const path of ['sign-in/oidc', 'callback/oidc']) {
    expect(await newBrowser().open(`${PUBLIC_URL}/api/auth/${path}`)).toMatch(/error=too-many$/);
  }
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { clientCredentialsGrant } from 'openid-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startProxy, stubProxyVariables } from '@/lib/base/proxy.testkit';
import { isEmailVerified } from './claims';
import { completeClaims, discover, scopesFor } from './provider';

let answer, url, lastRequest;
const server = createServer(async (request, response) => {
  lastRequest = { authorization: request.headers.authorization, body: await text(request) };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
});
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => void server.close());

function providerWith(metadata, settings?) {
  answer = { issuer: url, ...metadata };
  return discover({ issuer: url, clientId: 'boot-watch', ...settings });
}

async function claimsFrom(inToken, inUserinfo) {
  const provider = await providerWith({ userinfo_endpoint: url });
  answer = { sub: '1', ...inUserinfo };
  return completeClaims(provider, { sub: '1', ...inToken }, 'any', ['groups']);
}

test.each([
  [{ email: 'a', groups: [] }, { email: 'a', email_verified: true }, ['a', true]],
  [{ email: 'a', email_verified: false }, { email: 'a' }, ['a', false]],
  [{ email: 'a' }, { email: 'b', email_verified: true }, ['b', true]],
  [{ email: 'a' }, { email_verified: true }, ['a', undefined]],
  [{ email_verified: true }, { email: 'b' }, ['b', undefined]],
  [{ email: 'a', xms_edov: true }, { email: 'b' }, ['a', true]],
  [{ xms_edov: true }, { email: 'b' }, ['b', undefined]],
])('an address is verified only by the source that gave it: %j and %j', async (inToken, inUserinfo, expected) => {
  const claims = await claimsFrom(inToken, inUserinfo);
  expect([claims.email, isEmailVerified(claims)]).toEqual(expected);
});

test('userinfo about someone else is refused', async () => {
  await expect(claimsFrom({}, { sub: '2' })).rejects.toMatchObject({ cause: { cause: { attribute: 'sub' } } });
});

test('a provider must go by the name in the settings, give or take a slash', async () => {
  expect(scopesFor(await providerWith({ issuer: `${url}/` }), {})).toEqual(['openid', 'email', 'profile']);
  await expect(providerWith({ issuer: `${url}/other` })).rejects.toThrow('Set BOOTWATCH_OIDC_ISSUER');
});

test('the scopes always have openid, and by default have groups if the provider knows it', async () => {
  const provider = await providerWith({ scopes_supported: ['groups'] });
  expect(scopesFor(provider, {})).toEqual(['openid', 'email', 'profile', 'groups']);
  expect(scopesFor(provider, { scopes: ['email'] })).toEqual(['openid', 'email']);
});

test.each([
  [undefined, 'a_b c', `Basic ${btoa('boot-watch:a_b+c')}`, {}],
  [['client_secret_post'], 'a_b c', undefined, { client_id: 'boot-watch', client_secret: 'a_b c' }],
  [undefined, undefined, undefined, { client_id: 'boot-watch' }],
])(
  'the client authenticates to a provider that takes %j, with the secret %j',
  async (methods, secret, header, body) => {
    const metadata = { token_endpoint: url, token_endpoint_auth_methods_supported: methods };
    const provider = await providerWith(metadata, { clientSecret: secret });
    answer = { access_token: 'any', token_type: 'bearer' };
    await clientCredentialsGrant(provider);
    expect(lastRequest.authorization).toBe(header);
    expect(Object.fromEntries(new URLSearchParams(lastRequest.body))).toEqual({
      grant_type: 'client_credentials',
      ...body,
    });
  },
);

test('the provider is reached through the proxy', async () => {
  const proxy = await startProxy(url);
  stubProxyVariables({ HTTP_PROXY: proxy.url });
  const issuer = 'http://login.test';
  const provider = await providerWith({ issuer, token_endpoint: `${issuer}/token` }, { issuer });
  answer = { access_token: 'any', token_type: 'bearer' };
  await clientCredentialsGrant(provider);
  expect(proxy.requests).toEqual([`GET ${issuer}/.well-known/openid-configuration`, `POST ${issuer}/token`]);
  expect(lastRequest.body).toContain('client_id=boot-watch');
});

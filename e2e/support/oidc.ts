import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const CLIENT = { client_id: 'bootwatch', client_secret: 'a secret with %, + and : in it' };

/** By scope. */
const CLAIMS: Record<string, string[]> = { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] };

// The provider's own pages load a font from the internet.
const LOGIN_PAGE =
  '<!doctype html><title>Provider</title><form method="post"><label>Login <input name="login"></label><button>Continue</button></form>';

const newKey = (half: 'privateKey' | 'publicKey') => ({
  ...generateKeyPairSync('rsa', { modulusLength: 2048 })[half].export({ format: 'jwk' }),
  kid: 'only',
});

/** A real OIDC provider on loopback. It drops every connection until `open` has told it Bootwatch's address. */
export async function startProvider({ claimsInIdToken = false, claims = CLAIMS } = {}) {
  const server = createServer((request, response) => {
    if (state.fault === 'hangs') return;
    if (!provider || state.fault === 'down') return request.socket.destroy();
    if (state.fault === 'other-keys' && request.url === '/jwks') {
      return response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ keys: [newKey('publicKey')] }));
    }
    return request.url.startsWith('/interaction/')
      ? interact(request, response)
      : provider.callback()(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  let provider;

  async function interact(request, response) {
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get('login');
    if (!state.people[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const state = {
    /** Claims by login. Any other login is turned away. */
    people: {},
    fault: undefined as undefined | 'down' | 'hangs' | 'other-keys',
    /** Every token handed out. */
    tokens: [],
    env: {
      BOOTWATCH_OIDC_ISSUER: issuer,
      BOOTWATCH_OIDC_CLIENT_ID: CLIENT.client_id,
      BOOTWATCH_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      BOOTWATCH_OIDC_ADMIN_GROUPS: 'platform',
      BOOTWATCH_OIDC_OPERATOR_GROUPS: 'sre, on call',
      BOOTWATCH_OIDC_VIEWER_GROUPS: 'staff',
    },
    open(bootwatchUrl: string) {
      provider = new Provider(issuer, {
        clients: [{ ...CLIENT, redirect_uris: [`${bootwatchUrl}/api/auth/callback/oidc`] }],
        jwks: { keys: [newKey('privateKey')] },
        cookies: { keys: ['for tests'] },
        pkce: { required: () => true },
        claims,
        conformIdTokenClaims: !claimsInIdToken,
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...state.people[sub], sub }) }),
        renderError: (context, error) => void (context.body = JSON.stringify(error)),
      });
      provider.on('grant.success', ({ body }) => state.tokens.push(body.access_token, body.id_token));
    },
    close() {
      server.close().closeAllConnections();
    },
  };
  return state;
}

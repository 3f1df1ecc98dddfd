// Single sign-on: the authorization code flow with PKCE. openid-client speaks the protocol, `admit` decides who gets
// in, and better-auth makes the session. None of the provider's tokens is stored.
import { symmetricDecrypt, symmetricEncrypt } from 'better-auth/crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import * as client from 'openid-client';
import { z } from 'zod';
import { DAY_SECONDS } from '@/lib/base/time';
import type { OidcRefusal } from '@/lib/contract/people';
import { serverNow } from '@/lib/db/clock';
import { cookiePrefix, type AuthLibrary, type AuthOptions } from '../library';
import { OIDC } from '../users';
import { admit } from './admit';
import { identityOf } from './claims';
import { completeClaims, discover, scopesFor, type OidcSettings } from './provider';

// Groups are read only at sign-in, so this is how long someone whom the provider has dropped can stay.
const SESSION_SECONDS = DAY_SECONDS;
/** How long someone may take at the provider. */
const PENDING_SECONDS = 600;
const COOKIE_OPTIONS = { path: '/', httpOnly: true, sameSite: 'Lax' } as const;

export const CALLBACK_PATH = `/callback/${OIDC}`;

/** A sign-in that has begun. It is kept in an encrypted cookie, so only that browser can finish it, on any replica. */
const pendingSignIn = z.object({
  state: z.string(),
  nonce: z.string(),
  codeVerifier: z.string(),
  next: z.string(),
  expiresAt: z.number(),
});
type PendingSignIn = z.infer<typeof pendingSignIn>;

type Outcome = Promise<Response | OidcRefusal>;

export function createOidcFlow(library: AuthLibrary, options: AuthOptions, settings: OidcSettings) {
  const { db, url } = options;
  const log = options.log.child({ part: 'sign-in' });
  const redirectUri = `${url}/api/auth${CALLBACK_PATH}`;
  const cookieName = `${cookiePrefix(options)}.oauth_state`;
  const key = `oidc-state:${options.secret}`;

  /** Not cached: sign-ins are rare, and a provider that is down or has new keys is then noticed at once. */
  const findProvider = () =>
    discover(settings).catch((err: unknown) => void log.warn({ err }, 'the OIDC provider cannot be reached'));

  /** The sign-in that this callback belongs to, if this browser began it. It can be taken once. */
  async function takePending(c: Context): Promise<PendingSignIn | undefined> {
    const pending = await symmetricDecrypt({ key, data: getCookie(c, cookieName) ?? '' })
      .then((text) => pendingSignIn.parse(JSON.parse(text)))
      .catch(() => undefined);
    if (!pending || pending.state !== c.req.query('state')) return undefined;
    deleteCookie(c, cookieName, COOKIE_OPTIONS);
    return pending.expiresAt > serverNow() ? pending : undefined;
  }

  /** Exchanges the code for an ID token, whose signature, issuer, audience, expiry and nonce the library checks. */
  async function redeemCode(provider: client.Configuration, query: string, pending: PendingSignIn) {
    const tokens = await client.authorizationCodeGrant(provider, new URL(`${redirectUri}${query}`), {
      expectedState: pending.state,
      expectedNonce: pending.nonce,
      pkceCodeVerifier: pending.codeVerifier,
    });
    const idToken = tokens.claims();
    if (!idToken) throw new Error('The provider sent no ID token.');
    return completeClaims(provider, idToken, tokens.access_token, settings.groupsClaims);
  }

  function refusalOf(err: unknown): OidcRefusal {
    // The OAuth error code, such as `invalid_client`.
    const { error } = Object(err) as { error?: unknown };
    const code = typeof error === 'string' ? error.slice(0, 100) : undefined;
    log.warn({ err, code }, 'an OIDC sign-in failed');
    return code === 'access_denied' ? 'denied' : 'failed';
  }

  return {
    /** Redirects to the provider. `next` is the path to come back to. */
    async start(c: Context, next: string): Outcome {
      const provider = await findProvider();
      if (!provider) return 'unreachable';
      const pending: PendingSignIn = {
        state: client.randomState(),
        nonce: client.randomNonce(),
        codeVerifier: client.randomPKCECodeVerifier(),
        next,
        expiresAt: serverNow() + PENDING_SECONDS * 1000,
      };
      const target = client.buildAuthorizationUrl(provider, {
        redirect_uri: redirectUri,
        scope: scopesFor(provider, settings).join(' '),
        state: pending.state,
        nonce: pending.nonce,
        code_challenge: await client.calculatePKCECodeChallenge(pending.codeVerifier),
        code_challenge_method: 'S256',
      });
      const sealed = await symmetricEncrypt({ key, data: JSON.stringify(pending) });
      setCookie(c, cookieName, sealed, { ...COOKIE_OPTIONS, maxAge: PENDING_SECONDS });
      return c.redirect(target.href);
    },

    /** Answers the provider's callback with a session cookie and a redirect to `next`. `headers` name the client. */
    async finish(c: Context, headers: Headers): Outcome {
      const pending = await takePending(c);
      if (!pending) {
        log.warn({ code: 'state_mismatch' }, 'an OIDC sign-in failed');
        return 'expired';
      }
      const provider = await findProvider();
      if (!provider) return 'unreachable';
      const claims = await redeemCode(provider, new URL(c.req.url).search, pending).catch(refusalOf);
      if (typeof claims === 'string') return claims;

      const identity = identityOf(claims, settings);
      const accountId = `${provider.serverMetadata().issuer}#${claims.sub}`;
      const refusal = await admit(db, accountId, identity);
      if (refusal) {
        const { email, groups } = identity;
        log.warn({ refusal, email, groups, claims: Object.keys(claims) }, 'an OIDC sign-in was refused');
        return refusal;
      }

      const { userId } = await db.account.findFirstOrThrow({ where: { providerId: OIDC, accountId } });
      const body = { userId, seconds: SESSION_SECONDS };
      const session = await library.api.startSession({ body, headers, returnHeaders: true });
      for (const cookie of session.headers.getSetCookie()) c.header('set-cookie', cookie, { append: true });
      return c.redirect(new URL(`${url}${pending.next}`).href);
    },
  };
}

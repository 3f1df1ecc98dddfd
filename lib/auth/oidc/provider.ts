// Talks to the OIDC provider, through openid-client.
import * as client from 'openid-client';
import { proxyFetch } from '@/lib/base/proxy';
import { claimAt, isEmailVerified, type Claims, type GroupRules } from './claims';

const TIMEOUT_SECONDS = 10;

export interface OidcSettings extends GroupRules {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  scopes?: string[];
}

const withoutSlash = (url: string) => url.replace(/\/$/, '');
const formEncode = (text: string) => new URLSearchParams({ '': text }).toString().slice(1);

/** HTTP Basic if the provider takes it, which is the default in OIDC, and otherwise the secret in the body. */
function clientAuthentication({ clientId, clientSecret }: OidcSettings): client.ClientAuth {
  if (!clientSecret) return client.None();
  return (server, metadata, body, headers) => {
    if (server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') === false)
      return client.ClientSecretPost(clientSecret)(server, metadata, body, headers);
    // Not ClientSecretBasic, which also escapes - _ and . and so fails with a provider that does not decode them.
    headers.set('authorization', `Basic ${btoa(`${formEncode(clientId)}:${formEncode(clientSecret)}`)}`);
  };
}

/** Reads the provider's discovery document. */
export async function discover(settings: OidcSettings): Promise<client.Configuration> {
  const issuer = withoutSlash(settings.issuer);
  // Given the document's own URL, the library leaves the issuer to the check below, which forgives a trailing slash.
  const url = new URL(`${issuer}/.well-known/openid-configuration`);
  const provider = await client.discovery(url, settings.clientId, undefined, clientAuthentication(settings), {
    timeout: TIMEOUT_SECONDS,
    [client.customFetch]: (address, init) => proxyFetch(address, init as RequestInit),
    execute: [
      // Without this, the library does not check the ID token's signature.
      client.enableNonRepudiationChecks,
      // The settings allow http only on loopback.
      ...(url.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
  const found = provider.serverMetadata().issuer;
  if (withoutSlash(found) !== issuer) {
    throw new Error(`The provider calls itself ${found}. Set BOOTWATCH_OIDC_ISSUER to that.`);
  }
  return provider;
}

export function scopesFor(provider: client.Configuration, { scopes }: OidcSettings): string[] {
  // Some providers send no groups without this scope, and others refuse a scope that they do not know.
  const groups = provider.serverMetadata().scopes_supported?.includes('groups') ? ['groups'] : [];
  return [...new Set(['openid', ...(scopes ?? ['email', 'profile', ...groups])])];
}

/** Adds what a verified ID token lacks from the userinfo endpoint. */
export async function completeClaims(
  provider: client.Configuration,
  claims: Claims & { sub: string },
  accessToken: string,
  groupsClaims: string[],
): Promise<Claims> {
  const hasEmail = claims.email && isEmailVerified(claims) !== undefined;
  const hasGroups = groupsClaims.every((name) => claimAt(claims, name));
  if (!provider.serverMetadata().userinfo_endpoint || (hasEmail && hasGroups)) return claims;

  const userinfo = await client.fetchUserInfo(provider, accessToken, claims.sub);
  // An address and what vouches for it must come from the same source.
  const { email, email_verified, xms_edov } = hasEmail || !userinfo.email ? claims : userinfo;
  return { ...userinfo, ...claims, email, email_verified, xms_edov };
}

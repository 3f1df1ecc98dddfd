import { z } from 'zod';
import { ADDRESS_CLAIMS, GOOGLE_ISSUER } from '@/lib/auth/oidc/claims';
import type { OidcSettings } from '@/lib/auth/oidc/provider';
import { parse, type Environment } from './parse';

function isIssuer(text: string) {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, search, hash, username, password } = new URL(text);
  const isSafe =
    protocol === 'https:' || (protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(hostname));
  return isSafe && !(search || hash || username || password);
}

const listBetween = (separator: RegExp) => z.string().transform((text) => text.split(separator).filter(Boolean));
const names = listBetween(/\s*,\s*/).optional();

const variables = z.object({
  BOOTWATCH_OIDC_ISSUER: z
    .string()
    .refine(isIssuer, 'must be an https address, such as https://login.example.com/realms/ops (http only on loopback)')
    .transform((text) => text.replace(/\/\.well-known\/openid-configuration$/, ''))
    .optional(),
  BOOTWATCH_OIDC_CLIENT_ID: z.string().optional(),
  BOOTWATCH_OIDC_CLIENT_SECRET: z.string().optional(),
  BOOTWATCH_OIDC_SCOPES: listBetween(/[\s,]+/).optional(),
  BOOTWATCH_OIDC_GROUPS_CLAIM: names,
  BOOTWATCH_OIDC_ADMIN_GROUPS: names,
  BOOTWATCH_OIDC_OPERATOR_GROUPS: names,
  BOOTWATCH_OIDC_VIEWER_GROUPS: names,
});

export const OIDC_VARIABLES = Object.keys(variables.shape);

/** Google's tokens have no groups, so there people get a role by their address or their domain. */
function groupsClaimsOf(issuer: string, given: string[] = []): string[] {
  const isGoogle = new URL(issuer).origin === GOOGLE_ISSUER;
  if (given.length === 0) return isGoogle ? ADDRESS_CLAIMS : ['groups'];
  if (isGoogle && given.includes('groups')) {
    throw new Error(
      'BOOTWATCH_OIDC_GROUPS_CLAIM names groups, but Google sends none. Unset it, and list addresses or domains as the groups.',
    );
  }
  return given;
}

/** Undefined when no variable is set. A partial set-up is refused now, or it would fail only at someone's sign-in. */
export function readOidc(environment: Environment): OidcSettings | undefined {
  const values = parse(variables, environment);
  const [given] = Object.entries(values).find(([, value]) => value !== undefined) ?? [];
  if (!given) return undefined;

  const { BOOTWATCH_OIDC_ISSUER: issuer, BOOTWATCH_OIDC_CLIENT_ID: clientId } = values;
  if (!issuer) throw new Error(`BOOTWATCH_OIDC_ISSUER must be set, since ${given} is.`);
  if (!clientId) throw new Error(`BOOTWATCH_OIDC_CLIENT_ID must be set, since ${given} is.`);
  const groups = {
    admin: values.BOOTWATCH_OIDC_ADMIN_GROUPS ?? [],
    operator: values.BOOTWATCH_OIDC_OPERATOR_GROUPS ?? [],
    viewer: values.BOOTWATCH_OIDC_VIEWER_GROUPS ?? [],
  };
  if (Object.values(groups).flat().length === 0) {
    throw new Error(
      'BOOTWATCH_OIDC_ADMIN_GROUPS, BOOTWATCH_OIDC_OPERATOR_GROUPS or BOOTWATCH_OIDC_VIEWER_GROUPS must name a group, or the provider could let nobody in.',
    );
  }
  return {
    issuer,
    clientId,
    clientSecret: values.BOOTWATCH_OIDC_CLIENT_SECRET,
    scopes: values.BOOTWATCH_OIDC_SCOPES,
    groupsClaims: groupsClaimsOf(issuer, values.BOOTWATCH_OIDC_GROUPS_CLAIM),
    groups,
  };
}

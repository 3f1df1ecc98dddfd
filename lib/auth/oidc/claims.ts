import { accountFields, type OidcRefusal, type UserRole } from '@/lib/contract/people';
import { observedText } from '@/lib/contract/report/fields';

export type Claims = Record<string, unknown>;

export const GOOGLE_ISSUER = 'https://accounts.google.com';

/** The claims that can stand in for groups: someone's address, and the domain of their Google Workspace. */
export const ADDRESS_CLAIMS = ['email', 'hd'];

export interface GroupRules {
  groupsClaims: string[];
  groups: Record<UserRole, string[]>;
}

/** Someone as the provider describes them. They have a role, or a reason why they have none. */
export type Identity = {
  email?: string;
  /** Undefined when the provider does not say. */
  emailVerified?: boolean;
  name: string;
  groups: string[];
} & ({ role: UserRole } | { role?: undefined; refusal: OidcRefusal });

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
export const claimAt = (claims: Claims, name: string): unknown =>
  claims[name] ?? name.split('.').reduce<unknown>((value, key) => Object(value)[key], claims);

/** Undefined when the provider does not say. */
export function isEmailVerified({ iss, email, email_verified: said, xms_edov, hd }: Claims): boolean | undefined {
  // Entra sends no `email_verified`, but can say that the tenant has proved that it owns the address's domain.
  if (said == null) return xms_edov === true || undefined;
  // Some providers send it as a string.
  if (said !== true && said !== 'true') return false;
  // A personal Google account can have a work address, which stays "verified" after its owner has left.
  const isPersonal = iss === GOOGLE_ISSUER && !hd && !/@(gmail|googlemail)\.com$/i.test(String(email));
  return !isPersonal || undefined;
}

/** The provider has left the claim out for its size, and points to where it can be fetched. Entra does so above 200. */
const isWithheld = (claims: Claims, name: string) =>
  Object.hasOwn(Object(claims._claim_names), name) || (name === 'groups' && claims.hasgroups === true);

function whyNoRole(claims: Claims, names: string[]): OidcRefusal {
  if (names.some((name) => isWithheld(claims, name))) return 'too-many-groups';
  if (names.every((name) => ADDRESS_CLAIMS.includes(name))) return 'not-listed';
  const isSent = (name: string) => !ADDRESS_CLAIMS.includes(name) && claimAt(claims, name) != null;
  return names.some(isSent) ? 'no-group' : 'no-groups-sent';
}

function valuesOf(claims: Claims, name: string): string[] {
  return [claimAt(claims, name)].flat().filter((value) => typeof value === 'string');
}

/** The highest role that lists a value of one of these claims. Addresses and domains match in any case. */
function roleFrom(claims: Claims, names: string[], { groups }: GroupRules) {
  const gives = (listed: string[], name: string) => {
    const spelling = (text: string) => (ADDRESS_CLAIMS.includes(name) ? text.toLowerCase() : text);
    return valuesOf(claims, name).some((value) => listed.map(spelling).includes(spelling(value)));
  };
  return (['admin', 'operator', 'viewer'] as const).find((role) => names.some((name) => gives(groups[role], name)));
}

export function identityOf(claims: Claims, rules: GroupRules): Identity {
  const email = accountFields.email.safeParse(claims.email).data;
  const emailVerified = isEmailVerified(claims);
  const person = {
    email,
    emailVerified,
    name: observedText(100).safeParse(claims.name).data || (email?.split('@')[0] ?? ''),
    groups: rules.groupsClaims.flatMap((name) => valuesOf(claims, name)),
  };
  const trusted = rules.groupsClaims.filter((name) => name !== 'email' || emailVerified);
  const role = roleFrom(claims, trusted, rules);
  if (role) return { ...person, role };
  const isListed = roleFrom(claims, rules.groupsClaims, rules);
  return { ...person, refusal: isListed ? 'unverified-email' : whyNoRole(claims, rules.groupsClaims) };
}

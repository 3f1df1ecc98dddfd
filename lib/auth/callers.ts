import type { Pool } from 'pg';
import { coalesce } from '@/lib/base/coalesce';
import { formatMinute } from '@/lib/base/text/wording';
import { EXPIRY_HEADER, expiresSoon, type Caller, type Role } from '@/lib/contract/access';
import type { Binding } from '@/lib/contract/binding';
import { Problem } from '@/lib/contract/problem';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { plainRows } from '@/lib/db/driver';
import type { FormerSecret } from '@/lib/db/generated/client';
import { sql, toMillis, type Sql } from '@/lib/db/sql';
import type { Asked } from './asked';
import { createFindFormerSecret } from './former-secrets';
import type { Sessions } from './sessions';
import { suspensionOf, type Maker } from './suspension';
import { createNoteUse } from './token-use';
import { hashToken, scrubBinding } from './tokens';

const ADMIN_TOKEN_CALLER: Caller = { kind: 'token', name: 'BOOTWATCH_ADMIN_TOKEN', role: 'admin' };

/** A token as seen through one of its two secrets: the current one, or the one that a rotation replaced. */
interface Secret {
  hash: string;
  isPrevious: boolean;
  expiresAt: number | null;
  lastUsedAt: number | null;
  id: string;
  name: string;
  role: Role;
  binding: Binding | null;
  hasReported: boolean;
  paused: boolean;
  makers: Maker[];
}

const millis = (column: Sql) => sql`${toMillis(column)}::float8`;

const MAKERS = sql`(
  SELECT coalesce(json_agg(json_build_object('name', m.name, 'parentId', parent_id, 'user', (
    SELECT json_build_object('role', u.role, 'disabled', disabled, 'refused', refused) FROM users u WHERE u.id = user_id
  )) ORDER BY m.id), '[]') FROM token_makers m WHERE token_id = api_tokens.id)`;

// The subquery hides the list's length from the planner, which would otherwise plan the statement anew for each call.
const loadSecrets = (pool: Pool, hashes: Set<string>) =>
  plainRows<Secret>(
    pool,
    sql`
      SELECT wanted AS hash, wanted <> hash AS "isPrevious", id, name, role, binding,
        ${millis(sql`CASE WHEN wanted = hash THEN expires_at ELSE previous_expires_at END`)} AS "expiresAt",
        ${millis(sql`CASE WHEN wanted = hash THEN last_used_at ELSE previous_last_used_at END`)} AS "lastUsedAt",
        first_report_at IS NOT NULL AS "hasReported", paused, ${MAKERS} AS makers
      FROM unnest((SELECT ${[...hashes]}::text[])) AS wanted JOIN api_tokens ON hash = wanted OR previous_hash = wanted`,
    'secrets',
  );

// Not a field of `Caller`, since `GET /me` returns every field.
const secretOf = new WeakMap<Caller, Secret>();

/** The id of the caller's token, if no report has come from it yet. */
export function unreportedTokenOf(caller: Caller) {
  const secret = secretOf.get(caller);
  return secret?.hasReported ? undefined : secret?.id;
}

export const tokenIdOf = (caller: Caller) => secretOf.get(caller)?.id;

/** Who asks for a change to people or tokens. */
export const askedBy = ({ services, caller }: { services: Asked; caller: Caller }): Asked => ({
  ...services,
  tokenId: tokenIdOf(caller),
  secretHash: secretOf.get(caller)?.hash,
});

function toCaller(secret: Secret): Caller {
  const { name, role, binding, expiresAt } = secret;
  const caller: Caller = { kind: 'token', name: `token:${name}`, role };
  if (binding) caller.binding = scrubBinding(binding);
  if (expiresAt !== null) caller.expiresAt = new Date(expiresAt).toISOString();
  secretOf.set(caller, secret);
  return caller;
}

/** A 401 for a token that is known but revoked, expired or suspended, so that the log and rejections can name it. */
export class RefusedToken extends Problem {
  readonly tokenId: string;
  readonly sender: string;

  constructor({ id, name }: Pick<Secret, 'id' | 'name'>, detail: string) {
    super(401, detail);
    this.tokenId = id;
    this.sender = `token:${name}`;
  }
}

function refusalOfUnknown(former?: FormerSecret) {
  if (!former) return new Problem(401, 'This token is not known: it is mistyped, or this server has no record of it.');
  return new RefusedToken(
    { id: former.tokenId, name: former.name },
    former.revokedAt
      ? `This token was revoked at ${formatMinute(Number(former.revokedAt))} UTC. Ask an admin for a new one.`
      : 'This token was rotated more than once since it had this secret. Use the newest one.',
  );
}

function refuseIfExpired(secret: Secret, now: number) {
  const { expiresAt, isPrevious } = secret;
  if (expiresAt === null || expiresAt > now) return;
  const at = new Date(expiresAt).toISOString();
  throw new RefusedToken(
    secret,
    isPrevious
      ? `This token was rotated, and its old secret expired at ${at}. Use the new one.`
      : `This token expired at ${at}. Ask an admin to rotate it.`,
  );
}

const WAY_BACK = {
  maker: 'Ask an admin to take it over or rotate it.',
  restore: 'Ask an admin to confirm the restore.',
};

function refuseIfSuspended(secret: Secret) {
  const suspension = suspensionOf(secret);
  if (!suspension) return;
  const { cause, reason } = suspension;
  throw new RefusedToken(secret, `This token is suspended. ${reason} ${WAY_BACK[cause]}`);
}

/** Tells a sender, on whatever answer it gets, that its secret will soon stop working. */
export function warnOfExpiry({ expiresAt }: Caller, answer: { setHeader(name: string, value: string): unknown }) {
  if (expiresAt && expiresSoon(expiresAt, serverNow())) answer.setHeader(EXPIRY_HEADER, expiresAt);
}

/** Tells who made a request, or throws a 401. Given `authorization`, a token's request needs no `Headers` built. */
export type Identify = (request: Request, authorization?: string | null) => Promise<Caller>;

export function createIdentify(
  { db, pool }: { db: Db; pool: Pool },
  sessions: Sessions,
  adminToken: string | undefined,
): Identify {
  // Hashes are compared, not tokens, so the time it takes says nothing of the token.
  const adminHash = adminToken && hashToken(adminToken);
  const noteUse = createNoteUse(db);
  const findFormer = createFindFormerSecret(db);

  // Never cached, so that a revoked or suspended token stops at once on every replica.
  const lookUp = coalesce<string, Secret | undefined>(async (hashes) => {
    const secrets = new Map((await loadSecrets(pool, new Set(hashes))).map((secret) => [secret.hash, secret]));
    return hashes.map((hash) => secrets.get(hash));
  });

  return async (request, authorization = request.headers.get('authorization')) => {
    const token = /^Bearer +(\S.*)$/i.exec(authorization ?? '')?.[1];
    if (token === undefined) {
      const user = await sessions.callerOf(request);
      if (!user) throw new Problem(401, 'Sign in, or send a token in the header "Authorization: Bearer TOKEN".');
      return user;
    }
    const hash = hashToken(token);
    if (hash === adminHash) return ADMIN_TOKEN_CALLER;
    const secret = await lookUp(hash);
    if (!secret) throw refusalOfUnknown(await findFormer(hash));
    const now = serverNow();
    refuseIfExpired(secret, now);
    refuseIfSuspended(secret);
    noteUse(secret, now);
    return toCaller(secret);
  };
}

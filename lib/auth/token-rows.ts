import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import type { Token } from '@/lib/contract/access';
import type { Binding } from '@/lib/contract/binding';
import { notFound } from '@/lib/contract/problem';
import type { Tx } from '@/lib/db/client';
import { requireVersion } from '@/lib/db/conflicts';
import type { ApiToken, Prisma } from '@/lib/db/generated/client';
import { suspensionOf } from './suspension';

export const WITH_MAKERS = { makers: { include: { user: true }, orderBy: { id: 'asc' } } } as const;
export type TokenRow = Prisma.ApiTokenGetPayload<{ include: typeof WITH_MAKERS }>;

/** Oldest first. */
export const findTokens = (tx: Tx, where: Prisma.ApiTokenWhereInput) =>
  tx.apiToken.findMany({ where, include: WITH_MAKERS, orderBy: [{ createdAt: 'asc' }, { id: 'asc' }] });

/** `version` is the one that the caller saw, for a change. */
export async function requireToken(tx: Tx, id: string, version?: number): Promise<TokenRow> {
  const [row] = z.uuid().safeParse(id).success ? await findTokens(tx, { id }) : [];
  if (!row) throw notFound('token', id);
  await requireVersion(tx, 'token', toToken(row), version);
  return row;
}

export async function suspendedTokens(tx: Tx) {
  const inDoubt = {
    parentId: null,
    NOT: { user: { is: { role: 'admin' as const, disabled: false, refused: false } } },
  };
  return (await findTokens(tx, { OR: [{ paused: true }, { makers: { some: inDoubt } }] })).filter(suspensionOf);
}

/** Null once the old secret has stopped. A request that waited for the rotation has a `now` from before it. */
export const overlapEndOf = ({ previousExpiresAt: end, rotatedAt }: ApiToken, now: number) =>
  end && end.getTime() > Math.max(now, rotatedAt?.getTime() ?? 0) ? end : null;

/** The last use of either the current or the previous secret. */
export const lastUseOf = ({ lastUsedAt, previousLastUsedAt }: ApiToken) =>
  previousLastUsedAt && (!lastUsedAt || previousLastUsedAt > lastUsedAt) ? previousLastUsedAt : lastUsedAt;

export const toToken = (row: TokenRow): Token => ({
  id: row.id,
  name: row.name,
  role: row.role,
  hint: row.hint,
  binding: row.binding as Binding | null,
  createdBy: row.createdBy,
  createdAt: iso(row.createdAt),
  makers: row.makers.map(({ name }) => name),
  suspension: suspensionOf(row),
  expiresAt: isoOrNull(row.expiresAt),
  lastUsedAt: isoOrNull(lastUseOf(row)),
  rotatedAt: isoOrNull(row.rotatedAt),
  version: row.version,
  previousSecret:
    row.previousHint && row.previousExpiresAt
      ? { hint: row.previousHint, expiresAt: iso(row.previousExpiresAt), lastUsedAt: isoOrNull(row.previousLastUsedAt) }
      : null,
});

/** Viewers read the audit log, so it holds no part of a secret: not even the hint. */
export const auditedOf = ({ name, role, binding, expiresAt }: ApiToken) => ({
  name,
  role,
  binding,
  expiresAt: isoOrNull(expiresAt),
});

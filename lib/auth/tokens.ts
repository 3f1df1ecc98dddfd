import { hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DAY_MS } from '@/lib/base/time';
import {
  EXPIRY_WARNING_MS,
  type CreatedToken,
  type Token,
  type TokenEffects,
  type TokenInput,
  type TokensQuery,
} from '@/lib/contract/access';
import { normalizeBinding, type Binding } from '@/lib/contract/binding';
import type { Page } from '@/lib/contract/page';
import { requireFuture } from '@/lib/contract/problem';
import { scrubLabels } from '@/lib/contract/report/scrub';
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import type { Prisma } from '@/lib/db/generated/client';
import { requireFreeName } from '@/lib/db/names';
import { readCursor, toPage } from '@/lib/db/paging';
import type { Services } from '@/lib/db/services';
import { administerPeople, type Asked } from './asked';
import { keepRevokedSecrets } from './former-secrets';
import { disown, effectsOfDisowning } from './token-effects';
import { makersOfActor } from './token-makers';
import { auditedOf, requireToken, suspendedTokens, toToken, WITH_MAKERS } from './token-rows';

export const hashToken = (token: string) => hash('sha256', token);

export function makeSecret() {
  // The prefix lets secret scanners, and people, know one when they see it.
  const token = `bw_${randomBytes(32).toString('base64url')}`;
  return { token, stored: { hash: hashToken(token), hint: token.slice(-4) } };
}

/** A report's labels are scrubbed of secrets, so a binding's must be too, or they would not match. */
export const scrubBinding = (binding: Binding): Binding =>
  binding.labels ? { ...binding, labels: scrubLabels(binding.labels) } : binding;

export const createToken = (asked: Asked, { name, role, binding, expiresAt }: TokenInput): Promise<CreatedToken> =>
  administerPeople(asked, async (work) => {
    await requireFreeName(work.tx, 'api_tokens', name);
    const { token, stored } = makeSecret();
    const row = await work.tx.apiToken.create({
      data: {
        ...stored,
        name,
        role,
        binding: binding ? scrubBinding(normalizeBinding(binding)) : undefined,
        expiresAt: expiresAt ? new Date(requireFuture('expiresAt', expiresAt, work.now)) : null,
        createdBy: work.actor,
        createdAt: new Date(work.now),
        makers: { create: await makersOfActor(work) },
      },
      include: WITH_MAKERS,
    });
    await recordAudit(work, { action: 'token.create', target: row.id, after: auditedOf(row) });
    return { ...toToken(row), token };
  });

export const previewDisowning = async (db: Tx, id: string): Promise<TokenEffects> =>
  effectsOfDisowning(db, await requireToken(db, id));

export const revokeToken = (asked: Asked, id: string, version?: number): Promise<void> =>
  administerPeople(asked, async (work) => {
    const row = await requireToken(work.tx, id, version);
    await recordAudit(work, { action: 'token.revoke', target: id, before: auditedOf(row) });
    await disown(work, row);
    await keepRevokedSecrets(work.tx, row, work.now);
    await work.tx.apiToken.delete({ where: { id } });
  });

function expiringAround(now: number): Prisma.ApiTokenWhereInput {
  const soon = new Date(now + EXPIRY_WARNING_MS);
  return {
    OR: [
      { expiresAt: { gt: new Date(now - EXPIRY_WARNING_MS), lte: soon } },
      { previousExpiresAt: { gt: new Date(now), lte: soon }, previousLastUsedAt: { gt: new Date(now - DAY_MS) } },
    ],
  };
}

/** Newest first. */
export async function listTokens(
  { db, now }: Services,
  { limit, cursor, expiring, suspended }: TokensQuery,
): Promise<Page<Token>> {
  const where = {
    ...(expiring && expiringAround(now)),
    ...(suspended && { id: { in: (await suspendedTokens(db)).map(({ id }) => id) } }),
  };
  const after = readCursor(cursor, z.tuple([z.iso.datetime(), z.uuid()]));
  const older = after ? { OR: [{ createdAt: { lt: after[0] } }, { createdAt: after[0], id: { lt: after[1] } }] } : {};
  const [rows, count] = await Promise.all([
    db.apiToken.findMany({
      where: { AND: [where, older] },
      include: WITH_MAKERS,
      orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
      take: limit + 1,
    }),
    db.apiToken.count({ where }),
  ]);
  return toPage({ rows, count, limit }, ({ createdAt, id }) => [createdAt, id], toToken);
}

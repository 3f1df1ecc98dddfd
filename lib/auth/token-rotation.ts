import { iso } from '@/lib/base/time';
import type { CreatedToken, RotationInput } from '@/lib/contract/access';
import { Problem, requireFuture } from '@/lib/contract/problem';
import { recordAudit } from '@/lib/db/audit';
import type { ApiToken } from '@/lib/db/generated/client';
import { administerPeople, type Asked } from './asked';
import { keepReplacedSecret } from './former-secrets';
import { suspensionOf } from './suspension';
import { disown } from './token-effects';
import { joinMakers } from './token-makers';
import { auditedOf, lastUseOf, overlapEndOf, requireToken, toToken, WITH_MAKERS } from './token-rows';
import { makeSecret } from './tokens';

const LATEST_TIME = Date.UTC(9999, 11, 31);

/** Unless told otherwise, the new secret lives as long as the last one was meant to. */
function nextExpiry({ expiresAt, rotatedAt, createdAt }: ApiToken, given: RotationInput['expiresAt'], now: number) {
  if (given) return new Date(requireFuture('expiresAt', given, now));
  if (given === null || !expiresAt) return null;
  return new Date(Math.min(now + expiresAt.getTime() - (rotatedAt ?? createdAt).getTime(), LATEST_TIME));
}

export const rotateToken = (asked: Asked, id: string, input: RotationInput): Promise<CreatedToken> =>
  administerPeople(asked, async (work) => {
    const { tx, now } = work;
    const before = await requireToken(tx, id, input.version);
    const hasOverlap = input.overlapSeconds > 0;
    if (hasOverlap && suspensionOf(before)) {
      throw new Problem(
        409,
        'This token is suspended, and an overlap would bring its old secret back. Rotate it with none, or take it over first.',
      );
    }
    // A token has two secrets at most. A repeated call must not cut off the senders that still have the first.
    const overlapEnd = overlapEndOf(before, now);
    if (hasOverlap && overlapEnd) {
      throw new Problem(
        409,
        `The secret that the last rotation replaced works until ${iso(overlapEnd)}. End that overlap first.`,
      );
    }
    const expiresAt = nextExpiry(before, input.expiresAt, now);
    const ends = [now + input.overlapSeconds * 1000, before.expiresAt?.getTime(), expiresAt?.getTime()];
    const previousExpiresAt = new Date(Math.min(...ends.filter((end) => end !== undefined)));
    // Whoever rotates a token learns its secret, and with no overlap nobody else knows one.
    await joinMakers(work, before, { alone: !hasOverlap });
    await keepReplacedSecret(tx, before);
    const { token, stored } = makeSecret();
    const after = await tx.apiToken.update({
      where: { id },
      data: {
        ...stored,
        expiresAt,
        lastUsedAt: lastUseOf(before),
        rotatedAt: new Date(now),
        previousHash: before.hash,
        previousHint: before.hint,
        previousExpiresAt,
        previousLastUsedAt: null,
      },
      include: WITH_MAKERS,
    });
    await recordAudit(work, {
      action: 'token.rotate',
      target: id,
      before: auditedOf(before),
      after: { ...auditedOf(after), overlapUntil: hasOverlap ? iso(previousExpiresAt) : null },
    });
    if (!hasOverlap) await disown(work, before);
    return { ...toToken(after), token };
  });

/** Stops the old secret now. Changes nothing if it has stopped already. */
export const endOverlap = (asked: Asked, id: string, version?: number): Promise<void> =>
  administerPeople(asked, async (work) => {
    const row = await requireToken(work.tx, id, version);
    const overlapEnd = overlapEndOf(row, work.now);
    if (!overlapEnd) return;
    const previousExpiresAt = new Date(work.now);
    await work.tx.apiToken.update({ where: { id }, data: { previousExpiresAt, version: { increment: 1 } } });
    await recordAudit(work, {
      action: 'token.end-overlap',
      target: id,
      before: { name: row.name, overlapUntil: iso(overlapEnd) },
      after: { name: row.name, overlapUntil: iso(previousExpiresAt) },
    });
  });

// What a change to a maker does to their tokens. A preview and the change itself ask the same question.
import type { TokenEffects } from '@/lib/contract/access';
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import type { Changing } from './asked';
import { withdrawLinksBy } from './links';
import { suspensionByMaker, type Standing } from './suspension';
import { findTokens, toToken, type TokenRow } from './token-rows';

type MakerRow = TokenRow['makers'][number];

async function effectsOf(tx: Tx, who: { userId: string } | { parentId: string }, next: (maker: MakerRow) => MakerRow) {
  const effects: TokenEffects = { suspendedTokens: [], resumedTokens: [] };
  for (const before of await findTokens(tx, { makers: { some: who } })) {
    const after = { ...before, makers: before.makers.map(next) };
    const [was, is] = [suspensionByMaker(before), suspensionByMaker(after)];
    if (is && !was) effects.suspendedTokens.push(toToken(after));
    if (was && !is && !after.paused) effects.resumedTokens.push(toToken(after));
  }
  return effects;
}

export const effectsOfStanding = (tx: Tx, userId: string, standing: Standing) =>
  effectsOf(tx, { userId }, (maker) =>
    maker.user?.id === userId ? { ...maker, user: { ...maker.user, ...standing } } : maker,
  );

export const effectsOfRevoking = (tx: Tx, parentId: string) =>
  effectsOf(tx, { parentId }, (maker) => (maker.parentId === parentId ? { ...maker, parentId: null } : maker));

export async function recordEffects(work: Changing, { suspendedTokens, resumedTokens }: TokenEffects) {
  await recordAudit(
    work,
    ...suspendedTokens.map(({ id, name, suspension }) => ({
      action: 'token.suspend',
      target: id,
      after: { name, reason: suspension?.reason },
    })),
    ...resumedTokens.map(({ id, name }) => ({ action: 'token.resume', target: id, after: { name } })),
  );
  for (const { name, role } of suspendedTokens) if (role === 'admin') await withdrawLinksBy(work, `token:${name}`);
}

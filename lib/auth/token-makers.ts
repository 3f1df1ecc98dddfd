import type { Token } from '@/lib/contract/access';
import { recordAudit } from '@/lib/db/audit';
import type { TokenMaker } from '@/lib/db/generated/client';
import { administerPeople, type Asked, type Changing } from './asked';
import { withdrawLinksBy } from './links';
import { authorsOf } from './token-effects';
import { requireToken, toToken, type TokenRow } from './token-rows';

type NewMaker = Pick<TokenMaker, 'name' | 'userId' | 'parentId'>;

/** The makers to record for the actor: a user, or a token and its own makers. None for BOOTWATCH_ADMIN_TOKEN. */
export async function makersOfActor({ tx, actor: name, tokenId }: Changing): Promise<NewMaker[]> {
  if (tokenId) {
    const inherited = (await requireToken(tx, tokenId)).makers;
    const copies = inherited.map(({ name, userId, parentId }) => ({ name, userId, parentId }));
    return [...copies, { name, userId: null, parentId: tokenId }];
  }
  const person = await tx.user.findUnique({ where: { email: name } });
  return person ? [{ name, userId: person.id, parentId: null }] : [];
}

/** Makes the actor a maker of the token: beside those that it has, or in their place. */
export async function joinMakers(work: Changing, { id, makers }: TokenRow, { alone }: { alone: boolean }) {
  const isThere = ({ userId, parentId }: NewMaker) =>
    parentId === id || (!alone && makers.some((maker) => maker.userId === userId && maker.parentId === parentId));
  const create = (await makersOfActor(work)).filter((maker) => !isThere(maker));
  const data = alone ? { paused: false, makers: { deleteMany: {}, create } } : { makers: { create } };
  await work.tx.apiToken.update({ where: { id }, data: { ...data, version: { increment: 1 } } });
}

/** The token keeps its secret, and from now on depends on the actor alone. The tokens that it made keep their makers. */
export const takeOverToken = (asked: Asked, id: string, version?: number): Promise<Token> =>
  administerPeople(asked, async (work) => {
    const row = await requireToken(work.tx, id, version);
    await joinMakers(work, row, { alone: true });
    const token = toToken(await requireToken(work.tx, id));
    const [before, after] = [toToken(row), token].map(({ name, makers }) => ({ name, makers }));
    await recordAudit(work, { action: 'token.take-over', target: id, before, after });
    // The former makers may still hold invitations and reset links that this token made.
    await withdrawLinksBy(work, authorsOf([row]));
    return token;
  });

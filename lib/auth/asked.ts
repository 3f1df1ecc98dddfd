import { Problem } from '@/lib/contract/problem';
import type { Db, Tx } from '@/lib/db/client';
import { inTransaction, type AroundWork } from '@/lib/db/transaction';
import { suspensionOf, type Standing } from './suspension';
import { findTokens, overlapEndOf, type TokenRow } from './token-rows';

/** The context of a request to change users or tokens. */
export interface Asked {
  db: Db;
  actor: string;
  /** Set if the actor is a stored token, whose name a revoked or an old token may share. */
  tokenId?: string;
  /** The hash of the secret that the token sent. */
  secretHash?: string;
  now: number;
  aroundWork?: AroundWork;
}

/** The same, inside the transaction. */
export type Changing = Omit<Asked, 'db'> & { tx: Tx };

/** A transaction under a table lock, so that changes to users and tokens run one at a time across replicas. */
export const changePeople = <Result>(asked: Asked, change: (work: Changing) => Promise<Result>) =>
  inTransaction(asked, async (work) => {
    await work.tx.$executeRaw`LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE`;
    return change(work);
  });

export const isActiveAdmin = ({ role, disabled }: Pick<Standing, 'role' | 'disabled'>) => role === 'admin' && !disabled;

async function hasLostRights({ tx, actor, tokenId, secretHash, now }: Changing) {
  const isReplaced = (row: TokenRow) =>
    !!secretHash && secretHash !== row.hash && !(secretHash === row.previousHash && overlapEndOf(row, now));
  if (tokenId) return (await findTokens(tx, { id: tokenId })).every((row) => suspensionOf(row) ?? isReplaced(row));
  const person = await tx.user.findUnique({ where: { email: actor } });
  return person && !isActiveAdmin(person);
}

/** `changePeople` for admins. It checks the caller again, who may have lost access while waiting for the lock. */
export const administerPeople: typeof changePeople = (asked, change) =>
  changePeople(asked, async (work) => {
    if (await hasLostRights(work)) throw new Problem(403, `${work.actor} is no longer an admin.`);
    return change(work);
  });

// The hashes of secrets that have stopped working for good are kept, so that a refusal can name their token.
import { coalesce } from '@/lib/base/coalesce';
import type { Db, Tx } from '@/lib/db/client';
import type { ApiToken, FormerSecret } from '@/lib/db/generated/client';

const keep = (tx: Tx, { id: tokenId, name }: ApiToken, hashes: (string | null)[]) =>
  tx.formerSecret.createMany({ data: hashes.flatMap((hash) => (hash ? { hash, tokenId, name } : [])) });

/** Call it before a rotation overwrites the previous secret. */
export const keepReplacedSecret = (tx: Tx, token: ApiToken) => keep(tx, token, [token.previousHash]);

export async function keepRevokedSecrets(tx: Tx, token: ApiToken, now: number) {
  await keep(tx, token, [token.hash, token.previousHash]);
  await tx.formerSecret.updateMany({ where: { tokenId: token.id }, data: { revokedAt: new Date(now) } });
}

/** A fleet whose token was revoked asks all at once, so its lookups share a statement. */
export const createFindFormerSecret = (db: Db) =>
  coalesce<string, FormerSecret | undefined>(async (hashes) => {
    const rows = await db.formerSecret.findMany({ where: { hash: { in: [...new Set(hashes)] } } });
    return hashes.map((hash) => rows.find((row) => row.hash === hash));
  });

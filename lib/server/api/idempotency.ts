// Makes a change that is sent twice only once, as in the IETF's draft-ietf-httpapi-idempotency-key-header. The key is
// stored in the change's own transaction: a refusal leaves no key, and no crash can leave a change without one.
import { createHmac, randomUUID } from 'node:crypto';
import { askedBy } from '@/lib/auth/callers';
import { HOUR_MS } from '@/lib/base/time';
import { IDEMPOTENCY_HEADER, KEY_LIFETIME_HOURS } from '@/lib/contract/idempotency';
import { Problem } from '@/lib/contract/problem';
import type { Tx } from '@/lib/db/client';
import type { IdempotencyKey } from '@/lib/db/generated/client';
import { keyFor, sealJson, unsealJson } from '@/lib/db/sealing';
import { instant } from '@/lib/db/sql';
import type { AroundWork } from '@/lib/db/transaction';
import type { Call, Route } from './route';

/** A request that has stored its key but no answer for this long is taken to have died. */
const ANSWER_WITHIN_MS = 10 * 60_000;

/** Reports need no key, since sending them again changes nothing. */
export const takesIdempotencyKey = ({ method, permission, download }: Route) =>
  method !== 'get' && (permission === 'triage' || permission === 'administer') && !download;

/** The draft puts the key in double quotes, and most clients leave them out. */
function parseKey(header: string) {
  const key = /^("?)([!#-+\--[\]-~]{1,255})\1$/.exec(header)?.[2];
  if (key) return key;
  throw new Problem(
    400,
    `The header ${IDEMPOTENCY_HEADER} must be one key, such as a UUID: 1 to 255 ASCII characters, with no space, comma, quote or backslash.`,
  );
}

/** Thrown to roll back a request whose key another has stored first. */
class KeyTaken extends Error {}

/** The key's row, and the cipher key for its answer. Both need the caller's key as well as the server's secret. */
async function identify(header: string, route: Route, call: Call<unknown, unknown>) {
  const serverKey = keyFor('bootwatch idempotency keys', call.installation.secret);
  // A token's name need not be unique, and whoever has its next secret may be someone else.
  const owner = [askedBy(call).secretHash ?? call.caller.name, parseKey(header)];
  const hashOf = (...parts: unknown[]) => createHmac('sha256', serverKey).update(JSON.stringify([owner, ...parts]));
  // The handler words the refusal of an upload that cannot be read.
  const upload = route.upload && (await call.readUpload().catch(() => undefined));
  return {
    id: hashOf('id').digest('hex'),
    fingerprint: hashOf(route.method, route.path, call.id, [...call.parameters].sort(), call.body)
      .update(upload ?? '')
      .digest('hex'),
    cipherKey: hashOf('answer').digest(),
  };
}

function storedAnswer(row: IdempotencyKey, { fingerprint, cipherKey }: Identity, now: number) {
  if (row.fingerprint !== fingerprint) {
    throw new Problem(422, `This ${IDEMPOTENCY_HEADER} was used for a different request. Give each change a new key.`);
  }
  const stored = row.answer && unsealJson<{ result: unknown }>(row.answer, cipherKey);
  if (stored) return stored.result;
  if (!row.isAnswered && row.createdAt.getTime() > now - ANSWER_WITHIN_MS) {
    throw new Problem(409, 'This request is still being carried out. Send it again shortly.', { isUnderWay: true });
  }
  throw new Problem(410, 'This request was carried out before, and its answer is no longer kept. It was not repeated.');
}

type Identity = Awaited<ReturnType<typeof identify>>;

/** Runs the route's handler, unless a request with this key has done so. Then it returns what that one got. */
export async function handleOnce(header: string, route: Route, call: Call<unknown, unknown>, onReplay: () => void) {
  const { db, now } = call.services;
  const identity = await identify(header, route, call);
  const { id, fingerprint, cipherKey } = identity;
  const requestId = randomUUID();
  const oldest = now - KEY_LIFETIME_HOURS * HOUR_MS;
  let stored: { result: unknown } | undefined;

  /** It waits for another transaction that has claimed the key, and fails if that one commits. */
  async function claim(tx: Tx) {
    const claimed = await tx.$executeRaw`
      INSERT INTO idempotency_keys AS k (id, fingerprint, request_id, is_answered, created_at)
      VALUES (${id}, ${fingerprint}, ${requestId}, false, ${instant(now)})
      ON CONFLICT (id) DO UPDATE SET fingerprint = excluded.fingerprint, request_id = excluded.request_id,
        answer = NULL, is_answered = false, created_at = excluded.created_at
      WHERE k.request_id = excluded.request_id OR k.created_at < ${instant(oldest)}`;
    if (claimed === 0) throw new KeyTaken();
    stored = undefined;
  }

  async function store(tx: Tx, result: unknown) {
    const data = { answer: sealJson({ result }, cipherKey), isAnswered: true };
    await tx.idempotencyKey.update({ where: { id }, data, select: { id: true } });
    stored = { result };
  }

  const aroundWork: AroundWork = async (tx, work) => {
    await claim(tx);
    const result = await work();
    // Most transactions return the route's answer, which is then committed with the change.
    if (!route.response || route.response.safeParse(result).success) await store(tx, result);
    return result;
  };

  const findEarlier = () =>
    db.idempotencyKey.findUnique({
      where: { id, requestId: { not: requestId }, createdAt: { gte: new Date(oldest) } },
    });

  function replay(row: IdempotencyKey) {
    const result = storedAnswer(row, identity, now);
    onReplay();
    return result;
  }

  const earlier = await findEarlier();
  if (earlier) return replay(earlier);
  try {
    const result = await route.handle({ ...call, services: { ...call.services, aroundWork } });
    if (!stored || stored.result !== result) await db.$transaction((tx) => claim(tx).then(() => store(tx, result)));
    return result;
  } catch (error) {
    // The same request may have committed meanwhile. That can also be why this one was refused.
    const twin = (error instanceof KeyTaken || error instanceof Problem) && (await findEarlier());
    if (twin) return replay(twin);
    throw error;
  }
}

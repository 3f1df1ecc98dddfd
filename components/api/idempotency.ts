// Tells when a change is one that this tab has already sent, so that the server makes it only once.
import { createStore } from '@/components/ui/store';
import { keep, readKept } from '@/components/ui/tab-storage';
import { MINUTE_MS } from '@/lib/base/time';
import { digestOf } from './digest';

const nameOf = (change: string) => `key of ${digestOf(change)}`;

/** After this long, the same change is more likely meant again than retried. */
const RETRY_WITHIN_MS = 30 * MINUTE_MS;

/** The same key for the same change until `forgetKey`, even after a reload. */
export function keyOf(change: string) {
  const last = readKept<{ key: string; at: number }>(nameOf(change));
  const isRetry = last && Date.now() - last.at < RETRY_WITHIN_MS;
  const key = isRetry ? last.key : crypto.getRandomValues(new Uint32Array(4)).join('-');
  keep(nameOf(change), { key, at: Date.now() });
  return key;
}

export const forgetKey = (change: string) => keep(nameOf(change), undefined);

const underWay = createStore<{ change: string; since: number; answer: Promise<unknown> }[]>([]);

/** Starts a change, or joins the same one if it is still under way. */
export function joinOrStart<Answer>(change: string, start: () => Promise<Answer>) {
  const same = underWay.get().find((each) => each.change === change);
  if (same) return same.answer as Promise<Answer>;
  const answer = start().finally(() => underWay.set(underWay.get().filter((each) => each.change !== change)));
  underWay.set([...underWay.get(), { change, since: performance.now(), answer }]);
  return answer;
}

/** Whether a change that began after this `performance.now()` still waits for its answer. */
export const useIsSaving = (after: number) => underWay.useValue().some(({ since }) => since >= after);

/** The answers that changes which began after this `performance.now()` still wait for. */
export const awaitedAnswers = (after: number) =>
  underWay.get().flatMap(({ since, answer }) => (since >= after ? [answer] : []));

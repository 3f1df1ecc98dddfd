// An allowlist file can have tens of thousands of entries, and other requests must not wait for work on all of them.
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A report's commit waits for one stretch at each of its round trips to the database. */
const MAX_STRETCH_MS = 1;

/** As `forEach`, but it yields to the event loop after each stretch. */
export async function forEachYielding<Item>(items: Iterable<Item>, each: (item: Item) => void): Promise<void> {
  let deadline = performance.now() + MAX_STRETCH_MS;
  for (const item of items) {
    each(item);
    if (performance.now() < deadline) continue;
    await nextTurn();
    deadline = performance.now() + MAX_STRETCH_MS;
  }
  // Otherwise the end of this loop and the start of the next would add up.
  await nextTurn();
}

export async function mapYielding<Item, Result>(items: Iterable<Item>, each: (item: Item) => Result) {
  const results: Result[] = [];
  await forEachYielding(items, (item) => results.push(each(item)));
  return results;
}

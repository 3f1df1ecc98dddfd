import { setImmediate as nextTurn } from 'node:timers/promises';

// About 10 ms of work. A page needs several turns of the event loop, and in a storm each would wait for a whole batch.
const ITEMS_A_TURN = 50;

/** As `map`, but other requests get a turn in between. */
export async function mapInTurns<Item, Result>(items: Item[], each: (item: Item, index: number) => Result) {
  const results: Result[] = [];
  for (const item of items) {
    if (results.length > 0 && results.length % ITEMS_A_TURN === 0) await nextTurn();
    results.push(each(item, results.length));
  }
  return results;
}

import { keyOf, sumOf, type Tally } from './tally';

export const CAUSES_PER_SENDER = 20;
/** Of those with a known token. All the others are one sender more, whose room is its own. */
export const MAX_SENDERS = 200;
export const OTHER_CAUSES = 'Other causes, too many to list.';

/** Rejections that are yet to be written, in bounded memory. */
export class Pending {
  private readonly senders = new Map<string | null, Map<string, Tally>>();

  add(tally: Tally) {
    let causes = this.senders.get(tally.sender);
    if (!causes) {
      const named = this.senders.size - Number(this.senders.has(null));
      if (tally.sender !== null && named >= MAX_SENDERS) return;
      this.senders.set(tally.sender, (causes = new Map<string, Tally>()));
    }
    // There is one of these for each route, status and unit, which a sender cannot invent.
    if (causes.size >= CAUSES_PER_SENDER - 1 && !causes.has(keyOf(tally))) tally = { ...tally, cause: OTHER_CAUSES };
    const key = keyOf(tally);
    causes.set(key, sumOf(causes.get(key), tally));
  }

  /** Empties it. */
  take(): Tally[] {
    const tallies = [...this.senders.values()].flatMap((causes) => [...causes.values()]);
    this.senders.clear();
    return tallies;
  }
}

import { MAX_REJECTED_ADDRESSES, type RejectionGroup } from '@/lib/contract/rejections';

interface AddressTally {
  address: string;
  count: number;
  lastAt: number;
}

/** The refusals of one sender for one cause. */
export interface Tally extends Omit<RejectionGroup, 'id' | 'address' | 'addresses' | 'firstAt' | 'lastAt'> {
  /** Latest first. */
  addresses: AddressTally[];
  firstAt: number;
  lastAt: number;
}

/** The same fault at another line, or in another item of a list, is the same cause. */
export const withoutPlace = (cause: string) =>
  cause.replace(/\b(line) \d[\d,]*\b/gi, '$1').replace(/\.\d+(?=[. "])/g, '.*');

export const keyOf = ({ sender, tokenId, route, status, unit, cause }: Tally) =>
  JSON.stringify([sender, tokenId, route, status, unit, withoutPlace(cause)]);

function joinAddresses(addresses: AddressTally[]): AddressTally[] {
  const joined = new Map<string, AddressTally>();
  for (const each of addresses.sort((one, other) => other.lastAt - one.lastAt)) {
    const later = joined.get(each.address);
    joined.set(each.address, later ? { ...later, count: later.count + each.count } : each);
  }
  return [...joined.values()].slice(0, MAX_REJECTED_ADDRESSES);
}

/** Adds up two tallies with one key. */
export function sumOf(known: Tally | undefined, tally: Tally): Tally {
  if (!known) return tally;
  const [older, newer] = known.lastAt <= tally.lastAt ? [known, tally] : [tally, known];
  return {
    ...newer,
    count: older.count + newer.count,
    subject: newer.subject ?? older.subject,
    addresses: joinAddresses([...newer.addresses, ...older.addresses]),
    firstAt: Math.min(older.firstAt, newer.firstAt),
  };
}

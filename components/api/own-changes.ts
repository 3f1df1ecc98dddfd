import { createStore } from '@/components/ui/store';

const counts = { all: createStore(0), besidesTriage: createStore(0) };

export const TRIAGE_KEY = 'triage';

/** Called once the lists show a change that was made in this tab. */
export function countOwnChange(isTriage: boolean) {
  for (const count of isTriage ? [counts.all] : Object.values(counts)) count.set(count.get() + 1);
}

export const useOwnChanges = (which: keyof typeof counts) => counts[which].useValue();

// Entries may be kept under a name that many files share, such as `allowlist.yaml`. They are all from the one that was
// applied last, and only their likeness to a file tells whether it is that one.
import type { Match } from '@/lib/contract/allowlist';
import { identityOf } from './terms';

interface Said {
  match: unknown;
  reason: string;
}

const LEAST_SHARE_IN_COMMON = 0.5;

const matchOf = ({ match }: Said) => identityOf(match as Match);
const wordsOf = (entry: Said) => matchOf(entry) + entry.reason;

/** True if the file would prune none of them, or if half of all that the two say is the same, word for word. */
export function cameFromFile(stored: Said[], lines: Said[]): boolean {
  const matches = new Set(lines.map(matchOf));
  if (stored.every((entry) => matches.has(matchOf(entry)))) return true;
  const words = new Set(lines.map(wordsOf));
  const inCommon = new Set(stored.map(wordsOf).filter((each) => words.has(each))).size;
  return inCommon >= LEAST_SHARE_IN_COMMON * new Set([...matches, ...stored.map(matchOf)]).size;
}

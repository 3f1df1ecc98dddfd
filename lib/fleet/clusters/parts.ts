// Which parts of a controller report have arrived. Pure.
import type { ControllerReport } from '@/lib/contract/report/controller';

interface Series {
  id: string;
  at: number;
  count: number;
  hasStates: boolean;
  /** The indexes that have not arrived. */
  missing: number[];
}

/** The newest report in parts from each kind of sender: a watcher's reports do not make up for half a file. */
export type ReportsInParts = Partial<Record<'file' | 'live', Series>>;

/** A newer report takes the place of an unfinished one, unless it has only writes and that one had states. */
export function withArrival(before: ReportsInParts | undefined, report: ControllerReport, at: number) {
  const { part, states, conditions, fromFile } = report;
  const sender = fromFile ? 'file' : 'live';
  const last = before?.[sender];
  const without = (series: Series) => ({ ...series, missing: series.missing.filter((each) => each !== part?.index) });
  if (last && part?.id === last.id) return { ...before, [sender]: without(last) };

  // A watcher sends its conditions with all of its states, of which there may now be none.
  const isFullView = part?.hasStates || states?.length || (!fromFile && conditions?.length);
  const lacksStates = last?.hasStates && last.missing.length > 0 && !isFullView;
  if (last && (at < last.at || lacksStates)) return before;
  if (!part) return last?.missing.length ? { ...before, [sender]: { ...last, missing: [] } } : before;
  const { id, count, hasStates } = part;
  return { ...before, [sender]: without({ id, at, count, hasStates, missing: [...Array(count).keys()] }) };
}

export const unfinishedIn = (parts: ReportsInParts = {}) =>
  Object.values(parts).filter(({ missing }) => missing.length > 0);

// A refusal comes after rows were made, and names joined, for the report. So the commit is rolled back and runs again
// without it: nothing of it stays, and a commit without refusals pays nothing.
import type { FieldError } from '@/lib/contract/problem';
import { foldReport, type Arrived } from '../fold';
import { mapInTurns } from '../turns';
import type { Workset } from '../workset';
import { refusalOf } from './subject';

type Folded = ReturnType<typeof foldReport>;

class Refused extends Error {
  /** By position in the batch. */
  constructor(readonly refusals: Map<number, FieldError>) {
    super('Some reports are outside the binding of their token.');
  }
}

/** Folds a batch whose subjects are locked. Throws, to `withoutRefused`, if a token may not send one of its reports. */
export async function foldPermitted(work: Workset, batch: Arrived[]): Promise<Folded[]> {
  const refusals = new Map<number, FieldError>();
  const outcomes = await mapInTurns(batch, (arrived, index) => {
    const refusal = arrived.binding && refusalOf(work, arrived.report, arrived.binding);
    if (!refusal) return foldReport(work, arrived);
    refusals.set(index, refusal);
  });
  if (refusals.size > 0) throw new Refused(refusals);
  return outcomes.filter((outcome) => outcome !== undefined);
}

/** Runs `commit`, a whole transaction, until it refuses nothing. Returns each report's outcome, or its refusal. */
export async function withoutRefused(
  batch: Arrived[],
  commit: (batch: Arrived[]) => Promise<Folded[]>,
): Promise<(Folded | FieldError)[]> {
  try {
    return batch.length > 0 ? await commit(batch) : [];
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const permitted = batch.filter((_, index) => !error.refusals.has(index));
    const outcomes = (await withoutRefused(permitted, commit)).values();
    return batch.flatMap((_, index) => error.refusals.get(index) ?? outcomes.next().value ?? []);
  }
}

import { hasPassed, type CheckContext, type Result, type Results } from './result';
import { DEFAULT_THRESHOLDS } from './thresholds';

/** `open` is the results whose failures are the subject's open findings. */
export const aContext = ({ open, ...overrides }: Partial<CheckContext> & { open?: Results } = {}): CheckContext => ({
  thresholds: DEFAULT_THRESHOLDS,
  labels: {},
  // Evidence comes back from the database, as JSON.
  openFindings: (check) => JSON.parse(JSON.stringify(open?.get(check)?.failures ?? [])),
  ...overrides,
});

/** `pass`, `unknown`, or each failure's cause and severity. */
export function verdictOf(result: Result): string {
  if (hasPassed(result)) return 'pass';
  return (
    result.failures.map(({ cause, severity }) => `${cause} ${severity}`).join(', ') || (result.endsAs ?? 'unknown')
  );
}

/** Every run of the property tests tries the same cases. */
export const SEEDED = { seed: 20_260_131, numRuns: 300 };

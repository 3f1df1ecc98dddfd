import type { Failure, Result } from '../result';

export type Ending = NonNullable<Result['endsAs']> | 'fixed';

export interface Verdicts<Evidence extends object = object> {
  failures: Failure<Evidence>[];
  /** By key, how a finding that is open ends. */
  endings: Map<string, Ending>;
}

/** A result has one way to end findings, so each way gets its own. */
export const resultsOf = ({ failures, endings }: Verdicts): Result[] => [
  ...[...new Set(endings.values())].map((ending) => ({
    failures: [],
    passes: [...endings.keys()].filter((key) => endings.get(key) === ending),
    ...(ending !== 'fixed' && { endsAs: ending }),
  })),
  { failures, passes: [] },
];

import { hideSecrets } from '@/lib/base/secrets';
import { clip } from '@/lib/base/text/wording';
import type { Rejection } from '@/lib/contract/ingest';
import type { Problem } from '@/lib/contract/problem';
import type { RejectionGroup } from '@/lib/contract/rejections';
import { withoutPlace } from './tally';

type Cause = Pick<RejectionGroup, 'cause' | 'unit' | 'count' | 'subject'>;

const MAX_CAUSE_LENGTH = 400;
const MAX_SUBJECT_LENGTH = 256;

const storable = (text: string, max: number) => clip(hideSecrets(text), max).toWellFormed().replaceAll('\0', '\u2400');

/** The reports that a refusal names one by one. None, if it is of the whole request. */
export const rejectedIn = ({ fields }: Problem) => (fields.rejected ?? []) as Rejection[];

/** Made from the answer alone, which names fields but quotes no value. `subject` stands in where it names none. */
export function causesOf(problem: Problem, subject: string | null): Cause[] {
  const causes = new Map<string, Cause>();
  function add(cause: string, unit: Cause['unit'], sample: string | null) {
    const key = withoutPlace(cause);
    const first = causes.get(key) ?? { cause, unit, count: 0, subject: sample };
    causes.set(key, { ...first, count: first.count + 1, subject: first.subject ?? sample });
  }
  const rejected = rejectedIn(problem);
  for (const each of rejected) add(`${each.path || 'The report'} ${each.message}.`, 'report', each.subject ?? subject);
  if (rejected.length === 0) add(problem.message, 'request', subject);
  return [...causes.values()].map((each) => ({
    ...each,
    cause: storable(each.cause, MAX_CAUSE_LENGTH),
    subject: each.subject && storable(each.subject, MAX_SUBJECT_LENGTH),
  }));
}

import { z } from 'zod';

export const fieldError = z.object({ path: z.string(), message: z.string() });
export type FieldError = z.infer<typeof fieldError>;

export const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    errors: z.array(fieldError).optional(),
    current: z.unknown().optional().meta({ description: 'In a 409 for an old `version`: the thing as it is now.' }),
    changedBy: z.string().nullish().meta({ description: 'Who changed it last, beside `current`.' }),
    isUnderWay: z.boolean().optional().meta({ description: 'In a 409: a request with this key has not ended yet.' }),
  })
  .meta({ id: 'Problem' });
export type ProblemBody = z.infer<typeof problem>;

/** A refusal that the caller can act on. The API answers it as `application/problem+json`. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly fields: Record<string, unknown> = {},
  ) {
    super(detail);
  }
}

export const invalidFields = (errors: FieldError[]) =>
  new Problem(422, errors.map(({ path, message }) => `${path || 'The body'} ${message}.`).join(' '), { errors });

export const notFound = (what: string, id: string) => new Problem(404, `There is no ${what} ${JSON.stringify(id)}.`);

/** Returns the time in epoch milliseconds. Throws a 422 unless it is in the future. */
export function requireFuture(path: string, time: string, now: number): number {
  if (Date.parse(time) <= now) throw invalidFields([{ path, message: 'must be in the future' }]);
  return Date.parse(time);
}

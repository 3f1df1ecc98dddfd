// Whatever two people can change has a version, and a change may name the one that it was based on.
import { z } from 'zod';
import { Problem } from './problem';

export const version = z.int().meta({ description: 'It rises whenever someone changes this.' });

const MEANING = 'The `version` that you read. If someone has changed it since, the answer is a 409 with `current`.';

export const seenVersion = z.int().optional().meta({ description: MEANING });

/** For a route without a body. */
export const versionQuery = z.object({ version: z.coerce.number().int().optional().meta({ description: MEANING }) });

/** Someone else's change came first. `current` is what they left, as the API shows it. */
export class Conflict extends Problem {
  constructor(
    detail: string,
    readonly current: unknown,
    readonly changedBy: string | null,
  ) {
    super(409, detail, { current, changedBy });
  }
}

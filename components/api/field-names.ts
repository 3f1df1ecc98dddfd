// The API names a field by its path, such as `binding.labels.scope`. A page calls it what its form does.
import { capitalise } from '@/lib/base/text/wording';
import type { FieldError } from '@/lib/contract/problem';

/** Only where the path's own words, such as "bearer token" for `bearerToken`, would not do. */
const NAMES = new Map([
  ['', 'The request'],
  ['binding', 'The token’s binding'],
  ['binding.kinds', 'The kinds of report'],
  ['binding.labels', 'Labels'],
  ['cursor', 'The page in this address'],
  ['email', 'E-mail address'],
  ['events', 'The choice of events'],
  ['expiresAt', 'Expiry'],
  ['match', 'The conditions'],
  ['minSeverity', 'Severity'],
  ['overlapSeconds', 'The overlap'],
  ['q', 'The search'],
  ['to', '“To”'],
  ['from', '“From”'],
  ['url', 'URL'],
]);

/** The rest of such a path is a label's name, which may have dots of its own, and then a place in a list of values. */
const LABEL = /^(?:binding\.labels|match|labels?)\.(.+?)(?:\.\d+)?$/s;

function nameOf(path: string): string {
  const [, label] = LABEL.exec(path) ?? [];
  if (label) return `The label “${label}”`;
  const field = path.replace(/\.\d+\b/g, '');
  return NAMES.get(field) ?? capitalise(field.replace(/\.|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase());
}

export const describeFields = (errors: FieldError[]) =>
  errors.map(({ path, message }) => `${nameOf(path)} ${message}.`).join(' ');

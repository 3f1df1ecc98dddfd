import { holdsLabels } from '@/lib/base/text/label-pairs';
import type { Match } from '@/lib/contract/allowlist';

/** One line of a match as it is being typed. */
export interface Condition {
  field: string;
  values: string[];
}

export const COMMON_FIELDS = [
  'check',
  'cause',
  'subject',
  'key',
  'scope',
  'platform',
  'region',
  'zone',
  'image',
  'arch',
];

const rankOf = (field: string) => (COMMON_FIELDS.includes(field) ? COMMON_FIELDS.indexOf(field) : COMMON_FIELDS.length);

/** `check` comes first, and is there even when the match is empty. */
export const toConditions = (match: Match): Condition[] =>
  Object.entries({ check: '', ...match })
    .map(([field, value]) => ({ field, values: [value].flat() }))
    .sort((a, b) => rankOf(a.field) - rankOf(b.field));

/** A half-filled line is an error, since dropping it would make the match broader than intended. */
export function toMatch(conditions: Condition[]): { match: Match; problem?: undefined } | { problem: string } {
  const match = new Map<string, string | string[]>();
  for (const condition of conditions) {
    const field = condition.field.trim();
    const [value, ...others] = condition.values.map((text) => text.trim()).filter(Boolean);
    if (!field && !value) continue;
    if (!field) return { problem: `Name the field that must be “${value}”.` };
    if (!value)
      return {
        problem: field === 'check' ? 'Name a check, or * for every check.' : `Give “${field}” a value, or remove it.`,
      };
    if ([value, ...others].some((each) => holdsLabels(field, each)))
      return { problem: `Give “${field}” only its value, and each other label a line of its own.` };
    if (match.has(field)) return { problem: `“${field}” is there twice. Give it several values with “or”.` };
    match.set(field, others.length > 0 ? [value, ...others] : value);
  }
  return { match: Object.fromEntries(match) };
}

// Combines two people's edits of one form, so that neither loses what they added or removed.
import type { Condition } from '@/components/allowlist/conditions';

/** A list is a set of values. Undefined is a line of the match that is not there. */
export type Value = string | string[] | undefined;

export interface FormValues {
  conditions: Condition[];
}

/** Names a line of the match among the form's other fields. */
export const MATCH_PREFIX = 'match.';

function fieldsOf({ conditions, ...others }: FormValues) {
  const fields = new Map<string, Value>();
  for (const { field, values } of conditions) {
    const name = MATCH_PREFIX + field.trim();
    const typed = values.map((value) => value.trim()).filter(Boolean);
    if (field.trim() || typed.length > 0) fields.set(name, [...new Set([...(fields.get(name) ?? []), ...typed])]);
  }
  return new Map([...fields, ...Object.entries<Value>(others)]);
}

const canonical = (value: Value) => JSON.stringify(Array.isArray(value) ? value.toSorted() : value);

export const isSame = (one: Value, other: Value) => canonical(one) === canonical(other);

const mergeLists = (base: string[], theirs: string[], mine: string[]) => [
  ...theirs.filter((item) => mine.includes(item) || !base.includes(item)),
  ...mine.filter((item) => !base.includes(item) && !theirs.includes(item)),
];

const linesOf = (value: Value) => String(value ?? '').split('\n');

/** Null if the field cannot hold both changes. */
function mergeField(base: Value, theirs: Value, mine: Value, isProse: boolean): Value | null {
  if (isSame(theirs, base) || isSame(theirs, mine)) return mine;
  if (isSame(mine, base)) return theirs;
  if (isProse) return mergeLists(linesOf(base), linesOf(theirs), linesOf(mine)).join('\n') || null;
  if (!Array.isArray(theirs) || !Array.isArray(mine)) return null;
  const merged = mergeLists([base ?? []].flat(), theirs, mine);
  return merged.length > 0 ? merged : null;
}

export interface MergedField {
  name: string;
  base: Value;
  theirs: Value;
  mine: Value;
  /** Null if a person must choose. */
  merged: Value | null;
}

/** `prose` names the fields of free text, which keep the lines of both. */
export function mergeFields(sides: Record<'base' | 'theirs' | 'mine', FormValues>, prose: string[]): MergedField[] {
  const [was, their, my] = [fieldsOf(sides.base), fieldsOf(sides.theirs), fieldsOf(sides.mine)];
  return [...new Set([...their.keys(), ...my.keys(), ...was.keys()])].map((name) => {
    const [base, theirs, mine] = [was.get(name), their.get(name), my.get(name)];
    return { name, base, theirs, mine, merged: mergeField(base, theirs, mine, prose.includes(name)) };
  });
}

export function toFormValues<Values extends FormValues>(fields: [string, Value][]): Values {
  const conditions = fields.flatMap(([name, value]) =>
    name.startsWith(MATCH_PREFIX) && Array.isArray(value)
      ? { field: name.slice(MATCH_PREFIX.length), values: value.length > 0 ? value : [''] }
      : [],
  );
  return { ...Object.fromEntries(fields.filter(([name]) => !name.startsWith(MATCH_PREFIX))), conditions } as Values;
}

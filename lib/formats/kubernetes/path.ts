import { isRecord } from '@/lib/base/text/json-values';

/** A key, an index, or the list item whose `key` has `value`. */
export type PathStep = string | number | { key: string; value: string };
export type Path = PathStep[];

const STEP = /(?:^\.?|\.)([^.[\]\s]+)|\[(\d+)\]|\["([^"]+)"\]|\['([^']+)'\]|\[([\w-]+)=([^\]]+)\]/y;

/** Reads `spec.replicas`, `metadata.labels["a.b/c"]`, `ports[0]` or `containers[name=app].image`. */
export function parsePath(text: string): Path | undefined {
  const path: Path = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, name, index, doubleQuoted, singleQuoted, key = '', value = ''] = match;
    path.push(index ? Number(index) : (name ?? doubleQuoted ?? singleQuoted ?? { key, value }));
  }
  return path.length > 0 ? path : undefined;
}

/** The text that `parsePath` reads. */
export const pathText = (path: Path) =>
  path
    .map((step, depth) => {
      if (typeof step !== 'string') return typeof step === 'number' ? `[${step}]` : `[${step.key}=${step.value}]`;
      return /^[\w-]+$/.test(step) ? `${depth > 0 ? '.' : ''}${step}` : `["${step}"]`;
    })
    .join('');

const indexIn = (items: unknown[], step: Exclude<PathStep, string>) =>
  typeof step === 'number' ? step : items.findIndex((item) => textAt(item, step.key) === step.value);

export function child(value: unknown, step: PathStep): unknown {
  if (typeof step !== 'string') return Array.isArray(value) ? value[indexIn(value, step)] : undefined;
  return isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export const valueAt = (value: unknown, ...path: Path): unknown => path.reduce(child, value);

export function textAt(value: unknown, ...path: Path): string | undefined {
  const found = valueAt(value, ...path);
  return found === undefined || found === null || typeof found === 'object' ? undefined : String(found);
}

export function listAt(value: unknown, ...path: Path): unknown[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function valuesAt(value: unknown, ...path: Path): unknown[] {
  const found = valueAt(value, ...path);
  return isRecord(found) ? Object.values(found) : [];
}

/** Whether one path is within the other in any of the objects, however each names a list's item. */
export function overlap(one: Path, other: Path, objects: unknown[]): boolean {
  return one.slice(0, other.length).every((step, depth) => {
    if (asText(step) === asText(other[depth])) return true;
    const itemsIn = (object: unknown) => [one, other].map((path) => valueAt(object, ...path.slice(0, depth + 1)));
    return typeof step !== 'string' && objects.map(itemsIn).some(([a, b]) => a !== undefined && a === b);
  });
}

/** The path as a JSON pointer into this object, up to a list that lacks the item. */
export function pointerTo(object: unknown, path: Path): string {
  let [pointer, value] = ['', object];
  for (const step of path) {
    const part = typeof step === 'string' ? step : indexIn(listAt(value), step);
    if (part === -1) break;
    pointer += `/${String(part).replaceAll('~', '~0').replaceAll('/', '~1')}`;
    value = child(value, step);
  }
  return pointer;
}

const withSortedKeys = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Equal values give equal text, whatever the order of their keys. */
export function asText(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  return typeof value === 'object' ? JSON.stringify(value, withSortedKeys) : String(value);
}

// Who wrote a field, from `managedFields`. Whoever changes a value takes it from its other owners, so just after a
// change the one owner is the writer.
import { isRecord } from '@/lib/base/text/json-values';
import { tryJson } from '@/lib/base/text/try-json';
import type { KubeObject } from './object';
import { asText, child, listAt, type Path, valueAt } from './path';

export interface Owner {
  manager: string;
  /** When it last changed any of its fields, in whole seconds. */
  at?: number;
  /** It owns a list or struct around the field, as a whole. */
  coarse: boolean;
}

/** Names that the API server gives to writers that it has lost track of. */
const NOBODY = new Set(['ancient-changes', 'before-first-apply', 'unknown']);

export const isNamed = (manager: string) => manager !== '' && !NOBODY.has(manager);

type Fields = Record<string, unknown>;

/** The part of a value that a `fieldsV1` key stands for. */
function partOf(value: unknown, key: string): unknown {
  const [type, name] = [key.slice(0, 2), key.slice(2)];
  if (type === 'f:') return child(value, name);
  if (type === 'i:') return child(value, Number(name));
  const wanted = tryJson(name);
  if (type === 'v:') return listAt(value).find((item) => asText(item) === asText(wanted));
  if (type !== 'k:' || !isRecord(wanted)) return undefined;
  return listAt(value).find((item) => Object.entries(wanted).every(([part, id]) => child(item, part) === id));
}

const isLeaf = (fields: Fields) => Object.keys(fields).length === 0;

function ownsChange(fields: unknown, before: unknown, after: unknown): boolean {
  if (!isRecord(fields) || after === undefined || asText(before) === asText(after)) return false;
  if (isLeaf(fields)) return true;
  return Object.entries(fields).some(([key, inner]) => ownsChange(inner, partOf(before, key), partOf(after, key)));
}

function claimOf(fieldsV1: unknown, object: KubeObject, path: Path, before: unknown): 'exact' | 'coarse' | undefined {
  let [fields, value]: unknown[] = [fieldsV1, object];
  for (const [depth, step] of path.entries()) {
    if (!isRecord(fields)) return undefined;
    if (isLeaf(fields)) return depth > 0 ? 'coarse' : undefined;
    const next = child(value, step);
    const key =
      typeof step === 'string' ? `f:${step}` : Object.keys(fields).find((each) => partOf(value, each) === next);
    [fields, value] = [key && child(fields, key), next];
  }
  return ownsChange(fields, before, value) ? 'exact' : undefined;
}

/**
 * The one manager that owns what differs from `before` at the path; with no `before`, the one that owns the value.
 * Undefined where that cannot be told: the field is gone, shared or unowned.
 */
export function ownerOf(object: KubeObject, path: Path, before?: unknown): Owner | undefined {
  if (valueAt(object, ...path) === undefined) return undefined;
  const claims = (object.metadata.managedFields ?? []).flatMap(({ manager, time, fieldsV1 }) => {
    const claim = claimOf(fieldsV1, object, path, before);
    return claim
      ? [{ manager: manager?.trim() ?? '', at: Date.parse(time ?? '') || undefined, coarse: claim === 'coarse' }]
      : [];
  });
  const nearest = claims.some(({ coarse }) => !coarse) ? claims.filter(({ coarse }) => !coarse) : claims;
  const [owner] = nearest.sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
  return owner && isNamed(owner.manager) && nearest.every(({ manager }) => manager === owner.manager)
    ? owner
    : undefined;
}

/** The managers that own any of the value at the path, apart from writers of the status. */
export function managersAt(object: KubeObject, path: Path): string[] {
  if (valueAt(object, ...path) === undefined) return [];
  const entries = (object.metadata.managedFields ?? []).filter(
    ({ subresource, fieldsV1 }) => subresource !== 'status' && claimOf(fieldsV1, object, path, undefined),
  );
  return [...new Set(entries.map(({ manager }) => manager?.trim() ?? ''))];
}

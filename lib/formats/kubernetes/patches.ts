// Replays the patches of an audit log at level Request, which has what was asked for but not the result.
import { isRecord } from '@/lib/base/text/json-values';
import { itemKeyOf } from './outline';
import { child, textAt } from './path';

const MAX_POINTER_DEPTH = 20;

const isDirective = (name: string) => name.startsWith('$');

/** A merge patch, a strategic one or an apply. The log does not say which, so lists with named items are merged. */
function merged(base: unknown, patch: unknown): unknown {
  if (Array.isArray(patch)) {
    const items = Array.isArray(base) ? base : [];
    const key = patch.length > 0 ? itemKeyOf(items, patch) : undefined;
    if (!key) return patch;
    const byId = new Map(items.map((item) => [child(item, key), item]));
    for (const item of patch) {
      if (textAt(item, '$patch') === 'delete') byId.delete(child(item, key));
      else byId.set(child(item, key), merged(byId.get(child(item, key)), item));
    }
    return [...byId.values()];
  }
  if (!isRecord(patch)) return patch ?? undefined;
  const parts = Object.entries(patch).filter(([name]) => !isDirective(name));
  const changed = Object.fromEntries(parts.map(([name, part]) => [name, merged(child(base, name), part)]));
  return { ...(isRecord(base) && base), ...changed };
}

function operated(base: unknown, [name, ...rest]: string[], op: string, value: unknown): unknown {
  if (name === undefined) return op === 'remove' ? undefined : value;
  if (!Array.isArray(base))
    return { ...(isRecord(base) && base), [name]: operated(child(base, name), rest, op, value) };
  const index = name === '-' ? base.length : Number(name);
  if (!Number.isInteger(index) || index < 0 || index > base.length) return base;
  const item = operated(base[index], rest, op, value);
  return base.toSpliced(index, op === 'add' && rest.length === 0 ? 0 : 1, ...(item === undefined ? [] : [item]));
}

/** The object after a patch. `base` is as much of it as is known. */
export function patched(base: unknown, patch: unknown): unknown {
  if (!Array.isArray(patch)) return merged(base, patch);
  return patch.reduce((object: unknown, operation: unknown) => {
    const op = textAt(operation, 'op') ?? '';
    const names = (textAt(operation, 'path') ?? '').split('/').slice(1);
    if (!['add', 'replace', 'remove'].includes(op) || names.length > MAX_POINTER_DEPTH) return object;
    const unescaped = names.map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
    return operated(object, unescaped, op, child(operation, 'value'));
  }, base);
}

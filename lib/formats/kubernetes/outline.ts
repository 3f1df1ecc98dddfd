// An object's outline: the fields that people and controllers set, with a digest in place of each text. Two outlines
// are enough to tell which fields changed.
import { hash } from 'node:crypto';
import { hideValue } from '@/lib/base/secrets';
import { isRecord } from '@/lib/base/text/json-values';
import { textOf } from './fields';
import type { KubeObject } from './object';
import { asText, child, type Path, pathText } from './path';

export const WRITABLE_METADATA = ['labels', 'annotations', 'finalizers', 'ownerReferences'];
const NOT_WRITTEN = new Set(['apiVersion', 'kind', 'metadata', 'status']);
/** What tells a list's items apart. These stay readable, as they are part of a field's name. */
const ITEM_KEYS = ['name', 'mountPath', 'containerPort', 'port'];
/** Compared as a whole: a schema is huge, and a binding's subjects are the names of people. */
const WHOLE = new Set(['openAPIV3Schema', 'subjects']);
/** Each key of these is a field of its own, even when the whole map comes or goes. */
const MAPS = new Set(['metadata', 'labels', 'annotations', 'data']);
/** These hold any text under any key, so a key called `image` proves nothing. */
const FREE_TEXT = new Set(['labels', 'annotations', 'data', 'binaryData', 'stringData']);
/** `@` comes only before a digest, which leaves out `user:password@host`. */
const IMAGE = /^\w[\w.:/-]{0,255}(@sha\d{3}:[\da-f]{1,128})?$/;
const DIGEST_LENGTH = 9;
const MAX_DEPTH = 16;
const MAX_NAME_LENGTH = 200;

const digest = (value: unknown) => `#${hash('sha256', asText(value) ?? '', 'base64url')}`.slice(0, DIGEST_LENGTH);

/** The digest of a list's items in any order, and then of their order if they are not sorted. */
function digestOfList(items: unknown[]) {
  const texts = items.map((item) => asText(item) ?? '');
  const sorted = texts.toSorted();
  return digest(sorted) + (sorted.every((text, index) => text === texts[index]) ? '' : digest(texts).slice(1, 5));
}

const isItemId = (id: unknown) => typeof id === 'number' || (typeof id === 'string' && id.length <= 100);

/** The key that names each item once in all of the lists. */
export const itemKeyOf = (...lists: unknown[][]) =>
  ITEM_KEYS.find((key) =>
    lists.every((items) => {
      const ids = items.map((item) => child(item, key));
      return ids.every(isItemId) && new Set(ids.map(String)).size === ids.length;
    }),
  );

/** Undefined for null and for an empty list or struct, which Kubernetes treats as absent. */
function outline(value: unknown, name: string, depth: number, isFreeText: boolean): unknown {
  if (value === null || value === undefined) return undefined;
  if (typeof value === 'string') return name === 'image' && !isFreeText && IMAGE.test(value) ? value : digest(value);
  if (typeof value !== 'object') return value;
  if (Object.keys(value).length === 0) return undefined;
  const isWhole = depth > MAX_DEPTH || WHOLE.has(name);
  if (Array.isArray(value)) {
    if (isWhole || !itemKeyOf(value)) return digestOfList(value);
    return value.map((item: object) => outlineOfStruct(item, depth + 1, isFreeText, ITEM_KEYS));
  }
  return isWhole ? digest(value) : outlineOfStruct(value, depth, isFreeText || FREE_TEXT.has(name));
}

function outlineOfStruct(struct: object, depth: number, isFreeText = false, readable: string[] = []) {
  const parts = Object.entries(struct)
    .map(([name, part]) => [
      name,
      readable.includes(name) && isItemId(part) ? part : outline(part, name, depth + 1, isFreeText),
    ])
    .filter(([, part]) => part !== undefined);
  return parts.length > 0 ? (Object.fromEntries(parts) as object) : undefined;
}

export function outlineOf(object: KubeObject): object {
  const metadata = Object.fromEntries(WRITABLE_METADATA.map((name) => [name, object.metadata[name]]));
  const rest = Object.fromEntries(Object.entries(object).filter(([name]) => !NOT_WRITTEN.has(name)));
  return outlineOfStruct({ metadata, ...rest }, 0) ?? {};
}

export interface Change {
  path: Path;
  /** Parts of the outlines. Undefined where the field is absent. */
  before: unknown;
  after: unknown;
}

/** A field's name must fit a report. */
function isNameable(path: Path) {
  const name = pathText(path);
  return name.length <= MAX_NAME_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(name);
}

/** The changes within a struct or list, if it is to be taken apart. */
function partsOfChange({ path, before, after }: Change): Change[] | undefined {
  const [was = [], is = []] = [before, after];
  if (Array.isArray(was) && Array.isArray(is)) {
    const key = itemKeyOf(was, is);
    if (!key) return undefined;
    const byId = (items: unknown[]) => new Map(items.map((item) => [String(child(item, key)), item]));
    const [old, now] = [byId(was), byId(is)];
    const ids = [...new Set([...old.keys(), ...now.keys()])];
    return ids.map((value) => ({ path: [...path, { key, value }], before: old.get(value), after: now.get(value) }));
  }
  const sides = [before, after].filter((side) => side !== undefined);
  if (!sides.every(isRecord)) return undefined;
  const names = [...new Set(sides.flatMap((side) => Object.keys(side)))];
  // A sidecar or a probe that comes or goes is one change, however many fields it has.
  const last = path.at(-1);
  if (sides.length === 1 && !(typeof last === 'string' && (names.length === 1 || MAPS.has(last)))) return undefined;
  return names.map((name) => ({ path: [...path, name], before: child(before, name), after: child(after, name) }));
}

const differs = ({ before, after }: Change) => before !== after && asText(before) !== asText(after);

function smallestChanges(change: Change): Change[] {
  const parts = partsOfChange(change)?.filter(differs) ?? [];
  const named = parts.filter(({ path }) => isNameable(path));
  // With no part that differs, a list has changed its order.
  const isAlsoWhole = change.path.length > 0 && (parts.length === 0 || named.length < parts.length);
  return [...named.flatMap(smallestChanges), ...(isAlsoWhole ? [change] : [])];
}

function isReordering({ before, after }: Change): boolean {
  const itemsOf = (part: unknown) => {
    if (Array.isArray(part)) return digestOfList(part).slice(0, DIGEST_LENGTH);
    return typeof part === 'string' && part.startsWith('#') ? part.slice(0, DIGEST_LENGTH) : undefined;
  };
  const items = itemsOf(before);
  return items !== undefined && items === itemsOf(after);
}

/** Tools order lists in their own ways as they write other things, so a new order counts only if it is all there is. */
export function changesBetween(before: object, after: object): Change[] {
  const changes = smallestChanges({ path: [], before, after });
  const meant = changes.filter((change) => !isReordering(change));
  return meant.length > 0 ? meant : changes;
}

/** What is sent for a part of an outline: a number, a boolean or an image as it is, and otherwise a short digest. */
export function shownValue(field: string, path: Path, part: unknown): string | null {
  if (part === undefined) return null;
  const isShown = typeof part === 'string' ? path.at(-1) === 'image' && IMAGE.test(part) : typeof part !== 'object';
  return isShown ? textOf(field, part) : hideValue(digest(part), field);
}

// Who made a change, also where no manager owns the field afterwards. Each version of an object is the work of one
// request, so the entry of `managedFields` that has moved since the last version is the writer's.
import { hash } from 'node:crypto';
import { type ActorKind, kindOfActor } from '@/lib/checks/controller/actors';
import type { KubeObject } from './object';
import { isNamed, managersAt, type Owner, ownerOf } from './ownership';
import { type Path, valueAt } from './path';

/** An entry of `managedFields`, without its fields. A tuple, since one is kept for each manager of each object. */
export type Entry = [manager: string, operation: string, at: number, size: number, digest: string];

export interface Writer {
  /** Undefined where nothing tells. It is `coarse` for a removal that left no trace. */
  owner?: Owner;
  /** Set for a removal that left no trace, which this, the field's last owner, may have made itself. */
  orElse?: string;
}

/** They create an object and never come back to it. */
const CREATORS = /^(kubectl-create|cluster-bootstrap|kubeadm)$|installer$/;
/** They drop a field only when their source does, and never to put it back at once. */
const DEPLOYERS = new Set<ActorKind>(['argo-cd', 'flux', 'flux-helm', 'helm', 'acm-policy', 'terraform']);

export const entriesOf = ({ metadata }: KubeObject): Entry[] =>
  (metadata.managedFields ?? [])
    .filter(({ subresource }) => subresource !== 'status')
    .map(({ manager, operation, subresource, time, fieldsV1 }) => {
      const fields = JSON.stringify(fieldsV1 ?? {});
      const digest = hash('sha256', fields, 'base64url').slice(0, 6);
      const how = `${operation ?? ''}${subresource ?? ''}`;
      return [manager?.trim() ?? '', how, Date.parse(time ?? '') || 0, fields.split('":').length, digest];
    });

const counterpart = (entries: Entry[], [manager, operation]: Entry) =>
  entries.find((entry) => entry[0] === manager && entry[1] === operation);

/** Times are in whole seconds, so an entry that has gained a field has moved too. */
function movedBetween(before: Entry[], after: Entry[]): Owner | undefined {
  const moved = after.filter((entry) => {
    const [, , at, size, digest] = entry;
    const [, , atBefore, sizeBefore = 0, digestBefore] = counterpart(before, entry) ?? [];
    return at !== atBefore || (digest !== digestBefore && size >= sizeBefore);
  });
  const [manager = '', , at] = moved[0] ?? [];
  const isSole = isNamed(manager) && moved.every((entry) => entry[0] === manager);
  return isSole ? { manager, at: at || undefined, coarse: false } : undefined;
}

/**
 * An update that only removes fields moves no entry. It is mostly a tool writing its own copy of the object, which
 * lacks what another added, so the likely writer is the one manager of the fields nearest to the removed one.
 */
function likelyRemover(object: KubeObject, path: Path, robbed: string[]): Owner | undefined {
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const [manager, ...others] = managersAt(object, path.slice(0, depth));
    if (manager === undefined) continue;
    const isLikely = others.length === 0 && isNamed(manager) && !robbed.includes(manager) && !CREATORS.test(manager);
    return isLikely ? { manager, coarse: true } : undefined;
  }
  return undefined;
}

/** The writer of a change at the path. `before` is the earlier value: null if it is unknown, undefined if there was none. */
export function writerOf(object: KubeObject, path: Path, before: unknown, entriesBefore: Entry[]): Writer {
  const value = valueAt(object, ...path);
  const entries = entriesOf(object);
  const moved = movedBetween(entriesBefore, entries);
  const robbed = entriesBefore.filter((entry) => (counterpart(entries, entry)?.[3] ?? 0) < entry[3]);
  // What is left of a list such as `finalizers` has owners too, and they did not take the item out.
  const hasShrunk = Array.isArray(value) && before !== undefined && robbed.length > 0 && !moved;
  const owner = hasShrunk ? undefined : ownerOf(object, path, before);
  if (owner && !(Array.isArray(value) && moved && moved.manager !== owner.manager)) return { owner };
  if (moved || (value !== undefined && value !== null && !hasShrunk)) return { owner: moved };

  // An apply moves its entry even when it only removes, if any of the entry is left.
  const lastOwner = robbed.find(
    (entry) => !(entry[1] === 'Apply' && counterpart(entries, entry)) && !DEPLOYERS.has(kindOfActor(entry[0], [])),
  );
  const names = robbed.map(([manager]) => manager);
  return { owner: likelyRemover(object, path, names), orElse: lastOwner?.[0] };
}

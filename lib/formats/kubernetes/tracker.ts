import { createHash } from 'node:crypto';
import {
  type ControllerState,
  type ControllerWrite,
  type FieldLocation,
  UNKNOWN_ACTOR,
} from '@/lib/contract/report/controller';
import type { MachineSetTraits } from './boot-image';
import type { ClusterView } from './cluster-view';
import { type FollowedField, textOf } from './fields';
import { type ImageHistory, withImage } from './intent';
import { groupOf, type KubeObject } from './object';
import { type Owner, ownerOf } from './ownership';
import { pointerTo, valueAt } from './path';
import { entriesOf, type Entry, writerOf } from './writers';

interface SeenField {
  value: unknown;
  location: FieldLocation;
  owner?: string;
  lastWriteAt?: number;
  traits?: MachineSetTraits;
  image?: ImageHistory;
}

/** When a write was made, given the owner's time if there is one, and the time of the field's last write. */
export type WriteClock = (clues: { owner?: Owner; lastWriteAt?: number; object: KubeObject }) => number;

export const writeId = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 22);

const locationOf = (object: KubeObject, { path }: FollowedField): FieldLocation => ({
  apiGroup: groupOf(object.apiVersion),
  kind: object.kind,
  pointer: pointerTo(object, path),
});

/** Turns versions of objects into writes. It keeps only the followed fields of each. */
export class FieldTracker {
  private readonly objects = new Map<
    string,
    { uid?: string | null; entries: Entry[]; fields: Map<string, SeenField> }
  >();

  constructor(
    private readonly cluster: ClusterView,
    private readonly clock: WriteClock,
  ) {}

  /** The first version of an object is the baseline, and does not count as a write. */
  observe(object: KubeObject, resource: string, followed: FollowedField[]): ControllerWrite[] {
    const { uid, resourceVersion } = object.metadata;
    const known = this.objects.get(resource);
    const earlier = known?.uid === uid ? known?.fields : undefined;
    const fields = new Map<string, SeenField>();
    const writes: ControllerWrite[] = [];
    for (const field of followed) {
      const before = earlier?.get(field.name);
      const value = valueAt(object, ...field.path);
      const [from, to] = [textOf(field.name, before?.value), textOf(field.name, value)];
      const seen = { ...before, value, traits: field.traits, location: locationOf(object, field) };
      fields.set(field.name, seen);
      if (before && from === to) continue;

      const owner =
        before && known ? writerOf(object, field.path, before.value, known.entries).owner : ownerOf(object, field.path);
      seen.owner = to === null ? undefined : owner?.manager;
      if (field.traits) seen.image = withImage(before?.image, { from, to, owner });
      if (!before) continue;

      // Times in whole seconds tie, and the order of versions is the truth.
      const { lastWriteAt } = before;
      seen.lastWriteAt = Math.max(this.clock({ owner, lastWriteAt, object }), (lastWriteAt ?? 0) + 1);
      const at = new Date(seen.lastWriteAt).toISOString();
      writes.push({
        id: writeId(uid ?? resource, resourceVersion ?? at, field.name),
        at,
        resource,
        field: field.name,
        actor: owner?.manager ?? UNKNOWN_ACTOR,
        from,
        to,
        ...(owner?.coarse && { coarse: true }),
        location: seen.location,
      });
    }
    if (fields.size > 0) this.objects.set(resource, { uid, entries: entriesOf(object), fields });
    else this.objects.delete(resource);
    return writes;
  }

  /** Returns the states that say it is gone. */
  forget(resource: string): ControllerState[] {
    const fields = [...(this.objects.get(resource)?.fields.keys() ?? [])];
    this.objects.delete(resource);
    return fields.map((field) => ({ resource, field, deleted: true }));
  }

  resources = () => [...this.objects.keys()];

  statesOf(resource: string): ControllerState[] {
    return [...(this.objects.get(resource)?.fields ?? [])].map(([field, seen]) => {
      const { owner, location, traits, image } = seen;
      const value = textOf(field, seen.value);
      const intent = traits && this.cluster.intentOf(traits, value, image);
      return { resource, field, value, owner, location, ...intent };
    });
  }
}

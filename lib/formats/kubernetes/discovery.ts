// Finds fights with no list of fields, for the watcher and for both imports.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { hideSecretsInName } from '@/lib/base/secrets';
import { type ControllerState, type ControllerWrite, UNKNOWN_ACTOR } from '@/lib/contract/report/controller';
import { Contests } from './contests';
import { isDiscoverable, isLookAlike } from './look-alikes';
import { fitted, groupOf, type KubeObject } from './object';
import { type Change, changesBetween, outlineOf, shownValue } from './outline';
import { overlap, type Path, pathText, pointerTo } from './path';
import { type WriteClock, writeId } from './tracker';
import { entriesOf, type Entry, writerOf } from './writers';

const MAX_CHANGES_PER_VERSION = 200;

type Version = [uid: string, apiVersion: string, outline: object, entries: Entry[]];

/** The defaults would allocate 300 KB for each of these small texts. */
const SMALL = { windowBits: 12, memLevel: 5, chunkSize: 2048 };

/** As text, which unlike a buffer has no overhead. */
const pack = (version: Version) => deflateRawSync(JSON.stringify(version), SMALL).toString('latin1');
const unpack = (packed: string) => JSON.parse(String(inflateRawSync(Buffer.from(packed, 'latin1'), SMALL))) as Version;

export interface Observation {
  /** Fields that are followed by name, and reported by that means. */
  listed?: Path[];
  /** The request that made this version, from an audit log. */
  request?: Pick<ControllerWrite, 'id' | 'at' | 'actor' | 'client'>;
  /** The earlier version was pieced together from patches, so a field that it lacks may have been there. */
  wasPartial?: boolean;
}

export class Discovery {
  private readonly versions = new Map<string, string>();

  constructor(
    private readonly clock: WriteClock,
    private readonly contests = new Contests(false),
  ) {}

  /** Returns the writes to contested fields. The first version of an object is the baseline. */
  observe(object: KubeObject, resource: string, observation: Observation = {}): ControllerWrite[] {
    if (!isDiscoverable(resource)) return [];
    const { listed = [], request, wasPartial } = observation;
    const { uid, resourceVersion } = object.metadata;
    const outline = outlineOf(object);
    const [known, packed] = [
      this.versions.get(resource),
      pack([uid ?? '', object.apiVersion, outline, entriesOf(object)]),
    ];
    this.versions.set(resource, packed);
    if (known === undefined || known === packed) return [];
    const [uidBefore, apiVersionBefore, outlineBefore, entriesBefore] = unpack(known);
    if (uidBefore !== (uid ?? '')) {
      this.contests.forget(resource);
      return [];
    }

    // Versions of an API have different fields.
    const isComparable = ({ before, after }: Change) =>
      apiVersionBefore === object.apiVersion || (before !== undefined && after !== undefined);
    const changes = changesBetween(outlineBefore, outline).filter(
      (change) => isComparable(change) && !listed.some((path) => overlap(path, change.path, [outlineBefore, outline])),
    );
    return changes.slice(0, MAX_CHANGES_PER_VERSION).flatMap(({ path, before, after }) => {
      const field = hideSecretsInName(pathText(path), 200);
      const lastWriteAt = this.contests.lastWriteAt({ resource, field });
      if (isLookAlike(object.kind, path, field) || (wasPartial && before === undefined && !lastWriteAt)) return [];

      const { owner, orElse } = writerOf(object, path, before === undefined ? undefined : null, entriesBefore);
      const at = new Date(Math.max(this.clock({ owner, lastWriteAt, object }), (lastWriteAt ?? 0) + 1)).toISOString();
      const pointer = hideSecretsInName(pointerTo(after === undefined ? outlineBefore : outline, path));
      const write = {
        at,
        actor: fitted(owner?.manager ?? UNKNOWN_ACTOR, 256),
        ...request,
        id: request ? writeId(request.id, field) : writeId(uid ?? resource, resourceVersion ?? at, field),
        resource,
        field,
        from: shownValue(field, path, before),
        to: shownValue(field, path, after),
        ...(owner?.coarse && { coarse: true }),
        ...(object.kind && { location: { apiGroup: groupOf(object.apiVersion), kind: object.kind, pointer } }),
      };
      return this.contests.add(write, { orElse, since: owner?.at });
    });
  }

  /** Returns the states that say that its contested fields are gone. */
  forget(resource: string): ControllerState[] {
    return this.versions.delete(resource) ? this.contests.forget(resource) : [];
  }

  states = () => this.contests.states();
}

import { z } from 'zod';
import { isRecord } from '@/lib/base/text/json-values';
import { hotLoopsNamedBy } from '@/lib/checks/controller/conditions';
import { partsOf } from '@/lib/checks/controller/step';
import type {
  ComparedObjects,
  ControllerGap,
  ControllerState,
  ControllerWrite,
} from '@/lib/contract/report/controller';
import { type Format, FormatError } from '../format';
import { expectShape } from '../read/shape';
import { emptyFile } from '../read/text';
import { readYamlDocuments } from '../read/yaml';
import { Autoscalers } from './autoscalers';
import { ClusterView } from './cluster-view';
import { Discovery } from './discovery';
import { bootImageField } from './fields';
import { holdsCredentials, isDiscoverable } from './look-alikes';
import { groupOf, type KubeObject, kubeObject, pluralOf, resourceName } from './object';
import { ownerOf } from './ownership';
import { textAt } from './path';
import { FieldTracker, type WriteClock } from './tracker';
import { entriesOf } from './writers';

const WHAT = 'a Kubernetes object';

const watchEvent = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']),
  object: z.unknown(),
});

type Event = { type: 'seen' | 'deleted'; object: KubeObject } | { type: 'error' };

function* eventsIn(value: unknown, line: number, path: PropertyKey[] = []): Generator<Event> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* eventsIn(item, line, [...path, index]);
  } else if (isRecord(value) && !('kind' in value) && 'object' in value) {
    const { type, object } = expectShape(watchEvent, value, 'a watch event', { line, path });
    if (type === 'ERROR') yield { type: 'error' };
    if (type === 'ERROR' || type === 'BOOKMARK') return;
    const checked = expectShape(kubeObject, object, WHAT, { line, path: [...path, 'object'] });
    yield { type: type === 'DELETED' ? 'deleted' : 'seen', object: checked };
  } else if (isRecord(value) && Array.isArray(value.items) && textAt(value, 'kind')?.endsWith('List')) {
    // The API's own lists leave the type off their items.
    const type = { apiVersion: value.apiVersion, kind: textAt(value, 'kind')?.slice(0, -'List'.length) };
    yield* eventsIn(
      value.items.map((item: unknown) => (isRecord(item) ? { ...type, ...item } : item)),
      line,
      [...path, 'items'],
    );
  } else if (textAt(value, 'kind') === 'Status' && textAt(value, 'status') === 'Failure') {
    if (textAt(value, 'code') === '410') yield { type: 'error' };
    else throw new FormatError(`Line ${line} holds an error from the API server, not objects. Did the request fail?`);
  } else {
    yield { type: 'seen', object: expectShape(kubeObject, value, WHAT, { line, path }) };
  }
}

/** A write through `scale` has no time of its own, so it goes just after the last that is known. */
const clockOfFile =
  (observedAt: number): WriteClock =>
  ({ owner, lastWriteAt, object }) => {
    const times = (object.metadata.managedFields ?? []).map(({ time }) => Date.parse(time ?? '') || 0);
    return owner?.at ?? (times.reduce((a, b) => Math.max(a, b), lastWriteAt ?? 0) || observedAt);
  };

/** An opt-out covers the machine sets that a condition names, even when they are not in the file. */
function optedOut(cluster: ClusterView, seen: ControllerState[]): ControllerState[] {
  const resources = new Set(seen.map(({ resource }) => resource));
  return cluster
    .conditions()
    .flatMap(hotLoopsNamedBy)
    .filter(
      ({ resource }) => !resources.has(resource) && cluster.isManaged({ ...partsOf(resource), labels: null }) === false,
    )
    .map((field) => ({ ...field, managed: false }));
}

/** A file misses the writes before it, but none of them came after the last change by the field's owner. */
function withSince(states: ControllerState[], object: KubeObject): ControllerState[] {
  const times = new Map(bootImageField(object).map(({ name, path }) => [name, ownerOf(object, path)?.at]));
  return states.map((state) => {
    const at = times.get(state.field);
    return at ? { ...state, since: new Date(at).toISOString() } : state;
  });
}

/** The object was last written at its managers' newest time, if each has one. */
function comparedAs(resource: string, object: KubeObject): ComparedObjects[] {
  if (!isDiscoverable(resource)) return [];
  const times = entriesOf(object).map(([, , at]) => at);
  const newest = times.includes(0) ? 0 : times.reduce((a, b) => Math.max(a, b), 0);
  return [{ resource, ...(newest > 0 && { since: new Date(newest).toISOString() }) }];
}

export const kubernetesObjects: Format<'controller'> = {
  name: 'kubernetes-objects',
  kind: 'controller',
  description: 'kubectl get KINDS -o json --show-managed-fields (or -o yaml, with or without --watch)',
  read(file, { observedAt }) {
    const documents = readYamlDocuments(file);
    if (documents.length === 0) throw emptyFile();

    const cluster = new ClusterView(() => Date.parse(observedAt));
    const clock = clockOfFile(Date.parse(observedAt));
    const [tracker, discovery, autoscalers] = [
      new FieldTracker(cluster, clock),
      new Discovery(clock),
      new Autoscalers(),
    ];
    const writes: ControllerWrite[] = [];
    const gaps: ControllerGap[] = [];
    const deleted = new Map<string, ControllerState[]>();
    const versions = new Set<string>();
    const newest = new Map<string, KubeObject>();
    let afterError: number | undefined;
    for (const event of documents.flatMap(({ value, line }) => [...eventsIn(value, line)])) {
      if (event.type === 'error') {
        afterError ??= writes.length;
        continue;
      }
      const { object } = event;
      const resource = resourceName(pluralOf(object.kind), object.metadata, groupOf(object.apiVersion));
      if (holdsCredentials(resource)) continue;
      const { uid, resourceVersion } = object.metadata;
      const version = JSON.stringify([resource, uid, resourceVersion]);
      if (resourceVersion && versions.has(version) && event.type !== 'deleted') continue;
      versions.add(version);

      const images = bootImageField(object);
      writes.push(...tracker.observe(object, resource, images));
      writes.push(...discovery.observe(object, resource, { listed: images.map(({ path }) => path) }));
      autoscalers.observe(object, resource);
      cluster.observe(object, resource);
      newest.set(resource, object);
      deleted.delete(resource);
      if (event.type === 'deleted') {
        deleted.set(resource, [...tracker.forget(resource), ...discovery.forget(resource)]);
        autoscalers.forget(resource);
        cluster.forget(resource);
      }
    }
    if (afterError !== undefined) {
      const from = writes[afterError - 1]?.at;
      gaps.push({ from, to: writes[afterError]?.at ?? observedAt, reason: 'The watch in the file broke off' });
    }

    const states = [
      ...[...newest].flatMap(([resource, object]) => withSince(tracker.statesOf(resource), object)),
      ...discovery.states(),
      ...[...deleted.values()].flat(),
    ];
    return {
      kind: 'controller',
      fromFile: true,
      writes,
      states: [...states, ...optedOut(cluster, states)],
      conditions: cluster.conditions(),
      gaps,
      compared: [...newest].flatMap(([resource, object]) => comparedAs(resource, object)),
      sharedTargets: autoscalers.sharedTargets(),
      cluster: cluster.facts(),
    };
  },
};

// The versions of an object that an audit log's requests left behind.
import { isRecord } from '@/lib/base/text/json-values';
import type { AuditEvent } from './audit';
import type { KubeObject } from './object';
import { WRITABLE_METADATA } from './outline';
import { patched } from './patches';
import { child, textAt, valueAt } from './path';

/** A patch does not give its object's kind, without which a boot image is not recognised. */
const KINDS_OF_PATCHES = new Map([
  ['machinesets', 'MachineSet'],
  ['controlplanemachinesets', 'ControlPlaneMachineSet'],
]);

/** What a request tells of its object. It is JSON, which takes a fraction of the memory of the parsed body. */
export interface Body {
  form: 'whole' | 'patch' | 'scale';
  json: string;
}

export interface AuditedObject {
  object: KubeObject;
  /** Only patches of it have been seen. */
  isPartial: boolean;
}

function written(body: unknown) {
  if (!isRecord(body)) return body;
  const metadata = Object.fromEntries(WRITABLE_METADATA.map((name) => [name, valueAt(body, 'metadata', name)]));
  return { ...body, metadata, status: undefined };
}

/** From the response, or else from what was asked for. */
export function bodyOf({ verb, objectRef, requestObject, responseObject }: AuditEvent): Body | undefined {
  const hasResult = isRecord(responseObject) && responseObject.kind !== 'Status';
  const body = hasResult ? responseObject : requestObject;
  const isWhole = hasResult || verb !== 'patch';
  if (!isRecord(body) && (isWhole || !Array.isArray(body))) return undefined;
  if (objectRef?.subresource !== 'scale')
    return { form: isWhole ? 'whole' : 'patch', json: JSON.stringify(written(body)) };
  // A Scale leaves out a count of zero.
  const replicas = valueAt(isWhole ? body : patched({}, body), 'spec', 'replicas') ?? (isWhole ? 0 : undefined);
  return { form: 'scale', json: JSON.stringify({ spec: { replicas } }) };
}

export function versionAfter(
  before: AuditedObject | undefined,
  { form, json }: Body,
  { apiGroup, resource, namespace }: NonNullable<AuditEvent['objectRef']>,
): AuditedObject {
  // A custom resource may keep its count elsewhere.
  if (form === 'scale' && before?.isPartial === false && valueAt(before.object, 'spec', 'replicas') === undefined)
    return before;
  const body: unknown = JSON.parse(json);
  const result = form === 'whole' ? body : patched(before?.object, body);
  const metadata = child(result, 'metadata');
  const object = {
    ...(isRecord(result) && result),
    apiVersion: textAt(result, 'apiVersion') ?? (apiGroup ? `${apiGroup}/v1` : 'v1'),
    kind: textAt(result, 'kind') ?? KINDS_OF_PATCHES.get(resource ?? '') ?? '',
    metadata: {
      ...Object.fromEntries(WRITABLE_METADATA.map((name) => [name, child(metadata, name)])),
      name: '',
      namespace,
    },
  };
  return { object, isPartial: form !== 'whole' && (before?.isPartial ?? true) };
}

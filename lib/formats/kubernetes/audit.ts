import { z } from 'zod';
import { HOUR_MS } from '@/lib/base/time';
import { BOOT_IMAGE, type ControllerGap, type ControllerWrite, UNKNOWN_ACTOR } from '@/lib/contract/report/controller';
import { time } from '@/lib/contract/report/fields';
import { type Format, FormatError } from '../format';
import { parseJsonValues } from '../read/json';
import { expectShape } from '../read/shape';
import { emptyFile, readText } from '../read/text';
import { type AuditedObject, bodyOf, versionAfter } from './audit-versions';
import { Autoscalers } from './autoscalers';
import { ClusterView } from './cluster-view';
import { Discovery } from './discovery';
import { bootImageField } from './fields';
import { isDiscoverable } from './look-alikes';
import { resourceName } from './object';
import { listAt, textAt, valueAt } from './path';
import { FieldTracker, writeId } from './tracker';

const account = z.object({ username: z.string().nullish() }).nullish();

const auditEvent = z.object({
  auditID: z.string().min(1),
  stage: z.string(),
  verb: z.string(),
  stageTimestamp: time,
  requestURI: z.string().nullish(),
  user: account,
  impersonatedUser: account,
  userAgent: z.string().nullish(),
  objectRef: z
    .object({
      apiGroup: z.string().nullish(),
      resource: z.string().nullish(),
      subresource: z.string().nullish(),
      namespace: z.string().nullish(),
      name: z.string().nullish(),
    })
    .nullish(),
  responseStatus: z.object({ code: z.number().nullish() }).nullish(),
  requestObject: z.unknown().optional(),
  responseObject: z.unknown().optional(),
});

export type AuditEvent = z.infer<typeof auditEvent>;

const VERBS = new Set(['create', 'update', 'patch', 'delete']);
/** A policy may well log other kinds without their values. */
const MAIN_KINDS = /^(\w*machinesets|deployments|statefulsets|daemonsets|\w+webhookconfigurations)\//;
const KEPT_GAPS = 50;

const queryOf = ({ requestURI }: AuditEvent) => new URLSearchParams(requestURI?.split('?')[1]);

function tookEffect(event: AuditEvent): boolean {
  const { stage, verb, responseStatus, objectRef } = event;
  const code = responseStatus?.code ?? 0;
  const isOnObject = isDiscoverable(objectRef?.resource ?? '') && (objectRef?.subresource || 'scale') === 'scale';
  return (
    stage === 'ResponseComplete' &&
    VERBS.has(verb) &&
    code >= 200 &&
    code < 300 &&
    isOnObject &&
    !queryOf(event).has('dryRun')
  );
}

/** Microseconds, which `Date` drops, order the writes of a fast fight. */
const microseconds = ({ stageTimestamp }: AuditEvent) =>
  Date.parse(stageTimestamp) * 1000 + Number((/\.\d{3}(\d{1,3})/.exec(stageTimestamp)?.[1] ?? '').padEnd(3, '0'));

function summarise(event: AuditEvent) {
  const { auditID: id, objectRef, stageTimestamp: at, verb, responseObject } = event;
  const name = objectRef?.name || textAt(responseObject, 'metadata', 'name');
  if (!objectRef?.resource || !name) return undefined;
  const actor = event.impersonatedUser?.username || event.user?.username || UNKNOWN_ACTOR;
  const client = queryOf(event).get('fieldManager') || event.userAgent?.split('/')[0];
  return {
    request: { id, at, actor, client },
    order: microseconds(event),
    verb,
    objectRef,
    resource: resourceName(objectRef.resource, { ...objectRef, name }, objectRef.apiGroup ?? ''),
    body: verb === 'delete' ? undefined : bodyOf(event),
  };
}

/** The requests that changed an object, each once, oldest first, and the time of the log's last event. */
function readChanges(file: Uint8Array) {
  // `oc adm node-logs` puts the node's name before each line.
  const text = readText(file).replace(/^[\w.-]{1,253} (?=\{")/gm, '');
  const changes = new Map<string, ReturnType<typeof summarise>>();
  let isEmpty = true;
  let endsAt = 0;
  for (const { value, line } of parseJsonValues(text, { unwrapArrays: true })) {
    isEmpty = false;
    for (const item of textAt(value, 'kind') === 'EventList' ? listAt(value, 'items') : [value]) {
      const event = expectShape(auditEvent, item, 'a Kubernetes audit event', { line });
      endsAt = Math.max(endsAt, Date.parse(event.stageTimestamp));
      if (tookEffect(event)) changes.set(event.auditID, summarise(event));
    }
  }
  if (isEmpty) throw emptyFile();
  const named = [...changes.values()].filter((change) => change !== undefined);
  return { changes: named.sort((a, b) => a.order - b.order), endsAt };
}

/** Compares each version with the last, as the watcher does, but takes the actor and the time from the request. */
function replay(changes: ReturnType<typeof readChanges>['changes']) {
  const tracker = new FieldTracker(new ClusterView(Date.now), () => 0);
  const discovery = new Discovery(() => 0);
  const autoscalers = new Autoscalers();
  const objects = new Map<string, AuditedObject>();
  const writes: ControllerWrite[] = [];
  const unread = new Map<string, ControllerGap>();
  for (const { request, verb, resource, objectRef, body } of changes) {
    // After a write with no values, the next writer may not be the one who changed a field.
    if (verb === 'create' || !body) {
      for (const each of [tracker, discovery, autoscalers]) each.forget(resource);
      objects.delete(resource);
    }
    if (!body) {
      const gap = { resource, from: unread.get(resource)?.from ?? request.at, to: request.at };
      if (verb !== 'delete') unread.set(resource, { ...gap, reason: 'The audit log has no values' });
      continue;
    }
    const before = objects.get(resource);
    const { object, isPartial } = versionAfter(before, body, objectRef);
    objects.set(resource, { object, isPartial });
    autoscalers.observe(object, resource);
    const images = bootImageField(object).filter(({ path }) => !isPartial || valueAt(object, ...path) !== undefined);
    const listed = images.map(({ path }) => path);
    for (const write of tracker.observe(object, resource, images))
      writes.push({ ...write, ...request, id: writeId(request.id, write.field) });
    writes.push(...discovery.observe(object, resource, { listed, request, wasPartial: before?.isPartial }));
  }
  return { writes, unread: [...unread.values()], sharedTargets: autoscalers.sharedTargets() };
}

export const kubernetesAudit: Format<'controller'> = {
  name: 'kubernetes-audit',
  kind: 'controller',
  description: "An API server's audit log, at level Request or RequestResponse",
  read(file, { observedAt }) {
    const { changes, endsAt } = readChanges(file);
    const { writes, unread, sharedTargets } = replay(changes);
    const ofMainKinds = changes.filter(({ resource, verb }) => verb !== 'delete' && MAIN_KINDS.test(resource));
    const hasValues = (ofMainKinds.length > 0 ? ofMainKinds : changes).some(({ body }) => body);
    if (unread.length > 0 && !hasValues && writes.length === 0) {
      throw new FormatError(
        'The log has writes but not their values, so it cannot show a fight. Log at level RequestResponse (on OpenShift, the profile WriteRequestBodies).',
      );
    }
    const written = new Set(writes.map(({ resource }) => resource));
    const gaps = unread.filter(({ resource }) => resource && (written.has(resource) || MAIN_KINDS.test(resource)));
    // Rounds count back from the report's time, except on a boot image. Dated today, an old log would have none.
    const isOld = endsAt < Date.parse(observedAt) - HOUR_MS && writes.some(({ field }) => field !== BOOT_IMAGE);
    const dated = isOld && { observedAt: new Date(endsAt).toISOString() };
    return { kind: 'controller', fromFile: true, ...dated, writes, sharedTargets, gaps: gaps.slice(-KEPT_GAPS) };
  },
};

// A subject's row, in both directions.
import type { Resolution } from '@/lib/contract/findings';
import type { NodeKind } from '@/lib/contract/report';
import type { Labels } from '@/lib/contract/report/labels';
import { scopeOf } from '@/lib/contract/report/scope';
import { Prisma } from '@/lib/db/generated/client';
import { fromMillis, jsonb, sql, toMillis, type Sql } from '@/lib/db/sql';
import { foldName } from './directory';
import type { HistoryMarks } from './regions/history-marks';
import type { ResultDays } from './regions/result-days';
import { awaitedImageOf, isNode, subjectOf, type SubjectState, type Tracking, type Verdict } from './subject';

/** When `subjects s` was last listed. A list that repeats a node writes only its inventory's row. */
export const LISTED_AT = sql`greatest(s.listed_at, CASE WHEN s.listed_in = ANY(s.listed_by)
  THEN (SELECT inventory_at FROM subjects WHERE id = s.listed_in) END)`;

/** When `findings f`, of `subjects s`, was last seen. A node is unreported in each list that has it, until it reports. */
export const FINDING_LAST_SEEN = sql`CASE WHEN f.check_id = 'boot.reported' AND f.resolution IS NULL
  THEN greatest(f.last_seen, ${LISTED_AT}) ELSE f.last_seen END`;

/** Assignments that send a node's next report, and its next listing, through the checks. */
export const DROP_FINGERPRINTS = sql`metadata_fingerprint = NULL, boot_fingerprint = NULL, list_fingerprint = NULL`;

/** What is left of `tracking` once its columns have been taken out. */
function jsonOf({ newest = {}, listing, fingerprints, ...rest }: Tracking) {
  const undated = (kind: NodeKind | 'inventory') => newest[kind] && { digest: newest[kind].digest };
  return {
    ...rest,
    newest: { ...newest, metadata: undated('metadata'), boot: undated('boot'), inventory: undated('inventory') },
    listing: listing && {
      ...listing,
      at: undefined,
      byName: undefined,
      inventoryId: undefined,
      fingerprint: undefined,
    },
    basis: fingerprints?.basis,
    lastHeard: undefined,
    lastSignOfLife: undefined,
    ttlSeconds: undefined,
    history: undefined,
    results: undefined,
    notes: undefined,
  };
}

/** A `time` is a timestamp, which travels as epoch milliseconds. */
type Columns = Record<string, [type: string, valueOf: (subject: SubjectState) => unknown]>;

/** What any report may change. */
const ACTIVITY: Columns = {
  last_seen: ['time', ({ lastSeen }) => lastSeen],
  last_arrival: ['time', ({ lastArrival }) => lastArrival],
  tracking: ['jsonb', ({ tracking }) => jsonOf(tracking)],
  is_node: ['boolean', isNode],
  metadata_at: ['time', ({ tracking }) => tracking.newest?.metadata?.at],
  boot_at: ['time', ({ tracking }) => tracking.newest?.boot?.at],
  inventory_at: ['time', ({ tracking }) => tracking.newest?.inventory?.at],
  last_heard: ['time', ({ tracking }) => tracking.lastHeard],
  last_sign_of_life: ['time', ({ tracking }) => tracking.lastSignOfLife],
  ttl_seconds: ['float8', ({ tracking }) => tracking.ttlSeconds],
  history: ['jsonb', ({ tracking }) => tracking.history],
  results: ['jsonb', ({ tracking }) => tracking.results],
  promised_seconds: ['float8', ({ tracking }) => tracking.promises?.metadata?.everySeconds],
  notes: ['text[]', ({ tracking }) => tracking.notes],
  listed_at: ['time', ({ tracking }) => tracking.listing?.at],
  listed_by_name: ['boolean', ({ tracking }) => tracking.listing?.byName],
  listed_in: ['bigint', ({ tracking }) => tracking.listing?.inventoryId],
  list_fingerprint: ['text', ({ tracking }) => tracking.listing?.fingerprint],
  listed_state: ['text', ({ tracking }) => tracking.listing?.state],
  listed_start: ['time', ({ tracking: { listing } }) => listing && Math.max(listing.createdAt, listing.startedAt ?? 0)],
  listed_failure: ['time', ({ tracking }) => tracking.listing?.failedAt],
  is_watched: ['boolean', ({ tracking }) => tracking.listing?.isWatched],
  boot_outcome: ['text', ({ tracking }) => tracking.listing && tracking.boots?.outcome],
  expected_since: [
    'time',
    ({ tracking: { listing } }) => (listing?.expectsAgent && listing.state === 'running' ? listing.createdAt : null),
  ],
  awaited_image: ['text', awaitedImageOf],
  metadata_fingerprint: ['text', ({ tracking }) => tracking.fingerprints?.metadata?.hash],
  metadata_until: ['time', ({ tracking }) => tracking.fingerprints?.metadata?.until],
  metadata_is_wrong: ['boolean', ({ tracking }) => tracking.fingerprints?.metadata?.outcome],
  boot_fingerprint: ['text', ({ tracking }) => tracking.fingerprints?.boot?.hash],
  boot_until: ['time', ({ tracking }) => tracking.fingerprints?.boot?.until],
  boot_is_sign_of_life: ['boolean', ({ tracking }) => tracking.fingerprints?.boot?.outcome],
};

const PROFILE: Columns = {
  key: ['text', ({ key }) => key],
  scope: ['text', scopeOf],
  name: ['text', ({ name }) => name],
  folded_name: ['text', ({ name }) => name && foldName(name)],
  labels: ['jsonb', ({ labels }) => labels],
  region_id: ['text', ({ regionId }) => regionId],
  verdict: ['verdict', ({ verdict }) => verdict],
  silent: ['boolean', ({ silent }) => silent],
  passing: ['text[]', ({ passing }) => passing],
  failing: ['text[]', ({ failing }) => failing],
  listed_by: ['bigint[]', ({ listedBy }) => (listedBy.length > 0 ? listedBy : null)],
  due_at: ['time', ({ dueAt }) => dueAt],
  retired_at: ['time', ({ retiredAt }) => retiredAt],
  retired_as: ['resolution', ({ retiredAs }) => retiredAs],
};

/** The SQL to write these columns: their `names`, and their `values` in the table `r` that `rowsOf` makes. */
function writerOf(columns: Columns) {
  // Each name travels once for every row, so they go by number.
  const fields = Object.values(columns).map(([type, valueOf], index) => ({ type, valueOf, name: `c${index}` }));
  const types = fields.map(({ name, type }) => `${name} ${type === 'time' ? 'bigint' : type}`);
  const values = fields.map(({ name, type }) => (type === 'time' ? fromMillis(Prisma.raw(name)).text : name));
  function toRecord(subject: SubjectState) {
    const record: Record<string, unknown> = { id: subject.id };
    for (const { name, valueOf } of fields) {
      // Most are empty, and an object with that many properties is slow to build and to write.
      const value = valueOf(subject) ?? null;
      if (value !== null) record[name] = value;
    }
    return record;
  }
  const definition = Prisma.raw(`r(id bigint, ${types.join()})`);
  return {
    names: Prisma.raw(Object.keys(columns).join()),
    values: Prisma.raw(values.join()),
    rowsOf: (subjects: SubjectState[]): Sql =>
      sql`jsonb_to_recordset(${jsonb(subjects.map(toRecord))}) AS ${definition}`,
  };
}

export const WRITE_ACTIVITY = writerOf(ACTIVITY);
export const WRITE_ALL = writerOf({ ...ACTIVITY, ...PROFILE });

type Time = number | null;
type FingerprintRow = [hash: string, until: number, outcome: boolean | null] | null;

// prettier-ignore
export type SubjectRow = [
  id: number, key: string, name: string | null, labels: Labels, regionId: string | null, verdict: Verdict | null,
  silent: boolean, passing: string[], failing: string[], listedBy: number[], dueAt: Time, retiredAt: Time,
  retiredAs: Resolution | null, lastSeen: Time, lastArrival: Time, ...tracking: TrackingRow,
];

// prettier-ignore
type TrackingRow = [
  json: Tracking & { basis?: string }, metadataAt: number, bootAt: number, inventoryAt: number, lastSignOfLife: Time,
  ttlSeconds: number | null, history: HistoryMarks | null, notes: string[] | null, listedAt: number,
  byName: boolean | null, listedIn: number | null, metadata: FingerprintRow, boot: FingerprintRow,
  lastHeard: Time, results: ResultDays | null,
];

const fingerprintRow = (hash: Sql, until: Sql, outcome: Sql) =>
  sql`CASE WHEN ${hash} IS NOT NULL THEN json_build_array(${hash}, ${toMillis(until)}, ${outcome}) END`;

/** A `SubjectRow` of `subjects s`. */
export const SUBJECT_COLUMNS = sql`s.id, key, name, labels, region_id, verdict, silent, coalesce(passing, '{}'),
  coalesce(failing, '{}'), coalesce(listed_by, '{}'), ${toMillis(sql`due_at`)}, ${toMillis(sql`retired_at`)}, retired_as,
  ${toMillis(sql`last_seen`)}, ${toMillis(sql`last_arrival`)}, tracking, ${toMillis(sql`metadata_at`)},
  ${toMillis(sql`boot_at`)}, ${toMillis(sql`inventory_at`)}, ${toMillis(sql`last_sign_of_life`)}, ttl_seconds, history,
  notes, ${toMillis(LISTED_AT)}, listed_by_name, listed_in,
  ${fingerprintRow(sql`metadata_fingerprint`, sql`metadata_until`, sql`metadata_is_wrong`)},
  ${fingerprintRow(sql`boot_fingerprint`, sql`boot_until`, sql`boot_is_sign_of_life`)}, ${toMillis(sql`last_heard`)},
  results`;

const toFingerprint = (row: FingerprintRow) => (row ? { hash: row[0], until: row[1], outcome: row[2] } : undefined);

// prettier-ignore
function toTracking([
  json, metadataAt, bootAt, inventoryAt, lastSignOfLife, ttlSeconds, history, notes, listedAt, byName, listedIn,
  metadata, boot, lastHeard, results,
]: TrackingRow): Tracking {
  const { newest, listing, basis } = json;
  if (newest?.metadata) newest.metadata.at = metadataAt;
  if (newest?.boot) newest.boot.at = bootAt;
  if (newest?.inventory) newest.inventory.at = inventoryAt;
  if (listing) [listing.at, listing.byName, listing.inventoryId] = [listedAt, byName ?? undefined, listedIn ?? undefined];
  json.lastHeard = lastHeard ?? undefined;
  json.lastSignOfLife = lastSignOfLife ?? undefined;
  json.ttlSeconds = ttlSeconds ?? undefined;
  json.history = history ?? undefined;
  json.results = results ?? undefined;
  json.notes = notes ?? undefined;
  if (basis) json.fingerprints = { basis, metadata: toFingerprint(metadata), boot: toFingerprint(boot) };
  return json;
}

// prettier-ignore
export function toSubject([
  id, key, name, labels, regionId, verdict, silent, passing, failing, listedBy, dueAt, retiredAt, retiredAs, lastSeen,
  lastArrival, ...tracking
]: SubjectRow): SubjectState {
  return subjectOf(
    { key, name, labels, regionId, verdict, silent, passing, failing, listedBy, dueAt, retiredAt, retiredAs },
    { id, lastSeen, lastArrival, tracking: toTracking(tracking), isNew: false },
  );
}

// Every change to the allowlist goes through `editAllowlist`, so that findings, issues and the audit log follow it.
import { isDeepStrictEqual } from 'node:util';
import { iso, isoOrNull } from '@/lib/base/time';
import { chunksOf } from '@/lib/base/turns';
import { SCAN_PREFIX } from '@/lib/checks/scan';
import type { Entry, EntryInput, Match } from '@/lib/contract/allowlist';
import type { EntryTerms } from '@/lib/contract/allowlist-files';
import { normalizeMatch, patternsOf } from '@/lib/contract/match';
import type { AllowlistEntry } from '@/lib/db/generated/client';
import type { Acting, Work } from '@/lib/db/services';
import { bigintArray, instant, rowsOf, sql, writeRows } from '@/lib/db/sql';
import { changeCoverage } from './coverage';
import { type EntryRow, toEntry } from './list';
import { mapYielding } from './pacing';

const EDITS_A_STATEMENT = 500;

/** Without `old` it adds an entry, and without `terms` it deletes one. */
export interface Edit {
  old?: AllowlistEntry;
  terms?: EntryTerms;
  source?: string;
  /** A deleted entry that comes back as itself, so that its history and exported files still name it. */
  deleted?: Entry;
}

/** What an entry says, normalised. An owner that is not given is null. */
export const termsOfInput = ({ match, reason, owner, link, expiresAt }: EntryInput): EntryTerms => ({
  match: normalizeMatch(match),
  reason,
  owner: owner?.trim() || null,
  link: link ?? null,
  expiresAt: expiresAt ? iso(Date.parse(expiresAt)) : null,
});

export const termsOfRow = ({ match, reason, owner, link, expiresAt }: AllowlistEntry): EntryTerms => ({
  match: match as Match,
  reason,
  owner,
  link,
  expiresAt: isoOrNull(expiresAt),
});

/** An entry before and after an edit. */
interface Change {
  id: number;
  before?: EntryRow;
  after?: EntryRow;
  action: 'create' | 'update' | 'delete' | 'undelete';
  hasNewMatch: boolean;
  /** What it covers must be worked out again. */
  isReset: boolean;
}

function changeOf(
  { now, actor }: Acting<Work>,
  id: number,
  { terms, source, deleted }: Edit,
  before?: EntryRow,
): Change {
  if (!terms) return { id, before, action: 'delete', hasNewMatch: false, isReset: true };
  const time = new Date(now);
  const expiresAt = terms.expiresAt === null ? null : new Date(terms.expiresAt);
  const inForce = expiresAt === null || expiresAt.getTime() > now;
  const hasNewMatch = !isDeepStrictEqual(terms.match, before?.match);
  const isReset = hasNewMatch || inForce !== before?.inForce;
  const kept = isReset ? undefined : before;
  const earlier = before ?? deleted;
  const after = {
    id,
    match: terms.match,
    reason: terms.reason,
    owner: terms.owner ?? actor,
    link: terms.link,
    expiresAt,
    inForce,
    source: source ?? earlier?.source ?? null,
    // After a reset, nothing is known yet of whether the entry is stale.
    scansOnly: kept?.scansOnly ?? patternsOf(terms.match.check).every((check) => check.startsWith(SCAN_PREFIX)),
    scanned: kept?.scanned ?? false,
    lastMatchedAt: kept?.lastMatchedAt ?? time,
    matches: kept?.matches ?? 0,
    version: (earlier?.version ?? 0) + 1,
    createdAt: new Date(earlier?.createdAt ?? time),
    updatedAt: time,
  };
  const action = before ? 'update' : deleted ? 'undelete' : 'create';
  return { id, before, after, action, hasNewMatch, isReset };
}

async function newIds({ tx }: Work, count: number) {
  const next = sql`nextval(pg_get_serial_sequence('allowlist_entries', 'id'))`;
  const rows = await rowsOf<{ id: number }>(tx, sql`SELECT ${next} AS id FROM generate_series(1, ${count}::int)`);
  return rows.map(({ id }) => id).sort((one, other) => one - other);
}

async function writeEdits(work: Acting<Work>, edits: Edit[]): Promise<Change[]> {
  const { tx } = work;
  const oldIds = edits.flatMap(({ old }) => old?.id ?? []);
  // `old` may have been read before the lock, and ingest changes an entry's counters.
  const rows = oldIds.length > 0 ? await tx.allowlistEntry.findMany({ where: { id: { in: oldIds } } }) : [];
  const current = new Map(rows.map((row) => [row.id, row]));
  const created = edits.filter(({ old, deleted }) => !old && !deleted).length;
  const ids = created > 0 ? await newIds(work, created) : [];
  const changes = edits.map((edit) => {
    const id = Number((edit.old ?? edit.deleted)?.id ?? ids.shift());
    return changeOf(work, id, edit, current.get(id));
  });

  const deleted = changes.flatMap(({ id, after }) => (after ? [] : id));
  if (deleted.length > 0) await tx.$executeRaw`DELETE FROM allowlist_entries WHERE id = ANY(${bigintArray(deleted)})`;
  const rematched = bigintArray(changes.flatMap(({ id, before, hasNewMatch }) => (before && hasNewMatch ? id : [])));
  await writeRows(
    tx,
    // The match travels as text, since jsonb would reorder its fields.
    changes.flatMap(({ after }) => (after ? { ...after, match: JSON.stringify(after.match) } : [])),
    (rows) => sql`
      INSERT INTO allowlist_entries AS e (id, match, reason, owner, link, expires_at, source, in_force, matches,
        last_matched_at, scanned, scans_only, version, created_at, updated_at)
      SELECT id, match::json, reason, owner, link, "expiresAt", source, "inForce", matches,
        "lastMatchedAt", scanned, "scansOnly", version, "createdAt", "updatedAt"
      FROM ${rows} AS r(id int, match text, reason text, owner text, link text, "expiresAt" timestamptz, source text,
        "inForce" boolean, matches int, "lastMatchedAt" timestamptz, scanned boolean, "scansOnly" boolean, version int,
        "createdAt" timestamptz, "updatedAt" timestamptz)
      ON CONFLICT (id) DO UPDATE SET match = excluded.match, reason = excluded.reason, owner = excluded.owner,
        link = excluded.link, expires_at = excluded.expires_at, source = excluded.source, in_force = excluded.in_force,
        matches = excluded.matches, last_matched_at = excluded.last_matched_at, scanned = excluded.scanned,
        scans_only = excluded.scans_only, version = excluded.version, updated_at = excluded.updated_at,
        covered_subjects = CASE WHEN e.id = ANY(${rematched}) THEN '{}' ELSE e.covered_subjects END`,
  );
  return changes;
}

/** The caller holds `lockAllFindings`. Returns each edit's entry as it now stands. */
export async function editAllowlist(work: Acting<Work>, edits: Edit[]): Promise<(Entry | undefined)[]> {
  if (edits.length === 0) return [];
  const changes: Change[] = [];
  for (const slice of chunksOf(edits, EDITS_A_STATEMENT)) changes.push(...(await writeEdits(work, slice)));
  const reset = changes.filter(({ isReset }) => isReset);
  const matches = await changeCoverage(work, {
    removed: reset.flatMap(({ before }) => before?.id ?? []),
    added: reset.flatMap(({ after }) => (after?.inForce ? after : [])),
  });

  const records = await mapYielding(changes, ({ id, action, before, after }) => ({
    action: `allowlist.${action}`,
    target: String(id),
    before: before && toEntry(before, work),
    after: after && toEntry({ ...after, matches: matches.get(id) ?? after.matches }, work),
  }));
  // `recordAudit` in plain SQL, which is several times faster for a whole file.
  for (const slice of chunksOf(records, EDITS_A_STATEMENT)) {
    await writeRows(
      work.tx,
      slice,
      (rows) => sql`
        INSERT INTO audit_records (at, actor, action, target, before, after)
        SELECT ${instant(work.now)}, ${work.actor}::text, action, target, before, after
        FROM ${rows} AS r(action text, target text, before jsonb, after jsonb)`,
    );
  }
  return records.map(({ after }) => after);
}

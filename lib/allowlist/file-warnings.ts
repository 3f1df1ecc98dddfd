// What a file's author should know before applying it, beyond the changes themselves.
import { clip, formatCount, formatMinute, plural } from '@/lib/base/text/wording';
import type { FileChange } from '@/lib/contract/allowlist-files';
import { isFindingField } from '@/lib/contract/match';
import { PLACE_NAMES } from '@/lib/contract/report/labels';
import type { Tx } from '@/lib/db/client';
import { instant, rowsOf, sql, textArray, toMillis } from '@/lib/db/sql';
import { forEachYielding } from './pacing';
import { idInFile, type Plan } from './plan';

const NAMED_AT_MOST = 20;

function firstOf(warnings: string[], what: string) {
  const more = warnings.length - NAMED_AT_MOST;
  return more > 0
    ? [...warnings.slice(0, NAMED_AT_MOST), `The same goes for ${plural(more, `more ${what}`)}.`]
    : warnings;
}

interface NewerEdit {
  target: string;
  actor: string;
  action: string;
  at: number;
  createdAt: string;
}

/** A warning for each of these entries that someone other than `actor` has edited or deleted since the export. */
export async function newerEdits(db: Tx, entries: Plan['overwritten'], asked: { since?: string; actor: string }) {
  if (entries.length === 0) return [];
  const lines = new Map(entries.map(({ id, line }) => [id, line]));
  const edits = await rowsOf<NewerEdit>(
    db,
    sql`
      SELECT DISTINCT ON (target) target, actor, action, ${toMillis(sql`at`)} AS at, before ->> 'createdAt' AS "createdAt"
      FROM audit_records
      WHERE target = ANY(${textArray(entries.map(({ id }) => id.replace(/-.*/, '')))})
        AND actor <> ${asked.actor} AND (action = 'allowlist.update'
          OR action = 'allowlist.delete' AND target NOT IN (SELECT id::text FROM allowlist_entries))
        AND at > ${instant(asked.since ? Date.parse(asked.since) : 0)}
      ORDER BY target, id DESC`,
  );
  const warnings = edits.flatMap(({ target, actor, action, at, createdAt }) => {
    const id = idInFile(target, new Date(createdAt));
    if (!lines.has(id)) return [];
    const line = lines.get(id);
    const isGone = action === 'allowlist.delete';
    const effect = line === undefined ? 'deletes it' : isGone ? 'brings it back' : 'replaces that edit';
    const news = `${actor} ${isGone ? 'deleted' : 'edited'} entry ${target} at ${formatMinute(at)} UTC`;
    return `${line === undefined ? '' : `Line ${line}: `}${news}, and this file ${effect}.`;
  });
  return firstOf(warnings, 'change');
}

/** Each round finds one row with any of the names that are left, so only unknown names cost a whole scan, and share it. */
async function unknownLabels(db: Tx, names: Iterable<string>) {
  const unknown = new Set(names);
  for (const name of PLACE_NAMES) unknown.delete(name);
  for (const table of [sql`scan_checks`, sql`findings`, sql`subjects`]) {
    while (unknown.size > 0) {
      const [row] = await rowsOf<{ labels: object }>(
        db,
        sql`SELECT labels FROM ${table} WHERE jsonb_exists_any(labels, ${textArray(unknown)}) LIMIT 1`,
      );
      if (!row) break;
      for (const name of Object.keys(row.labels)) unknown.delete(name);
    }
  }
  return unknown;
}

/** The lines that would add or change an entry so that it covers nothing. */
export async function warningsOf(db: Tx, changes: FileChange[], now: number): Promise<string[]> {
  const expired: string[] = [];
  const linesByLabel = new Map<string, (number | null)[]>();
  await forEachYielding(changes, ({ line, after }) => {
    if (after?.expiresAt && Date.parse(after.expiresAt) <= now)
      expired.push(`Line ${line}: the entry expired at ${formatMinute(after.expiresAt)} UTC, so it covers nothing.`);
    for (const name of Object.keys(after?.match ?? {})) {
      if (!isFindingField(name) && !linesByLabel.get(name)?.push(line)) linesByLabel.set(name, [line]);
    }
  });
  const unknown = [...(await unknownLabels(db, linesByLabel.keys()))].map((name) => {
    const [first, ...more] = linesByLabel.get(name) ?? [];
    const lines = `Line ${first}${more.length > 0 ? ` and ${formatCount(more.length)} more` : ''}`;
    return `${lines}: nothing has reported the label "${clip(name, 64)}", so an entry with it covers nothing yet. Check its spelling.`;
  });
  return [...firstOf(unknown, 'label'), ...firstOf(expired, 'line')];
}

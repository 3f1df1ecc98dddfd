// The allowlist as code: what a file would change, and changing it.
import { iso } from '@/lib/base/time';
import type { ApplyQuery, FileDiff, FileQuery } from '@/lib/contract/allowlist-files';
import { Problem } from '@/lib/contract/problem';
import type { Tx } from '@/lib/db/client';
import type { AllowlistEntry } from '@/lib/db/generated/client';
import { lockAllFindings } from '@/lib/db/locks';
import type { Acting, Services } from '@/lib/db/services';
import { inTransaction } from '@/lib/db/transaction';
import { type AllowlistFile, writeAllowlistPieces, writeHeader } from '@/lib/formats/allowlist';
import { editAllowlist, termsOfRow } from './edits';
import { withReach } from './file-reach';
import { newerEdits, warningsOf } from './file-warnings';
import { mapYielding } from './pacing';
import { idInFile, type Plan, planFile } from './plan';

const ENTRIES_A_PAGE = 500;

/** Oldest first, and a page at a time, since decoding rows blocks the event loop. */
async function entriesOf(db: Tx, source?: string) {
  const rows: AllowlistEntry[] = [];
  for (;;) {
    const where = { source, id: { gt: rows.at(-1)?.id } };
    const page = await db.allowlistEntry.findMany({ where, orderBy: { id: 'asc' }, take: ENTRIES_A_PAGE });
    rows.push(...page);
    if (page.length < ENTRIES_A_PAGE) return rows;
  }
}

/** A hash of all that a plan depends on. */
async function fingerprintOfEntries(db: Tx) {
  const [row] = await db.$queryRaw<{ hash: string | null }[]>`
    SELECT md5(string_agg(md5((id, version, match, reason, owner, link, expires_at, source, in_force)::text), ''
      ORDER BY id)) AS hash FROM allowlist_entries`;
  return row?.hash;
}

type Caller = Pick<Acting<Services>, 'now' | 'actor'>;
type CheckedPlan = Plan & { conflicts: string[] };

async function planNow(db: Tx, { now, actor }: Caller, file: AllowlistFile, query: FileQuery): Promise<CheckedPlan> {
  const plan = await planFile(await entriesOf(db), file, query);
  const conflicts = await newerEdits(db, plan.overwritten, { since: file.exported?.at, actor });
  const warnings = [...conflicts, ...plan.diff.warnings, ...(await warningsOf(db, plan.diff.changes, now))];
  return { ...plan, conflicts, diff: { ...plan.diff, warnings } };
}

export const diffFile = async (services: Acting<Services>, file: AllowlistFile, query: FileQuery) =>
  withReach(services.db, (await planNow(services.db, services, file, query)).diff, services.now);

const isEmpty = ({ moves, edits }: Plan) => moves.length + edits.length === 0;

/** An apply makes the changes of the preview that it names. With none named, it must undo nobody's newer edit. */
function objectionTo(plan: CheckedPlan, preview: string | undefined) {
  if (preview === undefined) {
    const remedy = 'Export again, or look at the diff and give its preview.';
    return plan.conflicts.length > 0 && `Someone else has changed these entries since the export. ${remedy}`;
  }
  return preview !== plan.diff.preview && !isEmpty(plan) && 'The changes are no longer those of the preview.';
}

/** Applies all of the file or none. It is compared before taking the lock, and again if an entry changed since. */
export async function applyFile(services: Acting<Services>, file: AllowlistFile, query: ApplyQuery): Promise<FileDiff> {
  async function agreedPlan(db: Tx) {
    const plan = await planNow(db, services, file, query);
    const objection = objectionTo(plan, query.preview);
    if (!objection) return plan;
    throw new Problem(409, `Nothing was applied. ${objection}`, {
      current: await withReach(db, plan.diff, services.now),
    });
  }
  const fingerprint = await fingerprintOfEntries(services.db);
  const isUpToDate = async (db: Tx) => (await fingerprintOfEntries(db)) === fingerprint;
  const planned = await agreedPlan(services.db);
  if (isEmpty(planned) && (await isUpToDate(services.db))) return planned.diff;

  return inTransaction(services, async (work) => {
    await lockAllFindings(work.tx);
    const { moves, edits, diff } = (await isUpToDate(work.tx)) ? planned : await agreedPlan(work.tx);
    await editAllowlist(work, moves);
    await editAllowlist(work, edits);
    return diff;
  });
}

/** An export of everything gets a source of its own, so that two people's files do not prune what the other adds. */
export async function exportFile({ db, now }: Services, source?: string) {
  const rows = await entriesOf(db, source);
  const entries = await mapYielding(rows, (row) => ({ ...termsOfRow(row), id: idInFile(row.id, row.createdAt) }));
  const exported = { at: iso(now), ids: entries.map(({ id }) => id) };
  const pieces = await mapYielding(writeAllowlistPieces(entries), (piece) => piece);
  return writeHeader({ source: source ?? `export-${exported.at}`, exported }) + pieces.join('');
}

export async function listSources(db: Tx) {
  const groups = await db.allowlistEntry.groupBy({ by: ['source'], orderBy: { source: 'asc' } });
  return { items: groups.flatMap(({ source }) => source ?? []) };
}

// Applies acks and assignments, to one issue or many, and records them for the timeline, the audit log and undo.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isoOrNull } from '@/lib/base/time';
import { invalidFields, notFound, Problem } from '@/lib/contract/problem';
import type { ChosenIssues, Triaged } from '@/lib/contract/triage';
import { recordAudit } from '@/lib/db/audit';
import type { Tx } from '@/lib/db/client';
import { conflictOver } from '@/lib/db/conflicts';
import type { Acting, Services, Work } from '@/lib/db/services';
import { bigintArray, rowsOf, sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { toIntId } from '@/lib/fleet/match';
import { lapseAck, settle, type Decision, type IssueState, type NewEvent } from '@/lib/issues/lifecycle';
import { changeIssues } from '@/lib/issues/store';
import { getIssues, toAck } from './stream/list';

const currentOf = (issue: IssueState, like: Decision): Decision =>
  'ack' in like ? { ack: issue.ack } : { assignee: issue.assignee };

/** A decision as the API and the audit log show it. */
const shown = (decision: Decision) => ('ack' in decision ? toAck(decision.ack) : decision.assignee ? decision : null);

function describe(decision: Decision): Pick<NewEvent, 'type' | 'detail'> & { action: string } {
  if ('assignee' in decision) {
    const { assignee } = decision;
    return assignee
      ? { action: 'issue.assign', type: 'assigned', detail: { assignee } }
      : { action: 'issue.unassign', type: 'unassigned', detail: {} };
  }
  const { ack } = decision;
  return ack
    ? { action: 'issue.ack', type: 'acknowledged', detail: { note: ack.note, until: isoOrNull(ack.until) } }
    : { action: 'issue.unack', type: 'unacknowledged', detail: {} };
}

type Part = 'ack' | 'assignee';

const partOf = (decision: Decision): Part => ('ack' in decision ? 'ack' : 'assignee');

/** Each part keeps the issue's version from when it last changed, so an ack never conflicts with an assignment. */
const VERSION_COLUMNS = { ack: sql`ack_version`, assignee: sql`assignee_version` };

async function refuseOverwriting(tx: Tx, part: Part, ids: string[]) {
  const [first] = ids;
  if (first) throw await conflictOver(tx, part, first, await getIssues(tx, ids), `the ${part} of issue ${first}`);
}

const isAmong = (ids: string[]) => sql`id = ANY(${bigintArray(ids.map(toIntId))})`;

/** Locks the issues in the same order as `changeIssues`. */
const lockVersions = (tx: Tx, part: Part, ids: string[]) =>
  rowsOf<{ id: string; version: number }>(
    tx,
    sql`SELECT id::text, ${VERSION_COLUMNS[part]} AS version FROM issues WHERE ${isAmong(ids)}
      ORDER BY group_key FOR NO KEY UPDATE`,
  );

async function requireVersions(tx: Tx, part: Part, { ids, versions = {} }: ChosenIssues) {
  // A misspelt id would leave its issue unguarded.
  const stray = Object.keys(versions).find((id) => !ids.includes(id));
  if (stray !== undefined) throw invalidFields([{ path: `versions.${stray}`, message: 'is not among the ids' }]);
  const rows = await lockVersions(tx, part, ids);
  const changed = rows.filter(({ id, version }) => version > (versions[id] ?? version)).map(({ id }) => id);
  await refuseOverwriting(tx, part, changed);
}

/** Changes `part` of all of the issues or, if one is unknown or has changed or `decide` throws, of none. */
export async function decideIssues(
  work: Acting<Work>,
  chosen: ChosenIssues,
  part: Part,
  decide: (issue: IssueState) => Decision,
  { isUndo = false } = {},
): Promise<Triaged> {
  const { tx, now, actor, thresholds } = work;
  const { ids } = chosen;
  await requireVersions(tx, part, chosen);
  const change = randomUUID();
  const records: Parameters<typeof recordAudit>[1][] = [];
  await changeIssues(tx, isAmong(ids), (issues) => {
    const found = new Set(issues.map(({ id }) => String(id)));
    const missing = ids.find((id) => !found.has(id));
    if (missing !== undefined) throw notFound('issue', missing);
    for (const issue of issues) {
      const after = decide(issue);
      const before = currentOf(issue, after);
      if (isDeepStrictEqual(shown(before), shown(after))) continue;
      const { action, type, detail } = describe(after);
      const undo = structuredClone({ before, after });
      issue.events.push({ at: now, type, actor, detail: isUndo ? { ...detail, isUndo } : detail, change, undo });
      records.push({ action, target: String(issue.id), before: shown(before), after: shown(after) });
      Object.assign(issue, after);
      // An undo can bring back an ack that has ended meanwhile.
      if (issue.ack?.until && issue.ack.until <= now) lapseAck(issue, 'until', now);
      settle(issue, now, thresholds);
    }
  });
  if (records.length > 0) {
    await tx.$executeRaw`
      UPDATE issues SET ${VERSION_COLUMNS[part]} = greatest(ack_version, assignee_version) + 1
      WHERE ${isAmong(records.map(({ target }) => target))}`;
    await recordAudit(work, ...records);
  }
  return { items: await getIssues(tx, ids), change: records.length > 0 ? change : null };
}

/** The issues whose `part` someone else has changed after `change`, even if they have changed it back. */
async function changedByOthers({ tx }: Work, change: string, part: Part) {
  const rows = await rowsOf<{ id: string }>(
    tx,
    sql`
      SELECT DISTINCT mine.issue_id::text AS id FROM issue_events mine
      JOIN issue_events later ON later.issue_id = mine.issue_id AND later.id > mine.id AND later.actor <> mine.actor
      WHERE mine.change = ${change} AND later.undo -> 'after' -> ${part}::text IS NOT NULL ORDER BY 1`,
  );
  return rows.map(({ id }) => id);
}

/** Puts back what a change replaced: an earlier ack returns with its author, note and end. */
export const undoChange = (services: Acting<Services>, change: string): Promise<Triaged> =>
  inTransaction(services, async (work) => {
    const events = await work.tx.issueEvent.findMany({ where: { change, actor: work.actor } });
    const undos = new Map(events.map(({ issueId, undo }) => [issueId, undo as unknown as NewEvent['undo']]));
    const [first] = undos.values();
    if (!first) throw notFound('change of yours', change);
    const [ids, part] = [[...undos.keys()].map(String), partOf(first.after)];
    await lockVersions(work.tx, part, ids);
    await refuseOverwriting(work.tx, part, await changedByOthers(work, change, part));
    const restore = (issue: IssueState) => {
      const undo = undos.get(issue.id);
      if (undo && isDeepStrictEqual(shown(currentOf(issue, undo.after)), shown(undo.after))) return undo.before;
      throw new Problem(409, `Issue ${issue.id} has changed since, and an undo would overwrite that.`);
    };
    return decideIssues(work, { ids }, part, restore, { isUndo: true });
  });

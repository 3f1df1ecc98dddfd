import type { Entry, EntryInput, EntryPatch } from '@/lib/contract/allowlist';
import { notFound, Problem, requireFuture } from '@/lib/contract/problem';
import { requireVersion } from '@/lib/db/conflicts';
import { lockAllFindings } from '@/lib/db/locks';
import type { Acting, Services, Work } from '@/lib/db/services';
import { inTransaction } from '@/lib/db/transaction';
import { toIntId } from '@/lib/fleet/match';
import { changeCoverage } from './coverage';
import { editAllowlist, type Edit, termsOfInput, termsOfRow } from './edits';
import { findEntry, toEntry } from './list';

const editOne = (services: Acting<Services>, decide: (work: Work) => Promise<Edit>) =>
  inTransaction(services, async (work) => {
    await lockAllFindings(work.tx);
    const [entry] = await editAllowlist(work, [await decide(work)]);
    return entry as Entry;
  });

async function findAsSeen(work: Work, id: string, version: number | undefined) {
  const row = await findEntry(work.tx, id);
  await requireVersion(work.tx, 'entry', toEntry(row, work), version);
  return row;
}

export const createEntry = (services: Acting<Services>, input: EntryInput): Promise<Entry> =>
  editOne(services, async ({ now }) => {
    if (input.expiresAt) requireFuture('expiresAt', input.expiresAt, now);
    return { terms: termsOfInput(input) };
  });

export const updateEntry = (
  services: Acting<Services>,
  id: string,
  { version, ...patch }: EntryPatch,
): Promise<Entry> =>
  editOne(services, async (work) => {
    const old = await findAsSeen(work, id, version);
    const before = termsOfRow(old);
    const terms = termsOfInput({ ...before, ...patch });
    // A form sends an expired entry's date back unchanged, so only a changed date must be in the future.
    if (terms.expiresAt && terms.expiresAt !== before.expiresAt) requireFuture('expiresAt', terms.expiresAt, work.now);
    return { old, terms };
  });

export async function deleteEntry(services: Acting<Services>, id: string, version?: number): Promise<void> {
  await editOne(services, async (work) => ({ old: await findAsSeen(work, id, version) }));
}

/** The audit log has the entry as it was when it was deleted. */
export const undeleteEntry = (services: Acting<Services>, id: string, version?: number): Promise<Entry> =>
  editOne(services, async ({ tx }) => {
    const row = await tx.allowlistEntry.findUnique({ where: { id: toIntId(id) } });
    if (row) throw new Problem(409, `Entry ${id} is not deleted.`);
    const where = { target: String(toIntId(id)), action: 'allowlist.delete' };
    const record = await tx.auditRecord.findFirst({ where, orderBy: { id: 'desc' } });
    if (!record) throw notFound('deleted allowlist entry', id);
    const deleted = record.before as Entry;
    await requireVersion(tx, 'deleted entry', deleted, version);
    const { match, reason, owner, link, expiresAt } = deleted;
    // The audit log keeps no order of fields, and the check reads best first.
    return { deleted, terms: { match: { check: [], ...match }, reason, owner, link, expiresAt } };
  });

export async function expireEntries(work: Work) {
  await lockAllFindings(work.tx);
  const expired = await work.tx.allowlistEntry.updateManyAndReturn({
    where: { inForce: true, expiresAt: { lte: new Date(work.now) } },
    data: { inForce: false },
    select: { id: true },
  });
  await changeCoverage(work, { removed: expired.map(({ id }) => id) });
}

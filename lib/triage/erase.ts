// Erases what tools and nodes said in findings, wherever a copy is kept. Timelines and notifications hold none.
import { findingMemoryKey, HOT_LOOP, OFF_TARGET } from '@/lib/checks/controller';
import { erasedValue } from '@/lib/checks/controller/erased';
import { CLUSTER_MEMORY_KEY } from '@/lib/checks/controller/memory';
import type { HotLoopEvidence } from '@/lib/checks/evidence';
import type { Erased } from '@/lib/contract/findings';
import { notFound } from '@/lib/contract/problem';
import type { Labels } from '@/lib/contract/report/labels';
import { scrubLabels } from '@/lib/contract/report/scrub';
import type { RunQuery } from '@/lib/contract/scans';
import { recordAudit } from '@/lib/db/audit';
import { Prisma, type Finding } from '@/lib/db/generated/client';
import { lockAllFindings } from '@/lib/db/locks';
import type { Acting, Services, Work } from '@/lib/db/services';
import { bigintArray, rowsOf, sql, writeRows, type Sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { DROP_FINGERPRINTS } from '@/lib/fleet/row';
import { inOwnWords } from '@/lib/issues/own-words';
import { ERASED, eraseNames, isScan, scrubLabelsOf } from './erase-names';
import { getIssue } from './stream/list';

const ERASED_SCAN = { summary: 'Its evidence was erased.', remediation: '' };
const FINDINGS_IN_MEMORY = 2000;

/** The fields of evidence and of a controller's memory that hold a sender's text. Checks still need the others. */
const TEXTS = new Set('error message reason path provisioner client expected found location value host'.split(' '));
const FIELD_VALUES = new Set(['from', 'to', 'value', 'target']);

const reportKindOf = (check: string) => /^(metadata|boot)\./.exec(check)?.[1];

function withoutTexts(stored: unknown, loop?: HotLoopEvidence): object {
  return JSON.parse(JSON.stringify(stored), function (this: object, name, value: unknown) {
    if (name === 'host' && Array.isArray(value)) return value.map(() => ERASED);
    if (name === 'run' && value) return scrubLabels(value as Labels);
    if (typeof value !== 'string') return value;
    // A gap (it has a `reason`) also has a `from` and a `to`, but those are times.
    if (loop && FIELD_VALUES.has(name) && !('reason' in this)) return erasedValue(loop, value);
    return TEXTS.has(name) ? ERASED : value;
  }) as object;
}

const loopOf = ({ check, evidence }: Finding) =>
  check === HOT_LOOP || check === OFF_TARGET ? (evidence as unknown as HotLoopEvidence) : undefined;

function erased(finding: Finding) {
  const evidence = withoutTexts(finding.evidence, loopOf(finding));
  const words = isScan(finding) ? ERASED_SCAN : inOwnWords({ ...finding, evidence });
  return { id: String(finding.id), evidence, summary: words.summary, remediation: words.remediation };
}

const eraseRows = ({ tx }: Work, findings: Finding[]) =>
  writeRows(
    tx,
    findings.map(erased),
    (rows) => sql`
      UPDATE findings f SET summary = r.summary, evidence = r.evidence, remediation = r.remediation
      FROM ${rows} AS r(id bigint, summary text, evidence json, remediation text) WHERE f.id = r.id`,
  );

/**
 * Deletes the nodes' stored reports. Their fingerprints go too, so that the next report skips the fast path and is
 * judged and stored again.
 */
async function eraseReports({ tx }: Work, findings: Finding[]) {
  for (const kind of ['metadata', 'boot']) {
    const ids = bigintArray(
      findings.flatMap((each) => (reportKindOf(each.check) === kind ? Number(each.subjectId) : [])),
    );
    await tx.$executeRaw`DELETE FROM snapshots WHERE subject_id = ANY(${ids}) AND kind = ${kind}`;
    await tx.$executeRaw`
      UPDATE subjects SET ${DROP_FINGERPRINTS}, tracking = jsonb_set(tracking, ARRAY['newest', ${kind}, 'digest'], '""')
      WHERE id = ANY(${ids})`;
    if (kind !== 'boot') continue;
    // A console that waits for its list keeps its cause, so that it can still be judged.
    await tx.$executeRaw`
      UPDATE subjects SET tracking = jsonb_set(tracking, '{openConsole,report}',
        (tracking #> '{openConsole,report}') - 'error' - 'fetches' - 'provisioner')
      WHERE id = ANY(${ids}) AND tracking -> 'openConsole' IS NOT NULL`;
  }
}

/** The samples that tickets quote, from the findings' nodes. */
async function eraseSamples({ tx }: Work, findings: Finding[]) {
  const ids = findings.flatMap((each) => (reportKindOf(each.check) === 'metadata' ? Number(each.subjectId) : []));
  await tx.$executeRaw`
    UPDATE fault_periods p SET sample = NULL FROM regions r WHERE r.id = p.region_id
      AND (r.scope, p.sample ->> 'subject') IN (SELECT scope, key FROM subjects WHERE id = ANY(${bigintArray(ids)}))`;
}

async function eraseMemories({ tx }: Work, findings: Finding[]) {
  for (const finding of findings) {
    const [loop, { subjectId }] = [loopOf(finding), finding];
    if (!loop) continue;
    const keys = [findingMemoryKey(finding.key), CLUSTER_MEMORY_KEY];
    for (const { key, value } of await tx.memory.findMany({ where: { subjectId, key: { in: keys } } })) {
      const kept = key === CLUSTER_MEMORY_KEY ? withoutTexts(value) : { ...withoutTexts(value, loop), isErased: true };
      await tx.memory.update({ where: { subjectId_key: { subjectId, key } }, data: { value: kept } });
    }
    const where = { subjectId, key: finding.key };
    for (const values of await tx.clusterField.findMany({ where, select: { value: true, target: true } }))
      await tx.clusterField.updateMany({ where, data: withoutTexts(values, loop) });
  }
}

async function eraseMessages({ tx }: Work, runs: Pick<Finding, 'subjectId' | 'check'>[]) {
  const scanned = new Map(runs.map(({ subjectId, check }) => [`${subjectId} ${check}`, { subjectId, check }]));
  for (const where of scanned.values()) {
    await tx.scanCheck.updateMany({ where: { ...where, message: { not: null } }, data: { message: ERASED } });
  }
}

/** A scan run's message can quote the same output as its findings. */
const eraseRuns = (work: Work, findings: Finding[]) => eraseMessages(work, findings.filter(isScan));

async function eraseWhere(work: Work, chosen: Sql): Promise<Erased> {
  await lockAllFindings(work.tx);
  // Include the node's other findings from the same kind of report, since they quote the same errors.
  const rows = await rowsOf<{ id: number }>(
    work.tx,
    sql`
      SELECT id FROM findings WHERE ${chosen}
      UNION SELECT f.id FROM findings f JOIN (SELECT subject_id, check_id FROM findings WHERE ${chosen}) c USING (subject_id)
      WHERE substring(f.check_id, '^(?:metadata|boot)\\.') = substring(c.check_id, '^(?:metadata|boot)\\.')`,
  );
  const subjects = new Set<number>();
  for (let start = 0; start < rows.length; start += FINDINGS_IN_MEMORY) {
    const ids = rows.slice(start, start + FINDINGS_IN_MEMORY).map(({ id }) => id);
    const findings = await work.tx.finding.findMany({ where: { id: { in: ids } } });
    for (const erase of [eraseRows, eraseReports, eraseSamples, eraseMemories, eraseRuns, eraseNames])
      await erase(work, findings);
    for (const { subjectId } of findings) subjects.add(Number(subjectId));
  }
  await scrubLabelsOf(work, subjects);
  // The answers that are kept for repeated requests can quote issues and findings, and cannot be searched.
  await work.tx.idempotencyKey.updateMany({ where: { answer: { not: null } }, data: { answer: null } });
  return { findings: rows.length };
}

export const eraseFindingEvidence = (services: Acting<Services>, id: string): Promise<Erased> =>
  inTransaction(services, async (work) => {
    const after = await eraseWhere(work, /^\d{1,18}$/.test(id) ? sql`id = ${id}::bigint` : sql`false`);
    if (after.findings === 0) throw notFound('finding', id);
    await recordAudit(work, { action: 'finding.erase-evidence', target: id, after });
    return after;
  });

/** Erases the evidence of all of an issue's findings, resolved ones included. */
export const eraseIssueEvidence = (services: Acting<Services>, id: string): Promise<Erased> =>
  inTransaction(services, async (work) => {
    const issue = await getIssue(work.tx, id);
    const after = await eraseWhere(work, sql`issue_id = ${Number(issue.id)}`);
    // Also the samples of nodes that left no finding, or whose findings are no longer kept.
    const { check, cause, scope, platform, region } = issue;
    await work.tx.faultPeriod.updateMany({
      where: { check, cause, region: { scope, platform, region } },
      data: { sample: Prisma.DbNull },
    });
    await recordAudit(work, { action: 'issue.erase-evidence', target: issue.id, after });
    return after;
  });

/** Erases a scan run's message directly, for a run that has no finding to erase. */
export const eraseRunMessage = (services: Acting<Services>, { subject, scope, check }: RunQuery): Promise<void> =>
  inTransaction(services, async (work) => {
    await lockAllFindings(work.tx);
    // Erase on every target, since a tool that died leaves its message on each run that could belong to its job.
    const runs = await work.tx.scanCheck.findMany({
      where: { check, subject: { key: subject, scope } },
      select: { subjectId: true, check: true },
    });
    if (runs.length === 0) throw notFound('scan', `${check} of ${subject}`);
    await eraseMessages(work, runs);
    await recordAudit(work, { action: 'scan.erase-message', target: subject, after: { scope, check } });
  });

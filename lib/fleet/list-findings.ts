import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import { HOT_LOOP } from '@/lib/checks/controller';
import { closingUnseen } from '@/lib/checks/controller/ending';
import type { Finding, FindingsQuery } from '@/lib/contract/findings';
import type { Page } from '@/lib/contract/page';
import { spellingsOf, type Labels } from '@/lib/contract/report/labels';
import type { Tx } from '@/lib/db/client';
import { countRows, readCursor, toPage } from '@/lib/db/paging';
import { allOf, join, rowsOf, sql, toMillis, type Sql } from '@/lib/db/sql';
import { placeFilters, toIntId } from './match';
import { FINDING_LAST_SEEN } from './row';
import { changedByLatestScan, countedForTarget } from './scans/list';

type Times = 'firstSeen' | 'openedAt' | 'lastSeen';
type Row = Omit<Finding, Times | 'resolvedAt' | 'state'> & Record<Times, number> & { resolvedAt: number | null };

// A left join, so that the planner leaves it out of a count that does not need it.
export const FINDINGS = sql`findings f LEFT JOIN subjects s ON s.id = f.subject_id`;

const toFinding = (row: Row): Finding => ({
  ...row,
  ...(row.check === HOT_LOOP && row.resolution && closingUnseen(row)),
  state: row.resolution === null ? 'open' : 'resolved',
  firstSeen: iso(row.firstSeen),
  openedAt: iso(row.openedAt),
  lastSeen: iso(row.lastSeen),
  resolvedAt: isoOrNull(row.resolvedAt),
});

/** Newest first. `where` is a condition on `FINDINGS`. */
export async function selectFindings(db: Tx, where: Sql, limit: number): Promise<Finding[]> {
  const rows = await rowsOf<Row>(
    db,
    sql`
      SELECT f.id::text, f.issue_id::text AS "issueId", f.check_id AS "check", f.cause, s.key AS subject,
        s.scope AS "subjectScope", s.name AS "subjectName", f.key, f.severity, f.resolution, f.entry_ids[1]::text AS "allowlistedBy", f.labels,
        f.summary, f.evidence, f.remediation, ${toMillis(sql`f.first_seen`)} AS "firstSeen",
        ${toMillis(sql`f.opened_at`)} AS "openedAt", ${toMillis(FINDING_LAST_SEEN)} AS "lastSeen",
        ${toMillis(sql`f.resolved_at`)} AS "resolvedAt"
      FROM ${FINDINGS} WHERE ${where} ORDER BY f.id DESC LIMIT ${limit}`,
  );
  return rows.map(toFinding);
}

function conditionsOf(query: FindingsQuery, labels: Labels): Sql[] {
  const { check, cause, facet, area, subject, issue, entry, state, severity } = query;
  const labelFilters = Object.entries(labels).map(([name, value]) => [name, spellingsOf(name, value)] as const);
  // Through the issues, which are few and whose findings are indexed.
  const ofIssues = (where: Sql) => sql`f.issue_id IN (SELECT id FROM issues WHERE ${where})`;
  return [
    check !== undefined && ofIssues(sql`check_id = ${check}`),
    cause !== undefined && sql`f.cause = ${cause}`,
    facet !== undefined && ofIssues(sql`facet = ${facet}`),
    area && ofIssues(sql`split_part(check_id, '.', 1) IN (${join(area)})`),
    subject !== undefined && sql`s.key = ${subject}`,
    issue !== undefined && sql`f.issue_id = ${toIntId(issue)}`,
    entry !== undefined && sql`${toIntId(entry)} = ANY(f.entry_ids)`,
    state && !state.includes('resolved') && sql`f.resolution IS NULL`,
    state && !state.includes('open') && sql`f.resolution IS NOT NULL`,
    query.change && changedByLatestScan(query.change),
    query.target !== undefined && countedForTarget(query.target),
    severity && sql`f.severity::text IN (${join(severity)})`,
    ...[...placeFilters(query), ...labelFilters].map(
      // A finding that closed before its subject moved keeps the old scope, and is that subject's all the same.
      ([name, values]) =>
        sql`${name === 'scope' && subject !== undefined ? sql`s.scope` : sql`f.labels ->> ${name}::text`} IN (${join(values)})`,
    ),
  ].filter((condition) => !!condition);
}

export async function listFindings(db: Tx, query: FindingsQuery, labels: Labels): Promise<Page<Finding>> {
  const where = allOf(conditionsOf(query, labels));
  const before = readCursor(query.cursor, z.int());
  const [rows, count] = await Promise.all([
    selectFindings(db, before === undefined ? where : sql`${where} AND f.id < ${before}::bigint`, query.limit + 1),
    countRows(db, sql`FROM ${FINDINGS} WHERE ${where}`),
  ]);
  return toPage(
    { rows, count, limit: query.limit },
    ({ id }) => Number(id),
    (finding) => finding,
  );
}

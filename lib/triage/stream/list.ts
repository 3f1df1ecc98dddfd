import { z } from 'zod';
import { iso, isoOrNull } from '@/lib/base/time';
import { familiesMeantBy } from '@/lib/checks/boot/unit-family';
import type { Issue, IssueEvent, IssuesQuery } from '@/lib/contract/issues';
import type { Page, PageQuery } from '@/lib/contract/page';
import { notFound } from '@/lib/contract/problem';
import { spellingsOf, type Labels } from '@/lib/contract/report/labels';
import type { Trend } from '@/lib/contract/trend';
import type { Tx } from '@/lib/db/client';
import type { Issue as IssueRow, IssueEvent as EventRow, Prisma } from '@/lib/db/generated/client';
import { COUNT_LIMIT, readCursor, toPage } from '@/lib/db/paging';
import { escapeLike, sql, tuplesOf } from '@/lib/db/sql';
import { placeFilters, toIntId } from '@/lib/fleet/match';
import { idsKnownAs } from '@/lib/fleet/nodes/search';
import type { Ack } from '@/lib/issues/lifecycle';
import { issueOrder } from './order';

const SEARCHED = ['title', 'check', 'cause', 'scope', 'platform', 'region', 'subject'] as const;
const MAX_SEARCH_WORDS = 10;

export const toAck = (ack: Ack | null): Issue['ack'] =>
  ack && { by: ack.by, note: ack.note, at: iso(ack.at), until: isoOrNull(ack.until) };

const toIssue = (row: IssueRow): Issue => ({
  id: String(row.id),
  title: row.title,
  check: row.check,
  cause: row.cause,
  facet: row.facet || null,
  scope: row.scope,
  platform: row.platform,
  region: row.region,
  subject: row.subject,
  severity: row.severity,
  status: row.status,
  resolution: row.resolution,
  endings: row.endings,
  openFindings: row.openFindings,
  allowlistedFindings: row.allowlistedFindings,
  ack: toAck(row.ack as Ack | null),
  assignee: row.assignee,
  trend: (row.trend as Trend).map(([hour, openFindings]) => ({ at: iso(hour), openFindings })),
  firstSeen: iso(row.firstSeen),
  openedAt: iso(row.openedAt),
  lastSeen: iso(row.lastSeen),
  resolvedAt: isoOrNull(row.resolvedAt),
  version: Math.max(row.ackVersion, row.assigneeVersion),
});

/** As with labels, the node's finding must be open unless the whole issue is resolved. */
async function issuesOfNodesKnownAs(db: Tx, word: string): Promise<number[]> {
  const nodes = await idsKnownAs(db, word);
  if (!nodes) return [];
  const from = sql`FROM (SELECT issue_id, bool_or(resolution IS NULL) AS is_open FROM findings
    WHERE subject_id = ANY(${nodes}) GROUP BY 1) f JOIN issues ON id = issue_id WHERE is_open OR status = 'resolved'`;
  return (await tuplesOf<[number]>(db, sql`id`, from)).flat();
}

const mentions = async (db: Tx, word: string): Promise<Prisma.IssueWhereInput> => ({
  OR: [
    { id: { in: await issuesOfNodesKnownAs(db, word) } },
    ...SEARCHED.map((column) => ({ [column]: { contains: escapeLike(word), mode: 'insensitive' } })),
    // A title has `*` for the generated part of a unit's name.
    { facet: { in: familiesMeantBy(word) } },
  ],
});

/** One finding must have all the labels, and be open unless the whole issue is resolved. */
function hasFindingWith(labels: Labels): Prisma.IssueWhereInput {
  const AND = Object.entries(labels).map(([name, value]) => ({
    OR: spellingsOf(name, value).map((equals) => ({ labels: { path: [name], equals } })),
  }));
  if (AND.length === 0) return {};
  return {
    OR: [{ findings: { some: { AND, resolution: null } } }, { status: 'resolved', findings: { some: { AND } } }],
  };
}

function assignedTo(name: string | undefined, me = ''): Prisma.IssueWhereInput {
  if (name === undefined) return {};
  if (name === 'none') return { assignee: null };
  return { assignee: name === 'me' ? me : { in: [name, name.toLowerCase()] } };
}

interface Asked {
  labels?: Labels;
  /** The caller's name, for `assignee=me`. */
  me?: string;
}

async function whereOf(db: Tx, query: IssuesQuery, { labels = {}, me }: Asked): Promise<Prisma.IssueWhereInput> {
  const { check, cause, facet, area, subject, status, severity, q = '' } = query;
  const words = q.split(/\s+/).filter(Boolean).slice(0, MAX_SEARCH_WORDS);
  return {
    check,
    cause,
    facet,
    status: status && { in: status },
    severity: severity && { in: severity },
    AND: [
      hasFindingWith(labels),
      assignedTo(query.assignee, me),
      ...placeFilters(query).map(([name, values]) => ({ [name]: { in: values } })),
      ...(await Promise.all(words.map((word) => mentions(db, word)))),
      area ? { OR: area.map((each) => ({ check: { startsWith: `${each}.` } })) } : {},
      subject === undefined ? {} : { OR: [{ subject }, { findings: { some: { subject: { key: subject } } } }] },
    ],
  };
}

export async function listIssues(db: Tx, query: IssuesQuery, asked: Asked = {}): Promise<Page<Issue>> {
  const where = await whereOf(db, query, asked);
  const { orderBy, beyond, keyOf } = issueOrder(query.sort, query.cursor);
  const [rows, count] = await Promise.all([
    db.issue.findMany({ where: { ...where, ...beyond }, orderBy, take: query.limit + 1 }),
    db.issue.count({ where, take: COUNT_LIMIT }),
  ]);
  return toPage({ rows, count, limit: query.limit }, keyOf, toIssue);
}

export async function getIssue(db: Tx, id: string): Promise<Issue> {
  const row = await db.issue.findUnique({ where: { id: toIntId(id) } });
  if (!row) throw notFound('issue', id);
  return toIssue(row);
}

/** In the order of `ids`, each once. */
export async function getIssues(db: Tx, ids: string[]): Promise<Issue[]> {
  const rows = await db.issue.findMany({ where: { id: { in: ids.map(toIntId) } } });
  return rows.map(toIssue).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

export const toEvent = ({ id, at, type, actor, detail }: EventRow) =>
  ({ id: String(id), at: iso(at), type, actor, detail }) as IssueEvent;

/** Newest first. */
export async function listIssueEvents(db: Tx, id: string, { limit, cursor }: PageQuery): Promise<Page<IssueEvent>> {
  const issueId = Number((await getIssue(db, id)).id);
  const [rows, count] = await Promise.all([
    db.issueEvent.findMany({
      where: { issueId, id: { lt: readCursor(cursor, z.int()) } },
      orderBy: { id: 'desc' },
      take: limit + 1,
    }),
    db.issueEvent.count({ where: { issueId }, take: COUNT_LIMIT }),
  ]);
  return toPage({ rows, count, limit }, (row) => Number(row.id), toEvent);
}

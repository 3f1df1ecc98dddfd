// Turns queued changes into deliveries. A thread is what one destination has been told about one issue.
import type { Issue } from '@/lib/contract/issues';
import type { DeliveryEvent } from '@/lib/contract/notification-events';
import type { Tx } from '@/lib/db/client';
import { fromMillis, instant, join, rowsOf, sql, toMillis, writeRows, type Sql } from '@/lib/db/sql';
import { isAlertmanager, type DestinationRow, type LeasedWork } from './lease';
import { CAUSES, newsOf, type IssueState, type Thread } from './news';
import { isRoutedIssue } from './routing';
import { titleOf } from './wording';

const THREADS_PER_STEP = 200;

/** The states of a delivery that has been neither sent nor superseded. */
export const UNSENT = ['waiting', 'failing', 'failed'];

const LATEST_CAUSE = sql`
  FROM issue_events WHERE issue_id = i.id AND type IN (${join(Object.keys(CAUSES))}) ORDER BY id DESC LIMIT 1`;

/** Starts the gathering wait of each issue that has changed. A later change does not make the wait longer. */
export const absorbChanges = ({ tx, destination: { id }, timing, now }: LeasedWork) => tx.$executeRaw`
  WITH taken AS (DELETE FROM notification_outbox WHERE destination_id = ${id} RETURNING issue_id, asked)
  INSERT INTO notification_threads AS t (destination_id, issue_id, due_at)
  SELECT DISTINCT ${id}::int, issue_id, ${instant(now + timing.waitMs)} FROM taken
  ON CONFLICT (destination_id, issue_id) DO UPDATE SET due_at = least(t.due_at, excluded.due_at),
    flapping_until = CASE WHEN t.flapping_until > ${instant(now)} AND t.issue_id IN (SELECT issue_id FROM taken WHERE asked)
      THEN ${instant(now + timing.flapMs)} ELSE t.flapping_until END`;

/** An open issue can come into a route, or leave it, with no event: a finding joins it, or a label changes. */
export const markRerouted = ({ tx, destination, timing, now }: LeasedWork) => tx.$executeRaw`
  INSERT INTO notification_threads (destination_id, issue_id, due_at)
  SELECT ${destination.id}::int, i.id, ${instant(now + timing.waitMs)}
  FROM issues i LEFT JOIN notification_threads t ON t.destination_id = ${destination.id} AND t.issue_id = i.id
  WHERE i.status = 'open' AND t.due_at IS NULL AND CASE
    WHEN t.following THEN ${isAlertmanager(destination)}::boolean AND NOT ${isRoutedIssue(destination)}
    ELSE ${isRoutedIssue(destination)} END
  ON CONFLICT (destination_id, issue_id) DO UPDATE SET due_at = excluded.due_at`;

/** Follows the issues that are open already without a word, so that a new route does not begin with a flood. */
export const adoptOpenIssues = (tx: Tx, destination: DestinationRow) => tx.$executeRaw`
  INSERT INTO notification_threads AS t (destination_id, issue_id, status, severity, following, cause_id)
  SELECT ${destination.id}::int, i.id, i.status, i.severity, ${isRoutedIssue(destination)}, coalesce((SELECT id ${LATEST_CAUSE}), 0)
  FROM issues i
  WHERE i.status <> 'resolved' AND i.id NOT IN (SELECT issue_id FROM notification_outbox WHERE destination_id = ${destination.id})
  ON CONFLICT (destination_id, issue_id) DO UPDATE SET following = t.following OR excluded.following WHERE t.due_at IS NULL`;

interface Row {
  issueId: number;
  thread: Thread;
  /** Null once the issue has been deleted. */
  issue: (IssueState & Pick<Issue, 'title' | 'scope' | 'platform' | 'region' | 'subject'>) | null;
  unsent: { id: number; event: DeliveryEvent; error: string | null } | null;
}

const readThreads = ({ tx, destination }: LeasedWork, where: Sql) =>
  rowsOf<Row>(
    tx,
    sql`
      SELECT t.issue_id AS "issueId",
        json_build_object('status', t.status, 'severity', t.severity, 'following', following, 'heard', heard,
          'causeId', cause_id, 'easedAt', ${toMillis(sql`eased_at`)}, 'flappingUntil', ${toMillis(sql`flapping_until`)}) AS thread,
        (SELECT json_build_object('status', i.status, 'severity', i.severity, 'isRouted', ${isRoutedIssue(destination)},
            'cause', (SELECT json_build_object('id', id, 'type', type) ${LATEST_CAUSE}),
            'title', title, 'scope', scope, 'platform', platform, 'region', region, 'subject', subject)
          FROM issues i WHERE i.id = t.issue_id) AS issue,
        (SELECT json_build_object('id', id, 'event', event, 'error', error) FROM notification_deliveries
          WHERE destination_id = t.destination_id AND issue_id = t.issue_id AND state IN (${join(UNSENT)})
          ORDER BY id DESC LIMIT 1) AS unsent
      FROM (
        SELECT * FROM notification_threads WHERE destination_id = ${destination.id} AND ${where}
        ORDER BY due_at, issue_id LIMIT ${THREADS_PER_STEP}) t
      ORDER BY (SELECT rank FROM issues WHERE id = t.issue_id), t.issue_id`,
  );

const saveThreads = ({ tx, destination }: LeasedWork, threads: (Thread & { issueId: number })[]) =>
  writeRows(
    tx,
    threads,
    (rows) => sql`
      UPDATE notification_threads SET status = r.status, severity = r.severity, following = r.following,
        cause_id = r."causeId", eased_at = ${fromMillis(sql`r."easedAt"`)},
        flapping_until = ${fromMillis(sql`r."flappingUntil"`)}, due_at = ${fromMillis(sql`r."dueAt"`)}
      FROM ${rows} AS r("issueId" int, status issue_status, severity severity, following boolean, "causeId" bigint,
        "easedAt" bigint, "flappingUntil" bigint, "dueAt" bigint)
      WHERE destination_id = ${destination.id} AND issue_id = r."issueId"`,
  );

export const SUPERSEDED = { state: 'superseded', nextAttemptAt: null };

/** Brings threads up to date, and makes a delivery of each piece of news. By default, those whose wait is over. */
export async function planDeliveries(work: LeasedWork, where = sql`due_at <= ${instant(work.now)}`): Promise<void> {
  const { tx, destination, timing, now } = work;
  const circumstances = {
    now,
    flapMs: timing.flapMs,
    mirrors: isAlertmanager(destination),
    wanted: destination.events,
  };
  const rows = await readThreads(work, where);
  const gone = rows.flatMap(({ issueId, issue }) => (issue ? [] : issueId));
  const news = rows.flatMap(({ issueId, thread, issue, unsent }) =>
    issue ? { issueId, issue, unsent, ...newsOf(thread, issue, { ...circumstances, unsent: unsent?.event }) } : [],
  );
  const outdated = news.flatMap(({ unsent, supersedes }) => (unsent && supersedes ? unsent.id : []));
  const fresh = news.flatMap(({ issueId, issue, event, unsent }) =>
    event
      ? {
          destinationId: destination.id,
          issueId,
          event,
          title: titleOf(issue),
          entryIds: [],
          // Keeps the error, so that a failing destination still shows as failing.
          ...(unsent?.error && { state: 'failing', error: unsent.error }),
          createdAt: new Date(now),
          nextAttemptAt: new Date(now),
        }
      : [],
  );

  await saveThreads(
    work,
    news.map(({ issueId, thread }) => ({ issueId, ...thread })),
  );
  if (gone.length > 0) {
    await tx.notificationThread.deleteMany({ where: { destinationId: destination.id, issueId: { in: gone } } });
  }
  if (outdated.length > 0) await tx.delivery.updateMany({ where: { id: { in: outdated } }, data: SUPERSEDED });
  if (fresh.length > 0) await tx.delivery.createMany({ data: fresh });
}

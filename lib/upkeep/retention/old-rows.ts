// The rows that retention may delete. No stored counter includes them. `OFFSET 0` makes a subquery a lookup for each
// row of the batch: otherwise the planner might read all of the other table for every batch.
import { dayOf, STEP_MS } from '@/lib/base/time';
import { findingMemoryKey, HOT_LOOP } from '@/lib/checks/controller';
import type { Step } from '@/lib/contract/regions';
import { instant, sql } from '@/lib/db/sql';
import type { Rows } from '../batches';

export const findingsResolvedBefore = (cutoff: number): Rows => ({
  table: sql`findings`,
  walk: sql`id`,
  where: sql`t.resolution IS NOT NULL AND t.resolved_at < ${instant(cutoff)}`,
});

/** Keeps an issue with an ack that has an end, or with a comment: both matter if the issue comes back. */
export const issuesResolvedBefore = (cutoff: number): Rows => ({
  table: sql`issues`,
  walk: sql`id`,
  where: sql`t.status = 'resolved' AND t.resolved_at < ${instant(cutoff)} AND t.ack_until IS NULL
    AND NOT EXISTS (SELECT FROM findings WHERE issue_id = t.id OFFSET 0)
    AND NOT EXISTS (
      SELECT FROM issue_events WHERE issue_id = t.id AND (type = 'commented' OR at >= ${instant(cutoff)}) OFFSET 0)`,
});

/**
 * An issue that keeps coming back is never deleted, so its events from before it last opened are. People's events stay.
 */
export const eventsBefore = (cutoff: number): Rows => ({
  table: sql`issue_events`,
  walk: sql`id`,
  where: sql`t.actor IS NULL AND t.at < ${instant(cutoff)} AND t.at < (SELECT opened_at FROM issues WHERE id = t.issue_id)`,
});

const FIELD_PREFIX = findingMemoryKey('');

/** Remembered writes to controllers' fields: see `FieldMemory`. An opt-out still applies, so its field is kept. */
export const fieldsQuietSince = (cutoff: number): Rows => ({
  table: sql`memories`,
  walk: sql`subject_id`,
  // PostgreSQL refuses to query JSON that holds \u0000 or half a surrogate pair, so those escapes are replaced.
  where: sql`starts_with(t.key, ${FIELD_PREFIX})
    AND NOT EXISTS (
      SELECT FROM findings WHERE subject_id = t.subject_id AND check_id = ${HOT_LOOP}
        AND key = substr(t.key, ${FIELD_PREFIX.length + 1}::int) AND resolution IS NULL OFFSET 0)
    AND (
      SELECT field ->> 'released' IS DISTINCT FROM 'opted-out' AND greatest(0, (field #>> '{writes,-1,at}')::numeric,
        (field #>> '{seen,at}')::numeric, (field #>> '{folded,through}')::numeric) < ${cutoff}::bigint
      FROM (SELECT replace(t.value::text, ${'\\u'}, ${'\\n'})::jsonb AS field OFFSET 0) parsed)`,
});

/** Fields that a cluster's reports have left out, as they do an object that was deleted while nobody watched. */
export const fieldsUnreportedSince = (cutoff: number): Rows => ({
  table: sql`cluster_fields`,
  where: sql`t.reported_at < ${instant(cutoff)}
    AND (SELECT last_seen FROM subjects WHERE id = t.subject_id) >= ${instant(cutoff)}
    AND NOT EXISTS (SELECT FROM findings WHERE subject_id = t.subject_id AND key = t.key AND resolution IS NULL OFFSET 0)`,
});

export const periodsEndedBefore = (step: Step, cutoff: number): Rows => ({
  table: sql`region_periods`,
  where: sql`t.step = ${step}::step AND t.at <= ${instant(cutoff - STEP_MS[step])}`,
});

export const turnsBefore = (step: Step, cutoff: number): Rows => ({
  ...periodsEndedBefore(step, cutoff),
  table: sql`fault_periods`,
});

export const cohortDaysBefore = (cutoff: number): Rows => ({
  table: sql`cohort_days`,
  where: sql`t.day < ${dayOf(cutoff)}::int`,
});

const groupsBegunBefore = (cutoff: number) =>
  sql`t.group_id = ANY(ARRAY(SELECT id FROM boot_groups WHERE first_at < ${instant(cutoff)}))`;

/** Their history stays. */
export const bootsBefore = (cutoff: number): Rows => ({
  table: sql`boots`,
  where: sql`${groupsBegunBefore(cutoff)} AND t.started_at < ${instant(cutoff)}`,
});

/** `cutoff` is a midnight, and no later than `bootsCutoff`. In this order, so that nothing outlives what it refers to. */
export const bootHistoryBefore = (cutoff: number, bootsCutoff: number): Rows[] => [
  {
    table: sql`boot_periods`,
    where: sql`${groupsBegunBefore(cutoff)} AND t.step IN ('hour', 'day') AND t.at < ${instant(cutoff)}`,
  },
  { table: sql`boot_groups`, where: sql`t.last_day < ${instant(cutoff)}` },
  { table: sql`boot_labels`, where: sql`t.last_day <= ${instant(bootsCutoff - STEP_MS.day)}` },
  {
    table: sql`boot_reviews`,
    where: sql`t.due_at IS NULL AND NOT EXISTS (SELECT FROM boot_groups WHERE scope = t.scope AND image = t.image)`,
  },
];

export const emptyCohorts: Rows = { table: sql`cohorts`, where: sql`t.passing = 0 AND t.failing = 0` };

export const regionsEmptySince = (cutoff: number): Rows => ({
  table: sql`regions`,
  where: sql`t.correct + t.wrong + t.unknown = 0 AND coalesce(t.last_report_at, '-infinity') < ${instant(cutoff)}
    AND NOT EXISTS (SELECT FROM region_periods WHERE region_id = t.id OFFSET 0)`,
});

export const downtimesEndedBefore = (cutoff: number): Rows => ({
  table: sql`downtimes`,
  where: sql`t.ended_at < ${instant(cutoff)}`,
});

export const sessionsEndedBefore = (cutoff: number): Rows => ({
  table: sql`sessions`,
  where: sql`t.expires_at < ${instant(cutoff)}`,
});

export const linksEndedBefore = (cutoff: number): Rows => ({
  table: sql`verifications`,
  where: sql`t.expires_at < ${instant(cutoff)}`,
});

export const idempotencyKeysBefore = (cutoff: number): Rows => ({
  table: sql`idempotency_keys`,
  where: sql`t.created_at < ${instant(cutoff)}`,
});

export const rateLimitsIdleSince = (cutoff: number): Rows => ({
  table: sql`rate_limits`,
  where: sql`t.last_request < ${cutoff}::bigint`,
});

/**
 * Subjects retired before `cutoff` that have no findings left. Their snapshots and scan checks are deleted with them.
 * An inventory stays while it holds the time at which a node was listed.
 */
export const subjectsRetiredBefore = (cutoff: number): Rows => ({
  table: sql`subjects`,
  walk: sql`id`,
  where: sql`t.retired_at < ${instant(cutoff)} AND NOT EXISTS (SELECT FROM findings WHERE subject_id = t.id OFFSET 0)
    AND (t.inventory_at IS NULL OR NOT EXISTS (SELECT FROM subjects WHERE listed_by && ARRAY[t.id] AND listed_in = t.id))`,
});

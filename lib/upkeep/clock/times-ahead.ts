// Finds stored times in the future, which only a clock that was ahead can write. lib/upkeep/clock corrects them.
import { iso } from '@/lib/base/time';
import type { Difference } from '@/lib/contract/upkeep';
import type { RawTx } from '@/lib/db/client';
import { CLOCK_TOLERANCE_MS } from '@/lib/db/clock';
import { Prisma } from '@/lib/db/generated/client';
import { instant, join, rowsOf, sql, toMillis } from '@/lib/db/sql';

/** The columns that say when something happened, by table, in locking order. Deadlines are not among them. */
export const STAMPS: Record<string, string[]> = {
  subjects: [
    'last_seen',
    'last_arrival',
    'retired_at',
    'metadata_at',
    'boot_at',
    'inventory_at',
    'last_heard',
    'last_sign_of_life',
    'listed_at',
  ],
  findings: ['first_seen', 'opened_at', 'last_seen', 'resolved_at'],
  cluster_fields: ['opted_out_since', 'off_target_since', 'reported_at'],
  scan_checks: ['observed_at', 'completed_at'],
  regions: ['last_report_at'],
  region_periods: ['at'],
  fault_periods: ['at'],
  boot_groups: ['first_at', 'last_day'],
  boot_labels: ['last_day'],
  boot_periods: ['at'],
  boot_horizon: ['at'],
  cloud_images: ['created_at'],
  issues: ['first_seen', 'opened_at', 'last_seen', 'resolved_at'],
  issue_events: ['at'],
  allowlist_entries: ['last_matched_at', 'created_at', 'updated_at'],
  arrivals: ['at'],
  audit_records: ['at'],
  idempotency_keys: ['created_at'],
  rejections: ['first_at', 'last_at'],
  notification_destinations: ['last_sent_at', 'created_at'],
  notification_threads: ['eased_at'],
  notification_deliveries: ['created_at', 'last_attempt_at'],
  api_tokens: ['created_at', 'last_used_at', 'rotated_at', 'previous_last_used_at', 'first_report_at'],
  former_secrets: ['revoked_at'],
  users: ['last_sign_in_at', 'created_at', 'updated_at'],
  sessions: ['created_at', 'updated_at'],
  accounts: ['created_at', 'updated_at'],
  invitations: ['created_at'],
  verifications: ['created_at', 'updated_at'],
  pending_restore: ['backup_at', 'restored_at'],
  heartbeat: ['at', 'vouched_at'],
  downtimes: ['began_at', 'ended_at'],
};

/** The latest time that is not in the future, with a margin for replicas' clocks and for slow commits. */
export const latestPossible = (now: number) => now + 2 * CLOCK_TOLERANCE_MS;

export const expiredEarly = (now: number) => sql`NOT in_force AND expires_at > ${instant(latestPossible(now))}`;

/** `now` is a function, called after each table is read, since rows may be written meanwhile. */
export async function timesAhead(tx: RawTx, now: () => number): Promise<Difference[]> {
  const found: Difference[] = [];
  for (const [table, columns] of Object.entries(STAMPS)) {
    const newest = join(columns.map((column) => toMillis(sql`max(${Prisma.raw(column)})`)));
    const [row] = await rowsOf<{ times: (number | null)[] }>(
      tx,
      sql`SELECT ARRAY[${newest}] AS times FROM ${Prisma.raw(table)}`,
    );
    for (const [index, counter] of columns.entries()) {
      const time = row?.times[index];
      if (time && time > latestPossible(now()))
        found.push({ of: 'time', id: table, counter, stored: iso(time), counted: iso(now()) });
    }
  }
  const entries = await rowsOf<{ id: string }>(
    tx,
    sql`SELECT id::text FROM allowlist_entries WHERE ${expiredEarly(now())} ORDER BY id`,
  );
  for (const { id } of entries) found.push({ of: 'entry', id, counter: 'inForce', stored: false, counted: true });
  return found;
}

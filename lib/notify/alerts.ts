// Keeps an Alertmanager's alerts in step with the threads.
import type { Issue } from '@/lib/contract/issues';
import type { Labels } from '@/lib/contract/report/labels';
import type { NotificationThread } from '@/lib/db/generated/client';
import { sql, writeRows } from '@/lib/db/sql';
import { ISSUE_ALERT_MS, labelsOf, NOTICE_ALERT_MS, toAlert, type Alert } from './channels/alertmanager';
import { readFacts } from './facts';
import type { Told } from './heard';
import type { LeasedWork } from './lease';
import { isFiring } from './news';
import { wordAlert, wordExpiry, type ExpiringEntry } from './wording';

/** The label sets of an issue's alerts. */
export interface AlertRecord {
  issueId: number;
  alerts: Labels[];
}

export const isFlapping = ({ flappingUntil }: NotificationThread, now: number) => now < Number(flappingUntil);

export const recordAlerts = ({ tx, destination }: LeasedWork, records: AlertRecord[]) =>
  writeRows(
    tx,
    records,
    (rows) => sql`
      UPDATE notification_threads t SET alerts = r.alerts FROM ${rows} AS r("issueId" int, alerts jsonb)
      WHERE destination_id = ${destination.id} AND issue_id = r."issueId" AND t.alerts <> r.alerts`,
  );

/**
 * The alert of each issue that fires, and the end of every other that may be firing, such as at an earlier severity.
 * Labels are recorded before they are sent, since a request that seems to fail may have arrived. `firing` is what to
 * record once it has.
 */
export async function issueAlerts(work: LeasedWork, threads: NotificationThread[], issues: Issue[], origin: string) {
  const { tx, destination, now } = work;
  const byId = new Map(threads.map((thread) => [String(thread.issueId), thread]));
  const alerts: Alert[] = [];
  const possible: AlertRecord[] = [];
  const firing: AlertRecord[] = [];
  const told: Told = { open: [], ended: [] };
  for (const facts of await readFacts(tx, issues, destination.match)) {
    const thread = byId.get(facts.issue.id);
    if (!thread) continue;
    const { issueId, severity } = thread;
    const sent = thread.heard ? (thread.alerts as Labels[]) : [];
    // To an Alertmanager other labels are another alert, so they stay as they were first sent.
    const labels = sent[0] ?? labelsOf(facts.issue, Object.keys(destination.match), facts.example?.labels);
    const current: Labels[] = isFiring(thread) ? [{ ...labels, severity }] : [];
    const all = [...sent.filter((each) => each.severity !== current[0]?.severity), ...current];
    const state = { firingAs: current[0] && severity, isFlapping: isFlapping(thread, now), origin };
    const since = Date.parse(facts.issue.openedAt);
    for (const each of all) {
      const fires = each === current[0];
      const message = wordAlert(facts, { ...state, fires });
      alerts.push(toAlert(each, message, { since, now, firesForMs: fires ? ISSUE_ALERT_MS : 0 }));
    }
    told[current[0] ? 'open' : 'ended'].push(issueId);
    possible.push({ issueId, alerts: all });
    firing.push({ issueId, alerts: current });
  }
  await recordAlerts(work, possible);
  return { alerts, firing, told };
}

export const expiryAlerts = (entries: ExpiringEntry[], origin: string, now: number) =>
  entries.map((entry) => {
    const labels = { alertname: 'BootwatchAllowlistExpiring', entry_id: entry.id, severity: 'info' };
    return toAlert(labels, wordExpiry([entry], origin), { since: now, now, firesForMs: NOTICE_ALERT_MS });
  });

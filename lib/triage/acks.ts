import type { AckInput } from '@/lib/contract/issues';
import { Problem, requireFuture } from '@/lib/contract/problem';
import type { Triaged, Versions } from '@/lib/contract/triage';
import type { Acting, Services, Work } from '@/lib/db/services';
import { instant, sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { lapseAck, openFindingsOf, settle } from '@/lib/issues/lifecycle';
import { changeIssues } from '@/lib/issues/store';
import { decideIssues } from './changes';

export function acknowledge(
  services: Acting<Services>,
  ids: string[],
  input: AckInput,
  versions?: Versions,
): Promise<Triaged> {
  const { actor, now } = services;
  const until = input.until ? requireFuture('until', input.until, now) : null;
  const note = input.note?.trim() || null;
  return inTransaction(services, (work) =>
    decideIssues(work, { ids, versions }, 'ack', (issue) => {
      if (issue.status === 'resolved' && until === null) {
        const which = ids.length > 1 ? `Issue ${issue.id}` : 'This issue';
        throw new Problem(
          409,
          `${which} is resolved, so the ack would lapse at once. Give "until" to cover its return.`,
        );
      }
      // A resolved issue has no open findings, so it is acknowledged at its last announced size.
      const openFindings = openFindingsOf(issue) || issue.announcedFindings;
      return { ack: { by: actor, note, at: now, until, severity: issue.severity, openFindings } };
    }),
  );
}

export const unacknowledge = (services: Acting<Services>, ids: string[], versions?: Versions): Promise<Triaged> =>
  inTransaction(services, (work) => decideIssues(work, { ids, versions }, 'ack', () => ({ ack: null })));

export const lapseEndedAcks = ({ tx, now, thresholds }: Work) =>
  changeIssues(tx, sql`ack_until <= ${instant(now)}`, (issues) => {
    for (const issue of issues) {
      lapseAck(issue, 'until', issue.ack?.until ?? now);
      settle(issue, now, thresholds);
    }
  });

import type { Issue, IssueEvent, IssueResolution, LapseReason } from '@/lib/contract/issues';
import { affectedNoun, plural } from '@/lib/text/wording';

const RESOLVED: Record<IssueResolution, string> = {
  fixed: 'Resolved: a new report showed the last finding fixed',
  retired: 'Closed without a fix: the last finding was retired',
  superseded: 'Closed without a fix: another finding now says more',
  stopped: 'Closed without a fix: the last node was switched off',
  unreported: 'Closed with no fix seen: the last finding is no longer reported',
  expired: 'Closed without a fix: the last subject reached the end of its lifetime',
  moved: 'Closed without a fix: the last finding moved to another issue, since its cause or place changed',
};

const LAPSED: Record<LapseReason, string> = {
  until: 'its time was up',
  resolved: 'the issue closed',
  severity: 'the issue became more severe',
  growth: 'the issue grew well past its size when it was acknowledged',
};

/** One line of the timeline. Where the event has an actor, this follows the name. */
export function wordEvent({ type, detail }: IssueEvent, issue: Pick<Issue, 'subject' | 'check'>): string {
  const size = plural(detail.openFindings ?? 0, affectedNoun(issue));
  switch (type) {
    case 'opened':
      return `Opened as ${detail.severity}, with ${size}`;
    case 'reopened':
      return `Came back as ${detail.severity}, with ${size}`;
    case 'grew':
      return `Grew to ${size}`;
    case 'escalated':
      return `Became more severe: now ${detail.severity}, with ${size}`;
    case 'allowlisted':
      return 'The allowlist covers all of it';
    case 'uncovered':
      return 'The allowlist no longer covers all of it';
    case 'resolved':
      return detail.resolution ? RESOLVED[detail.resolution] : 'Closed';
    case 'ack-lapsed':
      return `The ack by ${detail.by} lapsed${detail.reason ? `, because ${LAPSED[detail.reason]}` : ''}`;
    case 'acknowledged':
      return detail.isUndo ? 'restored the earlier ack' : 'acknowledged it';
    case 'unacknowledged':
      return detail.isUndo ? 'undid the ack' : 'took the ack back';
    case 'assigned':
      return `assigned it ${detail.isUndo ? 'back ' : ''}to ${detail.assignee}`;
    case 'unassigned':
      return detail.isUndo ? 'undid the assignment' : 'left it to nobody';
    case 'commented':
      return 'commented';
  }
}

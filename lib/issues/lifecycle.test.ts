import { expect, test } from 'vitest';
import { DEFAULT_THRESHOLDS } from '@/lib/checks/thresholds';
import { openFindingsOf, settle } from './lifecycle';

/** Acknowledges an issue with the first of the tallies, and takes it through the rest. */
function afterAck(until, first, ...later) {
  const issue = {
    status: 'resolved',
    severity: 'info',
    resolvedAt: null,
    announcedFindings: 0,
    ack: null,
    events: [],
    trend: [],
    endings: [],
  };
  const become = (tally) => settle(Object.assign(issue, { tally }), 1, DEFAULT_THRESHOLDS);
  become(first);
  issue.ack = { by: 'someone', at: 1, until, severity: issue.severity, openFindings: openFindingsOf(issue) };
  later.forEach(become);
  return issue.events.find(({ type }) => type === 'ack-lapsed')?.detail.reason ?? issue.status;
}

const warnings = (warning) => ({ asking: { warning } });
const critical = { asking: { critical: 1 } };

test.each([
  ['doubled, but not by 10', null, [warnings(2), warnings(11)], 'acknowledged'],
  ['doubled and by 10', null, [warnings(2), warnings(12)], 'growth'],
  ['by 10, but not doubled', null, [warnings(20), warnings(39)], 'acknowledged'],
  ['doubled step by step', 99, [warnings(20), warnings(30), warnings(40)], 'growth'],
  ['more severe', 99, [warnings(1), critical], 'severity'],
  ['better, then as bad again', null, [critical, warnings(1), critical], 'severity'],
  ['better, then as bad again, with an end', 99, [critical, warnings(1), {}, critical], 'acknowledged'],
  ['resolved', null, [critical, {}], 'resolved'],
  [
    'severe only in what is allowlisted',
    null,
    [warnings(1), { allowlisted: { critical: 1 } }, warnings(1)],
    'acknowledged',
  ],
])('an ack, when the issue is %s', (_, until, tallies, expected) => expect(afterAck(until, ...tallies)).toBe(expected));

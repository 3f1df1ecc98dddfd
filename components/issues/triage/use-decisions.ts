import { useMe } from '@/components/api/account';
import { useTriageCall, type Decided, type TriageCall } from '@/components/api/triage';
import { changeSeen } from '@/components/conflicts/change-seen';
import { withUndo } from '@/components/shell/undo';
import { exactTime } from '@/components/ui/time';
import { clip, plural } from '@/lib/base/text/wording';
import type { AckInput, Issue } from '@/lib/contract/issues';

const NAMES = { ack: 'ack', unack: 'removal of the ack', assign: 'assignment' };

const count = (issues: Issue[]) => plural(issues.length, 'issue');

const named = ({ title, subject, region }: Issue) => `“${clip(title, 80)}” in ${subject ?? region}`;

function describe({ ack, assignee }: Decided) {
  if (assignee !== undefined) return `Assigned to ${assignee ?? 'nobody'}`;
  if (!ack) return 'Not acknowledged';
  return `Acknowledged by ${ack.by}${ack.until ? ` until ${exactTime(ack.until)}` : ''}\n${ack.note ?? ''}`.trim();
}

/** The part of an issue that `decided` would replace. */
const partOf = ({ ack, assignee }: Issue, decided: Decided): Decided => ('ack' in decided ? { ack } : { assignee });

const comparingIssues = (decided: Decided) => (changed: Issue[], seen: Issue[]) => {
  const others = seen.filter(({ id }) => !changed.some((issue) => issue.id === id));
  const skip = { label: 'Change only the rest', over: others };
  return {
    sides: changed.map((issue) => ({
      name: `Issue ${issue.id}: ${named(issue)}`,
      theirs: describe(partOf(issue, decided)),
      mine: describe(decided),
    })),
    choices: [
      { label: 'Replace theirs with mine', over: [...changed, ...others] },
      ...(others.length > 0 ? [skip] : []),
    ],
  };
};

/** Acks and assignments. They show at once, can be undone, and reject with the server's reason. */
export function useDecisions() {
  const call = useTriageCall();
  const me = useMe().data?.name ?? '';

  function decide(
    seen: Issue[],
    action: keyof typeof NAMES,
    body: object,
    decided: Decided,
    done: (size: string) => string,
  ) {
    const showing = (issues: Issue[], of: (issue: Issue) => Decided): TriageCall['expected'] =>
      Object.fromEntries(issues.map((issue) => [issue.id, of(issue)]));
    async function send(issues: Issue[]) {
      const { change } = await call({ action, issues, body, expected: showing(issues, () => decided) });
      return { change, issues };
    }
    return withUndo(changeSeen(seen, send, comparingIssues(decided)), ({ change, issues }) => {
      const [only] = issues;
      const expected = showing(issues, (issue) => partOf(issue, decided));
      const undo = {
        what: `the ${NAMES[action]} of ${only && issues.length === 1 ? named(only) : count(issues)}`,
        run: () => call({ action: 'undo', issues, body: { change }, expected }),
      };
      return { done: done(count(issues)), undo: change ? undo : undefined };
    });
  }

  return {
    me,
    acknowledge(issues: Issue[], input: AckInput = {}) {
      const ack = { by: me, at: new Date().toISOString(), note: input.note ?? null, until: input.until ?? null };
      return decide(issues, 'ack', input, { ack }, (size) => `Acknowledged ${size}.`);
    },
    unacknowledge: (issues: Issue[]) =>
      decide(issues, 'unack', {}, { ack: null }, (size) => `Un-acknowledged ${size}.`),
    assign(issues: Issue[], assignee: string | null) {
      const whom = assignee === me ? 'you' : clip(assignee ?? 'nobody', 80);
      return decide(issues, 'assign', { assignee }, { assignee }, (size) => `Assigned ${size} to ${whom}.`);
    },
  };
}

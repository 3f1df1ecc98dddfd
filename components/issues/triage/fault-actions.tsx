import { Eye, NotebookPen, ShieldCheck } from 'lucide-react';
import { toast } from 'sonner';
import { get } from '@/components/api/http';
import type { Command } from '@/components/shell/keyboard/commands';
import { KEYS } from '@/components/shell/keyboard/keys';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { plural } from '@/lib/base/text/wording';
import type { Issue } from '@/lib/contract/issues';
import type { Page } from '@/lib/contract/page';
import { isOpen, isUnsettled } from './triage-commands';
import { useTriage, type Triage } from './triage-provider';

/** What the issues of one fault have in common: they differ only in region. */
export const faultOf = ({ check, cause, facet, scope, platform }: Issue) => ({ check, cause, facet, scope, platform });

export const isSameFault = (one: Issue, other: Issue) =>
  !one.subject && !other.subject && JSON.stringify(faultOf(one)) === JSON.stringify(faultOf(other));

/** Asks the server for the whole fault, since a filter or a page's end may hide some of it. */
export function faultCommands(triage: Triage, issue: Issue | undefined, onDecided?: (issues: Issue[]) => void) {
  const on = (suits: (issue: Issue) => boolean, act: (issues: Issue[]) => void) => ({
    disabled: !issue || issue.subject !== null,
    async run() {
      if (!issue) return;
      try {
        const { items } = await get<Page<Issue>>('/issues', {
          ...faultOf(issue),
          status: 'open,acknowledged',
          limit: 500,
        });
        const suited = items.filter((other) => isSameFault(issue, other) && suits(other));
        if (suited.length > 0) act(suited);
        else toast('No region of this fault needs that.');
      } catch (error) {
        toast.error(`Nothing was changed. ${(error as Error).message}`);
      }
    },
  });
  return [
    {
      key: KEYS.acknowledgeFault,
      label: 'Acknowledge in every region',
      icon: Eye,
      ...on(isOpen, (issues) => {
        triage.acknowledge(issues);
        onDecided?.(issues);
      }),
    },
    {
      key: KEYS.noteFault,
      label: 'With a note, in every region',
      icon: NotebookPen,
      ...on(isOpen, (issues) => triage.acknowledgeWithNote(issues, () => onDecided?.(issues))),
    },
    {
      key: KEYS.allowlistFault,
      label: 'Allowlist in every region',
      icon: ShieldCheck,
      ...on(isUnsettled, triage.allowlist),
    },
  ] satisfies [Command, Command, Command];
}

interface FaultActionsProps {
  /** Any issue of the fault. The others are fetched when a button is pressed. */
  issue: Issue;
  open: number;
  /** How many of the fault's issues are open or acknowledged. */
  unsettled: number;
}

/** Acknowledges or allowlists one fault's issues in one action. Shows nothing to a viewer, or for a single region. */
export function FaultActions({ issue, open, unsettled }: FaultActionsProps) {
  const [, acknowledge, allowlist] = faultCommands(useTriage(), issue);
  if (!useMay('triage') || unsettled < 2) return null;
  return (
    <div className="relative flex flex-wrap gap-1.5">
      {open > 0 && (
        <Button small title={plural(open, 'open region')} onClick={() => void acknowledge.run()}>
          Acknowledge all <span className="sr-only">{plural(open, 'region')}</span>
        </Button>
      )}
      <Button small title={plural(unsettled, 'region')} onClick={() => void allowlist.run()}>
        Allowlist all <span className="sr-only">{plural(unsettled, 'region')}</span>
      </Button>
    </div>
  );
}

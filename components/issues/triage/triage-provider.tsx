'use client';

import { createContext, use, useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { useEntryEditor } from '@/components/allowlist/entry-editor';
import { sayFailed } from '@/components/api/say-failed';
import type { Match } from '@/lib/contract/allowlist';
import type { Issue } from '@/lib/contract/issues';
import { AckDialog } from './ack-dialog';
import { AssigneePicker } from './assignee-picker';
import { EntriesDialog } from './entries-dialog';
import { planEntries, type PlannedEntry } from './plan-entries';
import { useDecisions } from './use-decisions';

export interface Triage {
  me: string;
  acknowledge: (issues: Issue[]) => void;
  acknowledgeWithNote: (issues: Issue[], onDone?: () => void) => void;
  unacknowledge: (issues: Issue[]) => void;
  assign: (issues: Issue[], name: string | null) => void;
  pickAssignee: (issues: Issue[]) => void;
  allowlist: (issues: Issue[]) => void;
  allowlistMatch: (match: Match) => void;
}

type Asking =
  | { for: 'note'; issues: Issue[]; onDone?: () => void }
  | { for: 'assignee'; issues: Issue[] }
  | { for: 'entry'; entries: PlannedEntry[] };

const TriageContext = createContext<Triage | null>(null);

export function useTriage() {
  const triage = use(TriageContext);
  if (!triage) throw new Error('useTriage needs a TriageProvider above it.');
  return triage;
}

/** Wraps every screen, so that a dialog outlives the row that opened it. */
export function TriageProvider({ children }: { children: ReactNode }) {
  const decisions = useDecisions();
  const allowlistMatch = useEntryEditor().create;
  const [asking, setAsking] = useState<Asking | null>(null);
  const close = () => setAsking(null);

  function offerEntries(entries: PlannedEntry[]) {
    const [first] = entries;
    if (first && entries.length === 1 && first.otherIssues === 0) allowlistMatch(first.match);
    else setAsking({ for: 'entry', entries });
  }

  const triage: Triage = {
    me: decisions.me,
    acknowledge: (issues) => void decisions.acknowledge(issues).catch(sayFailed('The ack was not saved.')),
    acknowledgeWithNote: (issues, onDone) => setAsking({ for: 'note', issues, onDone }),
    unacknowledge: (issues) => void decisions.unacknowledge(issues).catch(sayFailed('The ack was not removed.')),
    assign: (issues, name) => void decisions.assign(issues, name).catch(sayFailed('The assignment was not saved.')),
    pickAssignee: (issues) => setAsking({ for: 'assignee', issues }),
    allowlistMatch,
    allowlist: (issues) =>
      void planEntries(issues).then(offerEntries, (error: Error) =>
        toast.error(`The entry could not be prepared. ${error.message}`),
      ),
  };

  return (
    <TriageContext value={triage}>
      {children}
      {asking?.for === 'note' && (
        <AckDialog
          issues={asking.issues}
          onSubmit={(issues, input) => decisions.acknowledge(issues, input).then(asking.onDone)}
          onClose={close}
        />
      )}
      {asking?.for === 'assignee' && (
        <AssigneePicker onPick={(name) => triage.assign(asking.issues, name)} onClose={close} />
      )}
      {asking?.for === 'entry' && (
        <EntriesDialog
          entries={asking.entries}
          onChoose={({ match }) => {
            close();
            // Wait until this dialog has returned the focus, so that the next dialog returns it to the same place.
            setTimeout(() => allowlistMatch(match), 50);
          }}
          onClose={close}
        />
      )}
    </TriageContext>
  );
}

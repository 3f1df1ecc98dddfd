import type { ReactNode } from 'react';
import { EntryEditorProvider } from '@/components/allowlist/entry-editor';
import { ConflictDialog } from '@/components/conflicts/conflict-dialog';
import { TriageProvider } from '@/components/issues/triage/triage-provider';
import { grants } from '@/components/shell/grants';
import { Secrets } from '@/components/shell/secrets';
import { Shell } from '@/components/shell/shell';
import { UndoKey } from '@/components/shell/undo';

export default function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <>
      <Shell grants={grants}>
        <EntryEditorProvider>
          <TriageProvider>{children}</TriageProvider>
        </EntryEditorProvider>
        <ConflictDialog />
        <UndoKey />
      </Shell>
      <Secrets />
    </>
  );
}

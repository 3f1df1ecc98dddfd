'use client';

import { usePathname } from 'next/navigation';
import { createContext, use, type ReactNode } from 'react';
import { useDraft } from '@/components/ui/use-draft';
import type { Entry, Match } from '@/lib/contract/allowlist';
import { EntryDialog, type EntryToEdit } from './entry-dialog';

const OpenEditor = createContext<((target: EntryToEdit) => void) | null>(null);

/**
 * Holds the dialog above every screen, so that it outlives the row that opened it when a refresh removes that row. It
 * opens again on the same page after a reload or a new sign-in.
 */
export function EntryEditorProvider({ children }: { children: ReactNode }) {
  const path = usePathname();
  const open = useDraft<{ path: string; target: EntryToEdit } | null>('open entry', () => null);
  return (
    <OpenEditor value={(target) => open.set({ path, target })}>
      {children}
      {open.value?.path === path && <EntryDialog {...open.value.target} onClose={open.discard} />}
    </OpenEditor>
  );
}

export function useEntryEditor() {
  const open = use(OpenEditor);
  if (!open) throw new Error('useEntryEditor needs an EntryEditorProvider above it.');
  return {
    create: (match: Match = {}) => open({ match }),
    edit: (entry: Entry) => open({ match: entry.match, entry }),
  };
}

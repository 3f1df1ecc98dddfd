// The changes that a person makes to one entry, each with its undo.
import { isFuture } from 'date-fns';
import { useMutation } from '@tanstack/react-query';
import { createEntry, deleteEntry, undeleteEntry, updateEntry } from '@/components/api/allowlist';
import { changeSeen, comparing } from '@/components/conflicts/change-seen';
import { withUndo } from '@/components/shell/undo';
import { exactTime } from '@/components/ui/time';
import { clip, plural } from '@/lib/base/text/wording';
import type { Entry, EntryInput, EntryPatch } from '@/lib/contract/allowlist';
import { describeTerms } from './term-changes';

const inputOf = ({ match, reason, owner, link, expiresAt }: Entry): EntryInput => ({
  match,
  reason,
  owner,
  link,
  expiresAt,
});

const named = ({ reason }: Entry) => `the allowlist entry “${clip(reason.replace(/\.$/, ''), 60)}”`;

const covering = ({ matches }: Entry) => `Saved. The entry covers ${plural(matches, 'open finding')}.`;

const fileWarning = ({ source }: Entry) =>
  source && `The next apply of ${source} will undo this, unless you change the file too.`;

/** The server takes no new expiry that is past. */
const canExpireAt = (expiresAt: string | null) => expiresAt === null || isFuture(expiresAt);

export function useEntryChanges() {
  // A mutation, so that the lists refresh after it.
  const mutation = useMutation({ mutationFn: (change: () => Promise<unknown>) => change() });
  const run = <Answer>(change: () => Promise<Answer>) => mutation.mutateAsync(change) as Promise<Answer>;

  const patch = async (before: Entry, changes: EntryPatch) => ({
    before,
    saved: await run(() => updateEntry(before.id, { ...changes, version: before.version })),
  });
  function undoOfEdit(what: string, { before, saved }: Record<'before' | 'saved', Entry>) {
    if (before.expiresAt !== saved.expiresAt && !canExpireAt(before.expiresAt)) return undefined;
    return { what: `the ${what} of ${named(before)}`, run: () => patch(saved, inputOf(before)) };
  }
  const remove = (entry: Entry) => run(() => deleteEntry(entry)).then(() => entry);

  return {
    isPending: mutation.isPending,
    create: (input: EntryInput) =>
      withUndo(
        run(() => createEntry(input)),
        (saved) => ({
          done: covering(saved),
          undo: { what: `the creation of ${named(saved)}`, run: () => remove(saved) },
        }),
      ),
    /** Rejects on a conflict, which the form shows itself. */
    edit: (entry: Entry, changes: EntryPatch) =>
      withUndo(patch(entry, changes), (edit) => ({ done: covering(edit.saved), undo: undoOfEdit('edit', edit) })),
    extend: (entry: Entry, expiresAt: string) =>
      withUndo(
        changeSeen(
          entry,
          (over) => patch(over, { expiresAt }),
          comparing<Entry>(describeTerms, { Expiry: exactTime(expiresAt) }, 'Extend it anyway'),
        ),
        (edit) => ({
          done: `The entry now expires on ${exactTime(expiresAt)}.`,
          description: fileWarning(edit.saved),
          undo: undoOfEdit('extension', edit),
        }),
      ),
    remove: (entry: Entry) =>
      withUndo(
        changeSeen(entry, remove, comparing<Entry>(describeTerms, 'Deleted', 'Delete it anyway')),
        (deleted) => ({
          done: 'The entry is deleted.',
          description: fileWarning(deleted),
          undo: { what: `the deletion of ${named(deleted)}`, run: () => run(() => undeleteEntry(deleted)) },
        }),
      ),
  };
}

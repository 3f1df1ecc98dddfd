import type { ChangeEvent } from 'react';
import { useMutation } from '@tanstack/react-query';
import { useEntry } from '@/components/api/allowlist';
import { fieldError } from '@/components/api/http';
import { EditConflict, problemOfEdit } from '@/components/conflicts/edit-conflict';
import { useEdit } from '@/components/conflicts/use-edit';
import { DeadlineField, fromLocalInput, toLocalInput } from '@/components/ui/deadline-field';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Input, TextArea } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import type { Entry, Match } from '@/lib/contract/allowlist';
import { toMatch } from './conditions';
import { draftOf, ENTRY, EXPIRY_SHORTCUTS, type Draft } from './draft';
import { useEntryChanges } from './entry-changes';
import { MatchEditor } from './match-editor';
import { MatchPreview } from './match-preview';

async function save(changes: ReturnType<typeof useEntryChanges>, draft: Draft, over: Entry | undefined) {
  const result = toMatch(draft.conditions);
  if (result.problem !== undefined) throw new Error(result.problem);
  const input = {
    match: result.match,
    reason: draft.reason,
    owner: draft.owner.trim() || null,
    link: draft.link.trim() || null,
  };
  const expiresAt = fromLocalInput(draft.expiresAt);
  if (!over) return changes.create({ ...input, expiresAt });
  // An expiry that was left alone is not sent: it has seconds that the form lacks, and may be in the past.
  const expiryChanged = draft.expiresAt !== toLocalInput(over.expiresAt);
  return changes.edit(over, { ...input, ...(expiryChanged && { expiresAt }) });
}

export interface EntryToEdit {
  match: Match;
  /** Left out for a new entry. */
  entry?: Entry;
}

export function EntryDialog({ match, entry: opened, onClose }: EntryToEdit & { onClose: () => void }) {
  const latest = useEntry(opened?.id);
  const edit = useEdit(`entry ${opened?.id ?? JSON.stringify(match)}`, { opened, latest }, (entry) =>
    draftOf(entry?.match ?? match, entry),
  );
  const { base: entry, values: draft, change } = edit;
  const changes = useEntryChanges();
  const bind = (name: 'reason' | 'owner' | 'link') => ({
    value: draft[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => change({ [name]: target.value }),
  });
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: (over: Entry | undefined) => save(changes, draft, over),
    onSuccess() {
      edit.draft.discard();
      onClose();
    },
  });

  return (
    <Dialog
      wide
      title={opened ? 'Edit allowlist entry' : 'New allowlist entry'}
      description="What it covers stops asking for attention, and is still measured."
      onClose={onClose}
    >
      <DialogForm
        action="Save entry"
        isPending={isPending}
        problem={problemOfEdit(error)}
        draft={edit.draft}
        onSubmit={() => mutate(entry)}
      >
        {entry?.source && (
          <Notice>
            This entry comes from the file <bdi className="font-medium">{entry.source}</bdi>. The next apply of that
            file will undo an edit made here, so change the file too.
          </Notice>
        )}
        <div className="grid grid-cols-1 gap-4 md:grid-cols-[minmax(0,1fr)_14.5rem]">
          <div className="flex flex-col gap-4">
            <MatchEditor conditions={draft.conditions} onChange={(conditions) => change({ conditions })} />
            <Field label="Reason" error={fieldError(error, 'reason')}>
              {(control) => (
                <TextArea
                  {...control}
                  {...bind('reason')}
                  required
                  maxLength={2000}
                  autoFocus={Boolean(match.check)}
                  placeholder="Why this is accepted"
                />
              )}
            </Field>
            <div className="grid grid-cols-2 gap-3">
              <Field label="Owner" error={fieldError(error, 'owner')}>
                {(control) => <Input {...control} {...bind('owner')} maxLength={256} placeholder="You" />}
              </Field>
              <Field label="Link" error={fieldError(error, 'link')}>
                {(control) => <Input {...control} {...bind('link')} type="url" placeholder="Optional" />}
              </Field>
            </div>
            <DeadlineField
              label="Expires"
              error={fieldError(error, 'expiresAt')}
              shortcuts={EXPIRY_SHORTCUTS}
              value={draft.expiresAt}
              onChange={(expiresAt) => change({ expiresAt })}
            />
          </div>
          <MatchPreview conditions={draft.conditions} />
        </div>
        <EditConflict
          kind={ENTRY}
          edit={edit}
          isSaving={isPending}
          onResolved={reset}
          onOverwrite={(theirs) => mutate(theirs)}
        />
      </DialogForm>
    </Dialog>
  );
}

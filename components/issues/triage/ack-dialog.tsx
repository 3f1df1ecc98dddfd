import { useState } from 'react';
import { fieldError } from '@/components/api/http';
import { DeadlineField, fromLocalInput, toLocalInput } from '@/components/ui/deadline-field';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, TextArea } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { useDraft } from '@/components/ui/use-draft';
import { plural } from '@/lib/base/text/wording';
import type { AckInput, Issue } from '@/lib/contract/issues';

const SHORTCUTS = { '4 hours': 4, '1 day': 24, '1 week': 7 * 24, None: null };

interface AckDialogProps {
  issues: Issue[];
  onSubmit: (issues: Issue[], input: AckInput) => Promise<unknown>;
  onClose: () => void;
}

/** Stays open until the server agrees, so that a refusal loses no note. */
export function AckDialog({ issues, onSubmit, onClose }: AckDialogProps) {
  const earlier = issues.length === 1 ? issues[0]?.ack : null;
  const replaced = issues.filter(({ ack }) => ack).length;
  const draft = useDraft(`ack ${issues.map(({ id }) => id).sort()}`, () => ({
    note: earlier?.note ?? '',
    until: toLocalInput(earlier?.until ?? null),
    // A draft that is opened again was typed without seeing any later ack.
    versions: Object.fromEntries(issues.map(({ id, version }) => [id, version])),
  }));
  const { note, until, versions } = draft.value;
  const [{ error, isPending }, setState] = useState<{ error?: Error; isPending?: boolean }>({});
  return (
    <Dialog
      title={issues.length > 1 ? `Acknowledge ${plural(issues.length, 'issue')}` : 'Acknowledge'}
      description="Tell the others that you are on it. The issue asks for attention again if it gets worse."
      onClose={onClose}
    >
      <DialogForm
        action="Acknowledge"
        isPending={isPending}
        problem={error?.message}
        draft={draft}
        onSubmit={() => {
          const seen = issues.map((issue) => ({ ...issue, version: versions[issue.id] ?? issue.version }));
          setState({ isPending: true });
          onSubmit(seen, { note: note.trim() || null, until: fromLocalInput(until) })
            .then(draft.discard)
            .then(onClose, (error: Error) => setState({ error }));
        }}
      >
        <Field label="Note" error={fieldError(error, 'note')}>
          {(control) => (
            <TextArea
              {...control}
              value={note}
              onChange={({ target }) => draft.set({ ...draft.value, note: target.value })}
              onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
                if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
              }}
              maxLength={2000}
              placeholder="Optional: what you are doing, or a ticket"
            />
          )}
        </Field>
        <DeadlineField
          label="Until"
          hint={
            until
              ? 'It holds until then, even through a fault that comes and goes.'
              : 'With no time, it lasts until the issue resolves.'
          }
          error={fieldError(error, 'until')}
          shortcuts={SHORTCUTS}
          value={until}
          onChange={(until) => draft.set({ ...draft.value, until })}
        />
        {replaced > 0 && !earlier && <Notice>This replaces {plural(replaced, 'earlier ack')}.</Notice>}
      </DialogForm>
    </Dialog>
  );
}

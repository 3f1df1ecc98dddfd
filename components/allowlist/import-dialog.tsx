import { useState } from 'react';
import { toast } from 'sonner';
import { useMutation } from '@tanstack/react-query';
import { sendAllowlistFile, useSources } from '@/components/api/allowlist';
import { fieldError, hasStatus } from '@/components/api/http';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { RestoredNotice } from '@/components/ui/dialog-form';
import { Field, FileInput, TextArea } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Segmented } from '@/components/ui/segmented';
import { SuggestInput } from '@/components/ui/suggest-input';
import { useDraft } from '@/components/ui/use-draft';
import {
  allowlistTooLarge,
  type FileDiff,
  MAX_ALLOWLIST_BYTES,
  MAX_SOURCE_LENGTH,
} from '@/lib/contract/allowlist-files';
import { countsOf, FileDiffView } from './file-diff';
import { LabelInput } from './label-input';

const WAYS = [
  { value: 'file', label: 'Choose a file' },
  { value: 'paste', label: 'Paste' },
] as const;

interface Form {
  way: (typeof WAYS)[number]['value'];
  file?: File;
  pasted: string;
  /** Blank for a file that names its own. A browser knows only the file's name, which other files share. */
  source: string;
  subject: string;
  adopt: boolean;
}

interface Comparison {
  /** What was compared is applied, even if the file is saved again meanwhile. */
  bytes: ArrayBuffer;
  query: Record<string, string>;
  diff: FileDiff;
  /** The preview that an apply was refused for. */
  earlier?: FileDiff;
}

async function compare(form: Form): Promise<Comparison> {
  const content = form.way === 'file' ? form.file : new Blob([form.pasted]);
  if (!content) throw new Error('Choose a file.');
  if (content.size > MAX_ALLOWLIST_BYTES) throw new Error(allowlistTooLarge(content.size));
  const bytes = await content.arrayBuffer().catch(() => {
    throw new Error('The file could not be read, or has changed since you chose it. Choose it again.');
  });
  const query = { source: form.source.trim(), subject: form.subject.trim(), adopt: String(form.adopt) };
  return { bytes, query, diff: await sendAllowlistFile('diff', bytes, query) };
}

const compareAgain = async ({ bytes, query, diff: earlier }: Comparison): Promise<Comparison> => ({
  bytes,
  query,
  earlier,
  diff: await sendAllowlistFile('diff', bytes, query),
});

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const draft = useDraft<Form>('import', () => ({ way: 'file', pasted: '', source: '', subject: '', adopt: false }));
  // A chosen file cannot be kept in a draft.
  const [file, setFile] = useState<File>();
  const form = { ...draft.value, file };
  const sources = useSources();
  const comparison = useMutation({
    mutationFn: (from: Form | Comparison) => ('diff' in from ? compareAgain(from) : compare(from)),
  });
  const application = useMutation({
    mutationFn: ({ bytes, query, diff: { preview } }: Comparison) =>
      sendAllowlistFile('apply', bytes, { ...query, preview }),
    onError: (error, compared) => hasStatus(error, 409) && comparison.mutate(compared),
    onSuccess(diff) {
      toast(`Applied: ${countsOf(diff)}.`);
      draft.discard();
      onClose();
    },
  });
  function change(changes: Partial<Form>) {
    const { file, ...typed } = { ...form, ...changes };
    setFile(file);
    draft.set(typed);
    comparison.reset();
    application.reset();
  }
  const compared = comparison.data;
  const sourceError = fieldError(comparison.error, 'source');
  const error = sourceError
    ? null
    : (comparison.error ?? (hasStatus(application.error, 409) ? null : application.error));

  return (
    <Dialog
      wide
      title="Import an allowlist file"
      description="Bootwatch’s YAML, OSISM’s allow: file or kola-denylist.yaml. Nothing changes until you apply it."
      onClose={onClose}
    >
      <Form onSubmit={() => comparison.mutate(form)}>
        <RestoredNotice draft={draft} />
        <div>
          <Segmented
            label="Where the file is"
            value={form.way}
            options={WAYS}
            onChange={(way) => change({ way, file: undefined })}
          />
        </div>
        {form.way === 'file' ? (
          <Field key="file" label="File">
            {(control) => <FileInput {...control} required onChoose={(file) => change({ file })} />}
          </Field>
        ) : (
          <Field key="paste" label="YAML">
            {(control) => (
              <div className="grid font-mono text-xs">
                <TextArea
                  {...control}
                  required
                  rows={8}
                  dir="ltr"
                  spellCheck={false}
                  value={form.pasted}
                  onChange={({ target }) => change({ pasted: target.value })}
                />
              </div>
            )}
          </Field>
        )}
        <div className="grid gap-3 sm:grid-cols-2">
          <Field
            label="Source"
            hint="An export needs none. Give any other file the same name each time."
            error={sourceError}
          >
            {(control) => (
              <SuggestInput
                {...control}
                maxLength={MAX_SOURCE_LENGTH}
                placeholder="As the file says"
                suggestions={sources}
                value={form.source}
                onChange={(source) => change({ source })}
              />
            )}
          </Field>
          <Field label="Subject" hint="Binds the entries that name no subject to this one.">
            {(control) => (
              <LabelInput
                {...control}
                label="subject"
                placeholder="Optional"
                value={form.subject}
                onChange={(subject) => change({ subject })}
              />
            )}
          </Field>
        </div>
        <label className="flex items-center gap-2">
          <input type="checkbox" checked={form.adopt} onChange={({ target }) => change({ adopt: target.checked })} />
          Take over the hand-made entries that this file repeats or narrows
        </label>
        {compared?.earlier && (
          <Notice tone="critical">
            Nothing was applied, because the allowlist has changed since your preview. Look at what is different, and
            apply again if you agree.
          </Notice>
        )}
        {compared && <FileDiffView diff={compared.diff} earlier={compared.earlier} />}
        {error && <Notice tone="critical">{error.message}</Notice>}
        <DialogActions onDismiss={draft.discard}>
          <Button type="submit" variant={compared ? 'secondary' : 'primary'} disabled={comparison.isPending}>
            Show changes
          </Button>
          {compared && compared.diff.changes.length > 0 && (
            <Button variant="primary" disabled={application.isPending} onClick={() => application.mutate(compared)}>
              Apply
            </Button>
          )}
        </DialogActions>
      </Form>
    </Dialog>
  );
}

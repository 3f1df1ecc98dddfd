import { ApiError, fieldError } from '@/components/api/http';
import { DeadlineField } from '@/components/ui/deadline-field';
import { Field, TextArea } from '@/components/ui/field';
import { formText } from '@/components/ui/form';
import { splitLabels } from '@/lib/base/text/label-pairs';
import { EXPIRY_WARNING_DAYS } from '@/lib/contract/access';
import { REPORT_KINDS, type Binding } from '@/lib/contract/binding';

interface ExpiryFieldProps {
  value: string;
  error: unknown;
  onChange: (value: string) => void;
}

export const ExpiryField = ({ error, ...control }: ExpiryFieldProps) => (
  <DeadlineField
    label="Expiry"
    hint={`Admins and senders are warned ${EXPIRY_WARNING_DAYS} days ahead. Empty is never.`}
    error={fieldError(error, 'expiresAt')}
    shortcuts={{ '90 days': 90 * 24, '1 year': 365 * 24, Never: null }}
    {...control}
  />
);

export function BindingFields({ error }: { error: unknown }) {
  return (
    <>
      <fieldset>
        <legend className="mb-1 font-medium">May send</legend>
        <div className="flex flex-wrap gap-x-4 gap-y-1">
          {REPORT_KINDS.map((kind) => (
            <label key={kind} className="flex items-center gap-1.5">
              <input type="checkbox" name="kinds" value={kind} defaultChecked className="size-4 accent-accent" />
              {kind}
            </label>
          ))}
        </div>
        <p className="mt-1 text-xs text-muted">A node needs only metadata and boot, and a CI job only scan.</p>
      </fieldset>
      <Field
        label="Labels"
        hint="Optional, on separate lines or with commas between. It can speak only for subjects that have all of them."
        error={fieldError(error, 'binding.labels')}
      >
        {(control) => (
          <TextArea {...control} name="labels" autoCapitalize="off" placeholder={'scope=prod\nregion=westus2'} />
        )}
      </Field>
    </>
  );
}

function parseLabels(text: string): Binding['labels'] {
  const refuse = (message: string) => new ApiError(422, `Labels ${message}.`, [{ path: 'binding.labels', message }]);
  const labels = new Map<string, string>();
  for (const label of text.split('\n').flatMap(splitLabels).filter(Boolean)) {
    const [, name, value] = /^\s*([^=]+?)\s*=\s*(\S.*?)[\s,;]*$/.exec(label) ?? [];
    if (!name || !value) throw refuse(`must be NAME=VALUE, and "${label}" is not`);
    if (labels.has(name)) throw refuse(`must not name ${name} twice`);
    labels.set(name, value);
  }
  return labels.size > 0 ? Object.fromEntries(labels) : undefined;
}

/** What `BindingFields` holds, or nothing if it restricts nothing. Throws as the server would for a bad field. */
export function readBinding(form: HTMLFormElement): Binding | undefined {
  const checked = new FormData(form).getAll('kinds');
  if (checked.length === 0) throw new ApiError(422, 'Tick at least one kind of report that the token may send.');
  const kinds =
    checked.length < REPORT_KINDS.length ? REPORT_KINDS.filter((kind) => checked.includes(kind)) : undefined;
  const labels = parseLabels(formText(form, 'labels'));
  return kinds || labels ? { kinds, labels } : undefined;
}

import { useState } from 'react';
import { toConditions, toMatch } from '@/components/allowlist/conditions';
import { fieldError } from '@/components/api/http';
import { useDeleteDestination, useDestination, useSaveDestination } from '@/components/api/notifications';
import { EditConflict, problemOfEdit, type EditedKind } from '@/components/conflicts/edit-conflict';
import { useEdit } from '@/components/conflicts/use-edit';
import { Button } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Input, Select } from '@/components/ui/field';
import { formText } from '@/components/ui/form';
import { NOTIFICATION_EVENTS, type NotificationEvent } from '@/lib/contract/notification-events';
import type { Destination, DestinationType } from '@/lib/contract/notifications';
import type { Severity } from '@/lib/contract/report/fields';
import { EventPicker, RouteEditor } from './route-fields';
import { EVENT_NAMES, SEVERITY_RANGES, TYPES } from './wording';

/** Made in the browser, so that the server never has to hand a secret back. */
const newSigningSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

function SigningSecret({ secret, onReplace }: { secret?: string; onReplace: () => void }) {
  return (
    <div className="flex flex-col items-start gap-1">
      <p className="font-medium">Signing secret</p>
      {secret ? (
        <>
          <CodeBlock label="signing secret">{secret}</CodeBlock>
          <p className="text-xs text-muted">Copy it to the receiver now: it cannot be shown again.</p>
        </>
      ) : (
        <Button small onClick={onReplace}>
          Replace the secret
        </Button>
      )}
    </div>
  );
}

/** What the form keeps as a draft, which leaves out the URL and the credentials. */
const valuesOf = (old?: Destination) => ({
  type: old?.type ?? 'slack',
  name: old?.name ?? '',
  minSeverity: old?.minSeverity ?? 'info',
  conditions: toConditions(old?.match ?? {}).filter(({ values }) => values[0]),
  events: old?.events ?? [...NOTIFICATION_EVENTS],
});

const DESTINATION: EditedKind = {
  noun: 'destination',
  action: 'destination.update',
  fields: {
    name: { label: 'Name' },
    minSeverity: { label: 'Severity', show: (value) => SEVERITY_RANGES[value as Severity] },
    events: { label: 'Events', show: (value) => EVENT_NAMES[value as NotificationEvent] },
  },
};

export function DestinationDialog({ opened, onClose }: { opened?: Destination; onClose: () => void }) {
  const latest = useDestination(opened?.id);
  const edit = useEdit(`destination ${opened?.id ?? 'new'}`, { opened, latest }, valuesOf);
  const { base: old } = edit;
  const needsUrl = !old || old.unreadable;
  const { type, name, minSeverity, conditions, events } = edit.values;
  const [newSecret] = useState(newSigningSecret);
  const [replacesSecret, setReplacesSecret] = useState(false);
  const secret = needsUrl || replacesSecret ? newSecret : undefined;
  const [problem, setProblem] = useState<string>();
  const { mutateAsync, reset, error, isPending } = useSaveDestination(old?.id);

  function save(over: Destination | undefined, form: HTMLFormElement) {
    const route = toMatch(conditions);
    setProblem(route.problem);
    if (route.problem !== undefined) return;
    const given = (name: string) => formText(form, name).trim() || undefined;
    const body = {
      ...(over ? { version: over.version } : { type }),
      name,
      url: given('url'),
      bearerToken: given('bearerToken'),
      signingSecret: type === 'webhook' ? secret : undefined,
      minSeverity,
      match: route.match,
      events,
    };
    // A refusal shows in the form.
    mutateAsync(body)
      .then(edit.draft.discard)
      .then(onClose, () => undefined);
  }

  return (
    <Dialog
      title={opened ? 'Edit destination' : 'New destination'}
      description="Its URL and credentials are stored encrypted, and are never shown again."
      onClose={onClose}
    >
      <DialogForm
        action={old ? 'Save' : 'Add destination'}
        isPending={isPending}
        problem={problem ?? problemOfEdit(error)}
        draft={edit.draft}
        onSubmit={(form) => save(old, form)}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Name" error={fieldError(error, 'name')}>
            {(control) => (
              <Input
                {...control}
                value={name}
                onChange={({ target }) => edit.change({ name: target.value })}
                required
                maxLength={100}
                autoComplete="off"
                placeholder="on-call"
              />
            )}
          </Field>
          <Field label="Type">
            {(control) => (
              <Select
                {...control}
                value={type}
                disabled={Boolean(old)}
                onChange={({ target }) => {
                  const type = target.value as DestinationType;
                  edit.change({ type, events: type === 'alertmanager' ? [...NOTIFICATION_EVENTS] : events });
                }}
              >
                {Object.entries(TYPES).map(([value, { name }]) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </Select>
            )}
          </Field>
        </div>
        <Field
          label="URL"
          hint={needsUrl ? TYPES[type].hint : `Leave it empty to keep the one at ${old.target}.`}
          error={fieldError(error, 'url')}
        >
          {(control) => (
            <Input
              {...control}
              name="url"
              inputMode="url"
              required={needsUrl}
              autoComplete="off"
              spellCheck={false}
              placeholder={needsUrl ? TYPES[type].example : undefined}
            />
          )}
        </Field>
        {type !== 'slack' && (
          <Field
            label="Bearer token"
            hint={needsUrl ? 'Optional.' : 'Empty keeps the old one, unless you give a new URL.'}
            error={fieldError(error, 'bearerToken')}
          >
            {(control) => <Input {...control} name="bearerToken" type="password" autoComplete="new-password" />}
          </Field>
        )}
        {type === 'webhook' && <SigningSecret secret={secret} onReplace={() => setReplacesSecret(true)} />}
        <Field label="Severity">
          {(control) => (
            <Select
              {...control}
              value={minSeverity}
              onChange={({ target }) => edit.change({ minSeverity: target.value as Severity })}
            >
              {Object.entries(SEVERITY_RANGES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <RouteEditor value={conditions} onChange={(conditions) => edit.change({ conditions })} />
        <EventPicker value={events} onChange={(events) => edit.change({ events })} asAlerts={type === 'alertmanager'} />
        <EditConflict kind={DESTINATION} edit={edit} isSaving={isPending} onResolved={reset} onOverwrite={save} />
      </DialogForm>
    </Dialog>
  );
}

export function DeleteDestinationDialog({ destination, onClose }: { destination: Destination; onClose: () => void }) {
  const { mutate, error, isPending } = useDeleteDestination(destination);
  const description = (
    <>
      <bdi className="font-medium text-ink">{destination.name}</bdi> will get nothing more, and what is waiting for it
      is dropped. This cannot be undone.
    </>
  );
  return (
    <Dialog title="Delete this destination?" description={description} onClose={onClose}>
      <DialogForm
        danger
        action="Delete destination"
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate(undefined, { onSuccess: onClose })}
      />
    </Dialog>
  );
}

import { useState } from 'react';
import { useMutation } from '@tanstack/react-query';
import { fieldError } from '@/components/api/http';
import { createToken, useDependents, useEndOverlap, useRevokeToken, useTakeOverToken } from '@/components/api/tokens';
import { curl, exampleCommand } from '@/components/shell/first-report/examples';
import { showSecret } from '@/components/shell/secrets';
import { CodeBlock } from '@/components/ui/code';
import { fromLocalInput } from '@/components/ui/deadline-field';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Input, Select } from '@/components/ui/field';
import { formText } from '@/components/ui/form';
import type { CreatedToken, Role, Token } from '@/lib/contract/access';
import { EffectsOnTokens } from './token-effects';
import { BindingFields, ExpiryField, readBinding } from './token-fields';

const ROLE_MEANINGS: Record<Role, string> = {
  ingest: 'Sends reports and asks the gate. For nodes, watchers and CI.',
  viewer: 'Reads issues, findings and regions.',
  operator: 'Reads, acknowledges and edits the allowlist.',
  admin: 'Does everything, and makes other tokens.',
};

/** A command that shows the token at work, and what it does. */
function trialOf({ token, role, binding }: CreatedToken): [string, string] {
  const api = `${location.origin}/api/v1`;
  if (binding) return ['shows what the token is bound to', curl(`${api}/me`, token)];
  if (role === 'viewer' || role === 'operator')
    return ['lists the open issues', curl(`${api}/issues?status=open`, token)];
  return [
    'reports an example node with a wrong address, which retires itself after an hour',
    exampleCommand('metadata', location.origin, token),
  ];
}

function NewToken({ created, onClose }: { created: CreatedToken; onClose: () => void }) {
  const [effect, command] = trialOf(created);
  return (
    <Dialog wide showsSecret title="Copy your token now" description="It cannot be shown again." onClose={onClose}>
      <CodeBlock label="token">{created.token}</CodeBlock>
      <div className="flex flex-col gap-1.5">
        <p>Try it: this {effect}.</p>
        <CodeBlock>{command}</CodeBlock>
      </div>
      <DialogActions dismiss="Done" />
    </Dialog>
  );
}

export const showToken = (change: Promise<CreatedToken>, closeForm: () => void) =>
  showSecret(change, closeForm, (created, close) => <NewToken created={created} onClose={close} />);

export function CreateTokenDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<Role>('ingest');
  const [expiry, setExpiry] = useState('');
  const { mutateAsync, error, isPending } = useMutation({
    mutationFn: (form: HTMLFormElement) =>
      createToken({
        name: formText(form, 'name'),
        role,
        expiresAt: fromLocalInput(expiry),
        binding: role === 'ingest' ? readBinding(form) : undefined,
      }),
    gcTime: 0,
  });
  return (
    <Dialog
      title="New token"
      description="Give each sender its own, so that one can be revoked alone."
      onClose={onClose}
    >
      <DialogForm
        action="Create token"
        isPending={isPending}
        problem={error?.message}
        onSubmit={(form) => showToken(mutateAsync(form), onClose)}
      >
        <Field label="Name" error={fieldError(error, 'name')}>
          {(control) => (
            <Input {...control} name="name" required maxLength={100} autoComplete="off" placeholder="prod-nodes" />
          )}
        </Field>
        <Field label="Role" hint={ROLE_MEANINGS[role]}>
          {(control) => (
            <Select {...control} value={role} onChange={({ target }) => setRole(target.value as Role)}>
              {Object.keys(ROLE_MEANINGS).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          )}
        </Field>
        {role === 'ingest' && <BindingFields error={error} />}
        <ExpiryField value={expiry} error={error} onChange={setExpiry} />
      </DialogForm>
    </Dialog>
  );
}

export function RevokeTokenDialog({ token, onClose }: { token: Token; onClose: () => void }) {
  const { mutate, error, isPending } = useRevokeToken(token);
  const preview = useDependents(token.id);
  const description = (
    <>
      Whatever uses <bdi className="font-medium text-ink">{token.name}</bdi> will be refused at once. This cannot be
      undone.
    </>
  );
  return (
    <Dialog title="Revoke this token?" description={description} onClose={onClose}>
      <DialogForm
        danger
        action="Revoke token"
        isPending={isPending || preview.isPending}
        problem={error?.message}
        onSubmit={() => mutate(undefined, { onSuccess: onClose })}
      >
        <EffectsOnTokens preview={preview} />
      </DialogForm>
    </Dialog>
  );
}

export function TakeOverDialog({ token, onClose }: { token: Token; onClose: () => void }) {
  const { mutate, error, isPending } = useTakeOverToken();
  const description = (
    <>
      <bdi className="font-medium text-ink">{token.name}</bdi> works again with the same secret, and you become its
      maker. Rotate it soon, since its last maker may still have the secret.
    </>
  );
  return (
    <Dialog title="Take over this token?" description={description} onClose={onClose}>
      <DialogForm
        action="Take over"
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate(token, { onSuccess: onClose })}
      />
    </Dialog>
  );
}

export function EndOverlapDialog({ token, onClose }: { token: Token; onClose: () => void }) {
  const { mutate, error, isPending } = useEndOverlap(token);
  const description = (
    <>
      Whatever still uses the old secret of <bdi className="font-medium text-ink">{token.name}</bdi> will be refused.
      The new one keeps working.
    </>
  );
  return (
    <Dialog title="Stop the old secret?" description={description} onClose={onClose}>
      <DialogForm
        danger
        action="Stop old secret"
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate(undefined, { onSuccess: onClose })}
      />
    </Dialog>
  );
}

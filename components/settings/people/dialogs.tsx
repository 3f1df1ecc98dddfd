import { useState } from 'react';
import { fieldError } from '@/components/api/http';
import { useChangePreview, useChangeUser, useCreateResetLink, useInvite } from '@/components/api/people';
import { showSecret } from '@/components/shell/secrets';
import { Breakable } from '@/components/ui/breakable';
import { CodeBlock } from '@/components/ui/code';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Input } from '@/components/ui/field';
import { formText } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { exactTime } from '@/components/ui/time';
import type { OneTimeLink, User, UserRole } from '@/lib/contract/people';
import { EffectsOnTokens } from '../tokens/token-effects';
import { RoleField } from './role-field';

export interface UserDialogProps {
  user: User;
  onClose: () => void;
}

const Who = ({ email }: { email: string }) => (
  <span className="font-medium text-ink">
    <Breakable text={email} />
  </span>
);

function LinkDialog({ link, email, onClose }: { link: OneTimeLink; email: string; onClose: () => void }) {
  const description = (
    <>
      Send it to <Who email={email} /> yourself, and to nobody else: whoever opens it gets the account.
    </>
  );
  return (
    <Dialog showsSecret title="Copy the link now" description={description} onClose={onClose}>
      <CodeBlock label="link">{link.url}</CodeBlock>
      <p className="text-muted">It works once, until {exactTime(link.expiresAt)}, and cannot be shown again.</p>
      <DialogActions dismiss="Done" />
    </Dialog>
  );
}

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<UserRole>('viewer');
  const invite = useInvite();
  return (
    <Dialog
      title="Invite someone"
      description="You get a link to pass on. They choose their own password."
      onClose={onClose}
    >
      <DialogForm
        isPending={invite.isPending}
        problem={invite.error?.message}
        action="Create link"
        onSubmit={(form) =>
          showSecret(invite.mutateAsync({ email: formText(form, 'email'), role }), onClose, (link, close) => (
            <LinkDialog link={link} email={link.email} onClose={close} />
          ))
        }
      >
        <Field label="E-mail address" error={fieldError(invite.error, 'email')}>
          {(control) => <Input {...control} name="email" type="email" required autoComplete="off" />}
        </Field>
        <RoleField role={role} onChange={setRole} />
      </DialogForm>
    </Dialog>
  );
}

export function RoleDialog({ user, onClose }: UserDialogProps) {
  const [role, setRole] = useState(user.role as UserRole);
  const change = useChangeUser(user);
  const preview = useChangePreview(user, { role });
  const description = (
    <>
      It applies to <Who email={user.email} /> at once.
    </>
  );
  return (
    <Dialog title="Change role" description={description} onClose={onClose}>
      <DialogForm
        isPending={change.isPending || !preview.isSuccess}
        problem={change.error?.message}
        action="Change role"
        onSubmit={() => change.mutate({ role }, { onSuccess: onClose })}
      >
        <RoleField role={role} onChange={setRole} />
        {user.signInWith.includes('oidc') && (
          <Notice tone="warning">Their groups set the role again at their next single sign-on.</Notice>
        )}
        <EffectsOnTokens preview={preview} />
      </DialogForm>
    </Dialog>
  );
}

export function ResetDialog({ user, onClose }: UserDialogProps) {
  const create = useCreateResetLink(user);
  const [earlier] = useState(user.resetLink);
  const description = (
    <>
      You get a link with which <Who email={user.email} /> chooses a new one. Nothing changes until they use it.
    </>
  );
  return (
    <Dialog title="Reset password" description={description} onClose={onClose}>
      <DialogForm
        isPending={create.isPending}
        problem={create.error?.message}
        action="Create link"
        onSubmit={() =>
          showSecret(create.mutateAsync(), onClose, (link, close) => (
            <LinkDialog link={link} email={user.email} onClose={close} />
          ))
        }
      >
        {earlier && (
          <Notice tone="warning">
            <Who email={earlier.createdBy} /> has made a link that works until {exactTime(earlier.expiresAt)}. A new one
            replaces it.
          </Notice>
        )}
        {!user.signInWith.includes('password') && (
          <Notice tone="warning">
            They use single sign-on alone. A password keeps working after your provider has dropped them.
          </Notice>
        )}
      </DialogForm>
    </Dialog>
  );
}

export function AccessDialog({ user, onClose }: UserDialogProps) {
  // Fixed when the dialog opens, so that a poll cannot flip it between disabling and enabling.
  const [disabled] = useState(!user.disabled);
  const change = useChangeUser(user);
  const preview = useChangePreview(user, { disabled });
  const action = disabled ? 'Disable' : 'Enable';
  const description = (
    <>
      <Who email={user.email} />{' '}
      {disabled ? 'is signed out at once, and cannot sign in.' : `can sign in again, with the role ${user.role}.`}
    </>
  );
  return (
    <Dialog title={`${action} this account?`} description={description} onClose={onClose}>
      <DialogForm
        isPending={change.isPending || !preview.isSuccess}
        problem={change.error?.message}
        action={action}
        danger={disabled}
        onSubmit={() => change.mutate({ disabled }, { onSuccess: onClose })}
      >
        <EffectsOnTokens preview={preview} />
      </DialogForm>
    </Dialog>
  );
}

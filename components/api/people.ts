import { useState } from 'react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { changeSeen, comparing } from '@/components/conflicts/change-seen';
import { href } from '@/components/ui/href';
import { exactTime } from '@/components/ui/time';
import type { TokenEffects } from '@/lib/contract/access';
import type { Page } from '@/lib/contract/page';
import type {
  CreatedInvitation,
  Invitation,
  InvitationInput,
  OneTimeLink,
  User,
  UserChange,
} from '@/lib/contract/people';
import { ask, send } from './http';
import { usePagedQuery } from './paging';

export const useUsers = () => usePagedQuery<Page<User>>('/users');

const describeUser = ({ role, disabled }: UserChange | User) => ({
  ...(role && { Role: role }),
  ...(disabled !== undefined && { Access: disabled ? 'Disabled' : 'Enabled' }),
});

/** For a dialog. It changes the person as they were when it opened. */
export function useChangeUser(user: User) {
  const [seen] = useState(user);
  return useMutation({
    mutationFn: (change: UserChange) =>
      changeSeen(
        seen,
        ({ id, version }) => send<User>('PATCH', `/users/${id}`, { ...change, version }),
        comparing<User>(describeUser, describeUser(change)),
      ),
  });
}

export const useChangePreview = ({ id }: User, change: UserChange) =>
  useQuery({
    queryKey: ['/users', id, 'preview', change],
    queryFn: () => ask<TokenEffects>(`/users/${id}/preview`, change),
    gcTime: 0,
  });

export const useInvitations = () => usePagedQuery<Page<Invitation>>('/invitations');

export const useWithdrawInvitation = ({ id }: Invitation) =>
  useMutation({ mutationFn: () => send('DELETE', `/invitations/${id}`) });

// The next two answers hold a secret, so they are dropped from the cache when their dialog closes.
export function useInvite() {
  const [listed] = useState(useInvitations().query.data?.items);
  function invite(input: InvitationInput) {
    type Replaced = Partial<Invitation>;
    const describe = ({ role, createdBy }: Replaced) => ({ Role: role ?? '', 'Invited by': createdBy ?? '' });
    return changeSeen<Replaced, CreatedInvitation>(
      listed?.find(({ email }) => email === input.email.trim().toLowerCase()) ?? {},
      ({ version = 0 }) => send('POST', '/invitations', { ...input, version }),
      comparing(describe, { Role: input.role, 'Invited by': 'You' }, 'Replace their link with mine'),
    );
  }
  return useMutation({ mutationFn: invite, gcTime: 0 });
}

const describeReset = (user: User) => ({
  ...describeUser(user),
  'Reset link': user.resetLink
    ? `Made by ${user.resetLink.createdBy}, and works until ${exactTime(user.resetLink.expiresAt)}`
    : 'None',
});

export function useCreateResetLink(user: User) {
  const [seen] = useState(user);
  const create = ({ id, version }: User) => send<OneTimeLink>('POST', href(`/users/${id}/reset-link`, { version }));
  const compare = comparing(describeReset, { 'Reset link': 'A new one, in place of any other' }, 'Make mine anyway');
  return useMutation({ mutationFn: () => changeSeen(seen, create, compare), gcTime: 0 });
}

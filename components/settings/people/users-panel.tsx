import { Ban, UserPlus, Users } from 'lucide-react';
import { useState, type ComponentType } from 'react';
import { useMe } from '@/components/api/account';
import { useUsers } from '@/components/api/people';
import { Badge } from '@/components/ui/badge';
import { Breakable } from '@/components/ui/breakable';
import { Button } from '@/components/ui/button';
import { DataTable, type Column } from '@/components/ui/data-table';
import { EmptyState } from '@/components/ui/empty-state';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { RelativeTime } from '@/components/ui/time';
import type { User } from '@/lib/contract/people';
import { AccessDialog, InviteDialog, ResetDialog, RoleDialog, type UserDialogProps } from './dialogs';

const WAYS = { password: 'Password', oidc: 'Single sign-on' };

function Action({
  user,
  label,
  dialog: Dialog,
}: {
  user: User;
  label: string;
  dialog: ComponentType<UserDialogProps>;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && <Dialog user={user} onClose={() => setOpen(false)} />}
    </>
  );
}

function Actions({ user }: { user: User }) {
  // No actions on your own account, so that a slip cannot lock you out. Another admin can change it.
  if (useMe().data?.name === user.email) return <span className="text-muted">You</span>;
  return (
    <div className="flex flex-wrap gap-1.5 sm:justify-end">
      {user.signInWith.includes('password') && <Action user={user} label="Change role" dialog={RoleDialog} />}
      {!user.disabled && <Action user={user} label="Reset password" dialog={ResetDialog} />}
      <Action user={user} label={user.disabled ? 'Enable' : 'Disable'} dialog={AccessDialog} />
    </div>
  );
}

const Standing = ({ user }: { user: User }) => (
  <div className="flex flex-wrap gap-1">
    <Badge>{user.role}</Badge>
    {user.disabled && (
      <Badge tone="warning" icon={Ban}>
        Disabled
      </Badge>
    )}
  </div>
);

const COLUMNS: Column<User>[] = [
  {
    header: 'Person',
    className: 'wrap-anywhere',
    cell: ({ row: { original: user } }) => (
      <>
        <bdi className="font-medium">{user.name}</bdi>
        <span className="block text-xs text-muted">
          <Breakable text={user.email} />
        </span>
        <div className="mt-1.5 flex flex-col gap-1.5 lg:hidden">
          <Standing user={user} />
          <div className="sm:hidden">
            <Actions user={user} />
          </div>
        </div>
      </>
    ),
  },
  { header: 'Role', className: 'w-44 max-lg:hidden', cell: ({ row }) => <Standing user={row.original} /> },
  {
    header: 'Signs in with',
    className: 'w-48 text-muted max-xl:hidden',
    cell: ({ row }) => row.original.signInWith.map((way) => WAYS[way]).join(', '),
  },
  {
    header: 'Last sign-in',
    className: 'w-32 text-muted max-lg:hidden',
    cell: ({ row: { original: user } }) => (user.lastSignInAt ? <RelativeTime at={user.lastSignInAt} /> : 'Never'),
  },
  {
    id: 'actions',
    header: () => <span className="sr-only">Actions</span>,
    className: 'w-76 text-right max-sm:hidden',
    cell: ({ row }) => <Actions user={row.original} />,
  },
];

export function UsersPanel() {
  const [inviting, setInviting] = useState(false);
  const invite = (
    <Button small variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
      Invite
    </Button>
  );
  return (
    <Panel title="People" aside={invite}>
      <Paged list={useUsers()} empty={<EmptyState icon={Users} title="Nobody has an account yet" />}>
        {({ items }) => <DataTable label="People" columns={COLUMNS} items={items} idOf={({ id }) => id} />}
      </Paged>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Panel>
  );
}

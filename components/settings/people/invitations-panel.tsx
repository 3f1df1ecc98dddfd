import { MailOpen } from 'lucide-react';
import { toast } from 'sonner';
import { useInvitations, useWithdrawInvitation } from '@/components/api/people';
import { sayFailed } from '@/components/api/say-failed';
import { Badge } from '@/components/ui/badge';
import { Breakable } from '@/components/ui/breakable';
import { Button } from '@/components/ui/button';
import { DataTable, type Column } from '@/components/ui/data-table';
import { EmptyState } from '@/components/ui/empty-state';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { RelativeTime, useNow } from '@/components/ui/time';
import type { Invitation } from '@/lib/contract/people';

function Expiry({ at }: { at: string }) {
  const isPast = Date.parse(at) <= useNow();
  return (
    <span className="block text-xs text-muted">
      {isPast ? (
        <Badge tone="warning">Expired</Badge>
      ) : (
        <>
          Expires <RelativeTime at={at} />
        </>
      )}
    </span>
  );
}

function WithdrawButton({ invitation }: { invitation: Invitation }) {
  const { mutateAsync, isPending } = useWithdrawInvitation(invitation);
  const withdraw = () =>
    mutateAsync().then(
      () => toast(`The link for ${invitation.email} no longer works.`),
      sayFailed('The invitation was not withdrawn.'),
    );
  return (
    <Button small disabled={isPending} onClick={withdraw}>
      Withdraw
    </Button>
  );
}

const COLUMNS: Column<Invitation>[] = [
  {
    header: 'Person',
    className: 'wrap-anywhere',
    cell: ({ row }) => (
      <>
        <span className="font-medium">
          <Breakable text={row.original.email} />
        </span>
        <Expiry at={row.original.expiresAt} />
        <div className="mt-1.5 flex items-center justify-between lg:hidden">
          <Badge>{row.original.role}</Badge>
          <span className="sm:hidden">
            <WithdrawButton invitation={row.original} />
          </span>
        </div>
      </>
    ),
  },
  { header: 'Role', className: 'w-44 max-lg:hidden', cell: ({ row }) => <Badge>{row.original.role}</Badge> },
  {
    header: 'Invited by',
    className: 'w-80 wrap-anywhere text-muted max-xl:hidden',
    cell: ({ row }) => <Breakable text={row.original.createdBy} />,
  },
  {
    id: 'actions',
    header: () => <span className="sr-only">Actions</span>,
    className: 'w-76 text-right max-sm:hidden',
    cell: ({ row }) => <WithdrawButton invitation={row.original} />,
  },
];

export function InvitationsPanel() {
  return (
    <Panel title="Invitations">
      <Paged
        list={useInvitations()}
        empty={
          <EmptyState icon={MailOpen} title="No invitation is waiting" detail="Each stays here until it is accepted." />
        }
      >
        {({ items }) => <DataTable label="Invitations" columns={COLUMNS} items={items} idOf={({ id }) => id} />}
      </Paged>
    </Panel>
  );
}

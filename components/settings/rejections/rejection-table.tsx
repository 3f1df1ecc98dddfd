import { Badge } from '@/components/ui/badge';
import { Code } from '@/components/ui/code';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Fact, Facts } from '@/components/ui/facts';
import { BothTimes, RelativeTime } from '@/components/ui/time';
import { plural } from '@/lib/base/text/wording';
import type { RejectionGroup } from '@/lib/contract/rejections';
import { describeAddresses, explain } from './advice';

type Props = { group: RejectionGroup };

function Cause({ group }: Props) {
  return (
    <>
      <p className="line-clamp-3 font-medium wrap-anywhere">
        <bdi>{group.cause}</bdi>
      </p>
      <p className="mt-0.5 flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <Badge tone="warning">{explain(group).label}</Badge>
        <bdi className="max-w-full truncate">{group.sender ?? 'No known token'}</bdi>
        <span>{describeAddresses(group)}</span>
      </p>
    </>
  );
}

function Senders({ group: { addresses, count, unit } }: Props) {
  const unlisted = addresses.reduce((rest, each) => rest - each.count, count);
  return (
    <ul aria-label="Senders" className="flex flex-col gap-1">
      {addresses.map(({ address, count, lastAt }) => (
        <li key={address}>
          <Code>{address}</Code>{' '}
          <span className="text-muted">
            · {plural(count, unit)}, <RelativeTime at={lastAt} />
          </span>
        </li>
      ))}
      {unlisted > 0 && (
        <li className="text-muted">Where {plural(unlisted, `earlier ${unit}`)} came from is no longer kept.</li>
      )}
    </ul>
  );
}

function Details({ group }: Props) {
  const { cause, route, status, subject, firstAt, lastAt } = group;
  return (
    <div className="flex flex-col gap-3">
      <p>{explain(group).advice}</p>
      <Facts>
        <Fact name="Answer">
          {status} to <Code>POST {route}</Code>: <bdi>{cause}</bdi>
        </Fact>
        <Fact name="Sample subject">{subject && <Code>{subject}</Code>}</Fact>
        <Fact name="First">
          <BothTimes at={firstAt} />
        </Fact>
        <Fact name="Last">
          <BothTimes at={lastAt} />
        </Fact>
        <Fact name="Sent from">
          <Senders group={group} />
        </Fact>
      </Facts>
    </div>
  );
}

const COLUMNS: Column<RejectionGroup>[] = [
  { header: 'Cause and sender', cell: ({ row }) => <Cause group={row.original} /> },
  {
    header: 'Sample',
    className: 'w-56 truncate max-xl:hidden',
    cell: ({ row: { original } }) => original.subject && <Code>{original.subject}</Code>,
  },
  {
    header: 'Rejected',
    className: 'w-24 text-right tabular-nums sm:w-32',
    cell: ({ row: { original } }) => plural(original.count, original.unit),
  },
  {
    header: 'First',
    className: 'w-32 text-right text-muted max-lg:hidden',
    cell: ({ row }) => <RelativeTime at={row.original.firstAt} />,
  },
  {
    header: 'Last',
    className: 'w-32 text-right max-sm:hidden',
    cell: ({ row }) => <RelativeTime at={row.original.lastAt} />,
  },
];

export const RejectionTable = ({ groups }: { groups: RejectionGroup[] }) => (
  <DataTable
    label="Rejected reports"
    columns={COLUMNS}
    items={groups}
    idOf={({ id }) => id}
    details={(group) => <Details group={group} />}
  />
);

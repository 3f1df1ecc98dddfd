import { DataTable, type Column } from '@/components/ui/data-table';
import { Link } from '@/components/ui/link';
import { Dotted, placeParts } from '@/components/ui/place';
import { RelativeTime } from '@/components/ui/time';
import type { FleetNode } from '@/lib/contract/nodes';
import { nodeHref } from './links';
import { BootBadges, VerdictBadge } from './node-state';

const COLUMNS: Column<FleetNode>[] = [
  {
    header: 'Node',
    cell: ({ row: { original: node } }) => (
      <>
        <Link
          href={nodeHref(node.subject, node.labels.scope)}
          title={node.subject}
          className="block truncate font-medium hover:underline"
        >
          <bdi>{node.name || node.subject}</bdi>
        </Link>
        <p className="truncate text-xs text-muted">
          <Dotted parts={[...placeParts(node.labels), node.labels.image, node.labels.arch]} />
        </p>
        <div className="mt-1 md:hidden">
          <BootBadges node={node} />
        </div>
      </>
    ),
  },
  {
    header: 'Id',
    className: 'w-72 truncate font-mono text-xs text-muted max-xl:hidden [th&]:font-sans',
    cell: ({ row }) => <bdi>{row.original.subject}</bdi>,
  },
  { header: 'Metadata now', className: 'w-30', cell: ({ row }) => <VerdictBadge node={row.original} /> },
  { header: 'Boot', className: 'w-48 max-md:hidden', cell: ({ row }) => <BootBadges node={row.original} /> },
  {
    header: 'Last report',
    className: 'w-34 text-muted max-lg:hidden',
    cell: ({ row: { original } }) => (original.lastSeen ? <RelativeTime at={original.lastSeen} /> : 'Never'),
  },
];

export const NodesTable = ({ nodes }: { nodes: FleetNode[] }) => (
  <DataTable label="Nodes" columns={COLUMNS} items={nodes} idOf={({ subject }) => subject} />
);

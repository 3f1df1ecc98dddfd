import type { ReactNode } from 'react';
import { subjectHref } from '@/components/nodes/links';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Link } from '@/components/ui/link';
import { Dotted } from '@/components/ui/place';
import { useGone } from '@/components/ui/stable-list';
import { RelativeTime } from '@/components/ui/time';
import type { Finding } from '@/lib/contract/findings';
import { DEFAULT_SCOPE } from '@/lib/contract/report/scope';
import { FindingDetails } from './finding-details';
import { FindingState } from './finding-state';
import { useLatest } from './use-latest';

function Subject({ finding }: { finding: Finding }) {
  const { subject, subjectName, key, labels } = finding;
  const details = key ? [key] : [labels.region !== 'unknown' && labels.region, labels.image, labels.arch];
  return (
    <>
      <Link href={subjectHref(finding)} title={subject} className="block truncate font-medium hover:underline">
        <bdi>{subjectName || subject}</bdi>
      </Link>
      <p className="line-clamp-2 text-xs text-muted">
        <Dotted parts={[labels.scope !== DEFAULT_SCOPE && labels.scope, ...details]} />
      </p>
    </>
  );
}

const Latest = ({ of, children }: { of: Finding; children: (finding: Finding) => ReactNode }) =>
  children(useLatest(of, useGone().has(of)));

export const SINCE_COLUMN: Column<Finding> = {
  header: 'Since',
  className: 'w-30 text-muted max-md:hidden',
  cell: ({ row }) => <RelativeTime at={row.original.openedAt} />,
};

export const STATE_COLUMN: Column<Finding> = {
  header: 'State',
  className: 'w-30',
  cell: ({ row }) => <Latest of={row.original}>{(finding) => <FindingState finding={finding} />}</Latest>,
};

const COLUMNS: Column<Finding>[] = [
  { header: 'Subject', className: 'sm:w-1/3', cell: ({ row }) => <Subject finding={row.original} /> },
  {
    header: 'What is wrong',
    className: 'text-muted max-sm:hidden',
    cell: ({ row }) => (
      <p className="line-clamp-2">
        <Latest of={row.original}>{({ summary }) => <bdi>{summary}</bdi>}</Latest>
      </p>
    ),
  },
  SINCE_COLUMN,
  STATE_COLUMN,
];

interface FindingsTableProps {
  label: string;
  findings: Finding[];
  columns?: Column<Finding>[];
}

export const FindingsTable = ({ label, findings, columns = COLUMNS }: FindingsTableProps) => (
  <DataTable
    label={label}
    columns={columns}
    items={findings}
    idOf={({ id }) => id}
    details={(listed) => <Latest of={listed}>{(finding) => <FindingDetails finding={finding} />}</Latest>}
  />
);

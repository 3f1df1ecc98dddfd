import { CalendarClock, CalendarX, ExternalLink, FileCode, ShieldCheck, TriangleAlert } from 'lucide-react';
import { useMay } from '@/components/shell/permissions';
import { StateBadge, type BadgeLook } from '@/components/ui/badge';
import { CountLink } from '@/components/ui/count-link';
import { DataTable, type Column } from '@/components/ui/data-table';
import { href } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { RelativeTime, useNow } from '@/components/ui/time';
import type { Entry, EntryState } from '@/lib/contract/allowlist';
import { EntryActions } from './entry-actions';
import { EntryHistory } from './entry-history';
import { expiresSoon } from './expiring';
import { MatchChips } from './match-chips';

const ENTRY_LOOKS: Record<EntryState | 'expiring', BadgeLook> = {
  active: { label: 'Active', tone: 'neutral', icon: ShieldCheck },
  stale: { label: 'Stale', tone: 'warning', icon: TriangleAlert },
  expiring: { label: 'Expiring', tone: 'warning', icon: CalendarClock },
  expired: { label: 'Expired', tone: 'neutral', icon: CalendarX },
};

function State({ entry }: { entry: Entry }) {
  const isExpiring = expiresSoon(entry, useNow()) && entry.state === 'active';
  return <StateBadge look={ENTRY_LOOKS[isExpiring ? 'expiring' : entry.state]} />;
}

function Description({ entry }: { entry: Entry }) {
  const { match, reason, owner, link, source } = entry;
  return (
    <div className="flex flex-col gap-1.5 py-0.5">
      <p className="line-clamp-3 font-medium">
        <bdi>{reason}</bdi>
      </p>
      <MatchChips match={match} />
      <p className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
        <span className="sm:hidden">
          <State entry={entry} />
        </span>
        <bdi>{owner}</bdi>
        {source && (
          <Link href={href('/allowlist', { source })} className="link flex max-w-full items-center gap-1 py-1">
            <FileCode size={12} className="shrink-0" />
            <span className="max-w-80 truncate">
              From <bdi>{source}</bdi>
            </span>
          </Link>
        )}
        {link && (
          <a href={link} target="_blank" rel="noreferrer" className="link flex max-w-full items-center gap-1 py-1">
            <ExternalLink size={12} />
            <bdi className="max-w-80 truncate">{link.replace(/^https?:\/\//, '')}</bdi>
          </a>
        )}
      </p>
    </div>
  );
}

const COLUMNS: Column<Entry>[] = [
  { header: 'Entry', cell: ({ row }) => <Description entry={row.original} /> },
  {
    header: 'Covers',
    className: 'w-16 text-right',
    cell: ({ row: { original } }) => (
      <CountLink
        count={original.matches}
        of={original.matches === 1 ? 'open finding' : 'open findings'}
        href={href('/findings', { entry: original.id, state: 'open' })}
      />
    ),
  },
  {
    header: 'Expires',
    className: 'w-34 text-right text-muted max-md:hidden',
    cell: ({ row: { original } }) => (original.expiresAt ? <RelativeTime at={original.expiresAt} /> : 'Never'),
  },
  {
    header: 'State',
    className: 'w-28 text-right max-sm:hidden',
    cell: ({ row }) => <State entry={row.original} />,
  },
];

const WITH_ACTIONS: Column<Entry>[] = [
  ...COLUMNS,
  {
    id: 'actions',
    header: () => <span className="sr-only">Actions</span>,
    className: 'w-13 sm:w-30',
    cell: ({ row }) => <EntryActions entry={row.original} />,
  },
];

export function EntryTable({ entries }: { entries: Entry[] }) {
  const columns = useMay('triage') ? WITH_ACTIONS : COLUMNS;
  return (
    <DataTable
      label="Allowlist entries"
      columns={columns}
      items={entries}
      idOf={({ id }) => id}
      details={({ id }) => <EntryHistory entryId={id} />}
    />
  );
}

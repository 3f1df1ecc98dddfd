import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { CountLink } from '@/components/ui/count-link';
import { DataTable, type Column } from '@/components/ui/data-table';
import { href } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { Dotted, placeParts } from '@/components/ui/place';
import { RelativeTime } from '@/components/ui/time';
import { formatCount } from '@/lib/base/text/wording';
import type { Cluster, ClusterState } from '@/lib/contract/clusters';
import { HOT_LOOPS_PATH, MACHINE_SETS_PATH, STATE_LOOKS } from './looks';
import { Since } from './since';

function StateLink({ state, to, children }: { state: ClusterState; to: string; children: ReactNode }) {
  const { tone, icon } = STATE_LOOKS[state];
  return (
    <Link href={to} className="py-0.5 hover:opacity-80">
      <Badge tone={tone} icon={icon}>
        {children}
      </Badge>
    </Link>
  );
}

function States({ cluster }: { cluster: Cluster }) {
  const { subject, scope, fields, isStale, isIncomplete, isSkewed, optedOutSince } = cluster;
  const { fighting, offTarget, optedOut, skipped, unknown } = cluster;
  const onTarget = fields - fighting - offTarget - optedOut - skipped - unknown;
  // An old report does not show that anything is on its target now.
  const counts = {
    fighting,
    'off-target': offTarget,
    'opted-out': optedOut,
    unknown,
    'on-target': isStale ? 0 : onTarget,
    skipped,
  };
  const linkTo = (state: ClusterState) =>
    state === 'fighting'
      ? href(HOT_LOOPS_PATH, { subject, scope })
      : href(MACHINE_SETS_PATH, { subject, scope, state });
  return (
    <div className="flex flex-wrap items-center gap-x-1.5">
      {isStale && (
        <StateLink state="stale" to={href(MACHINE_SETS_PATH, { subject, scope })}>
          {isIncomplete ? 'Parts of a report are missing' : STATE_LOOKS.stale.label}
        </StateLink>
      )}
      {isSkewed && (
        <StateLink state="skewed" to={href('/findings', { subject, scope, check: 'controller.skew', state: 'open' })}>
          {STATE_LOOKS.skewed.label}
        </StateLink>
      )}
      {(Object.entries(counts) as [ClusterState, number][]).map(
        ([state, count]) =>
          count > 0 && (
            <StateLink key={state} state={state} to={linkTo(state)}>
              {formatCount(count)} {STATE_LOOKS[state].label.toLowerCase()}
              {state === 'opted-out' && optedOutSince && <Since at={optedOutSince} />}
            </StateLink>
          ),
      )}
      {fields === 0 && <span className="text-xs text-muted">No boot image is reported</span>}
    </div>
  );
}

const COLUMNS: Column<Cluster>[] = [
  {
    header: 'Cluster',
    className: 'w-2/5 md:w-1/4',
    cell: ({ row: { original: cluster } }) => (
      <>
        <Link
          href={href(MACHINE_SETS_PATH, { subject: cluster.subject, scope: cluster.scope })}
          title={cluster.subject}
          className="block truncate font-medium hover:underline"
        >
          <bdi>{cluster.name || cluster.subject}</bdi>
        </Link>
        <p className="truncate text-xs text-muted">
          <Dotted parts={placeParts(cluster.labels)} />
        </p>
        <p className="text-xs text-muted md:hidden">
          <RelativeTime at={cluster.lastSeen} />
        </p>
      </>
    ),
  },
  { header: 'State', cell: ({ row }) => <States cluster={row.original} /> },
  {
    header: 'Fields',
    className: 'w-16 max-lg:hidden',
    cell: ({
      row: {
        original: { subject, scope, fields },
      },
    }) => <CountLink count={fields} of="fields" href={href(MACHINE_SETS_PATH, { subject, scope })} />,
  },
  {
    header: 'Version',
    className: 'w-24 truncate text-muted max-md:hidden',
    cell: ({ row }) => <bdi>{row.original.version}</bdi>,
  },
  {
    header: 'Last report',
    className: 'w-34 max-md:hidden',
    cell: ({
      row: {
        original: { isStale, lastSeen },
      },
    }) => (
      <span className={clsx(isStale ? 'font-medium text-warning' : 'text-muted')}>
        <RelativeTime at={lastSeen} />
      </span>
    ),
  },
];

const idOf = ({ subject, scope }: Cluster) => JSON.stringify([subject, scope]);

export const ClusterTable = ({ clusters }: { clusters: Cluster[] }) => (
  <DataTable label="Clusters" columns={COLUMNS} items={clusters} idOf={idOf} />
);

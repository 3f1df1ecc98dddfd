import clsx from 'clsx';
import { useBootHealth } from '@/components/api/nodes';
import { NoNodes } from '@/components/nodes/no-nodes';
import { BOOT_STATES, bootStates } from '@/components/nodes/node-state';
import { StoppedReporting } from '@/components/regions/silent-regions';
import { CountLink } from '@/components/ui/count-link';
import { DataTable, type Column } from '@/components/ui/data-table';
import { NoMatch } from '@/components/ui/empty-state';
import { href, type Params } from '@/components/ui/href';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Dotted, placeOf, placeParts } from '@/components/ui/place';
import { TONE_TEXT } from '@/components/ui/tone';
import type { BootHealth, BootState } from '@/lib/contract/nodes';

function Count({ row, state }: { row: BootHealth; state: BootState }) {
  const { label, tone, check } = BOOT_STATES[state];
  return (
    <CountLink
      count={row[state]}
      of={`in ${row.region}: ${label}`}
      href={href('/nodes', { ...placeOf(row), boot: state })}
      className={clsx(check && ['font-semibold', TONE_TEXT[tone]])}
    />
  );
}

function Region({ row }: { row: BootHealth }) {
  return (
    <>
      <p className="truncate font-medium">
        <bdi>{row.region}</bdi>
      </p>
      <p className="truncate text-xs text-muted">
        <Dotted parts={placeParts({ scope: row.scope, platform: row.platform })} />
      </p>
      {row.silent && <StoppedReporting lastReportAt={row.lastReportAt} />}
      {/* A narrow screen has no room for the columns. */}
      <ul className="flex flex-wrap gap-x-4 text-xs lg:hidden">
        {bootStates
          .filter((state) => row[state] > 0)
          .map((state) => (
            <li key={state}>
              {BOOT_STATES[state].label} <Count row={row} state={state} />
            </li>
          ))}
      </ul>
    </>
  );
}

const COLUMNS: Column<BootHealth>[] = [
  { header: 'Region', cell: ({ row }) => <Region row={row.original} /> },
  ...bootStates.map((state): Column<BootHealth> => ({
    header: BOOT_STATES[state].label,
    className: 'w-20 text-right max-lg:hidden xl:w-24 [th&]:py-1.5',
    cell: ({ row }) => <Count row={row.original} state={state} />,
  })),
  {
    header: 'Nodes',
    className: 'w-20 text-right',
    cell: ({ row: { original } }) => (
      <CountLink count={original.nodes} of={`in ${original.region}`} href={href('/nodes', placeOf(original))} />
    ),
  },
];

export function RegionsPanel({ place, onClear }: { place: Params; onClear: () => void }) {
  const isFiltered = Object.values(place).some(Boolean);
  return (
    <>
      <Panel title="How each region’s nodes last booted">
        <Paged
          list={useBootHealth(place)}
          empty={isFiltered ? <NoMatch things="regions" onClear={onClear} /> : <NoNodes />}
        >
          {({ items }) => (
            <DataTable
              label="Boot health by region"
              columns={COLUMNS}
              items={items}
              idOf={(row) => JSON.stringify(placeOf(row))}
            />
          )}
        </Paged>
      </Panel>
      <p className="max-w-3xl text-xs text-muted">
        “Stuck or failed”, “Booted” and “Unknown” add up to a region’s nodes, and the other columns count some of those
        nodes again. A node is unknown if it has sent no boot report, is still booting, or has fallen silent, alone or
        with its region. So is a node whose agent never reported, even if its console shows a good boot.
      </p>
    </>
  );
}

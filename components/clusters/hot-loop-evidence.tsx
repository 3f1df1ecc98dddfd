import { format } from 'date-fns';
import { Framed, Value } from '@/components/issues/evidence/value';
import { Code } from '@/components/ui/code';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Fact, Facts } from '@/components/ui/facts';
import { Dotted } from '@/components/ui/place';
import { exactTime } from '@/components/ui/time';
import { plural } from '@/lib/base/text/wording';
import type { HotLoopEvidence } from '@/lib/checks/evidence';
import type { Finding } from '@/lib/contract/findings';
import { FieldNow } from './fight-end';
import type { Write } from './lanes';
import { Rounds } from './rounds';
import { Swimlane } from './swimlane';

const SHOWN_GAPS = 3;

const When = ({ at }: { at: string }) => (
  <time dateTime={at} title={exactTime(at)}>
    {format(at, 'd MMM HH:mm:ss')}
  </time>
);

const WRITE_COLUMNS: Column<Write & { offTarget: boolean }>[] = [
  {
    header: 'When',
    className: 'w-22 text-muted tabular-nums sm:w-36',
    cell: ({ row }) => <When at={row.original.at} />,
  },
  { header: 'Actor', cell: ({ row }) => <Dotted parts={[row.original.actor, row.original.client]} /> },
  { header: 'From', className: 'text-muted max-md:hidden', cell: ({ row }) => <Value of={row.original.from} /> },
  { header: 'Wrote', cell: ({ row }) => <Value of={row.original.to} wrong={row.original.offTarget} /> },
];

/** What the reader should not take for certain. */
const Caveats = ({ gaps = [], writes, actors }: HotLoopEvidence) => (
  <ul className="text-xs/5 text-muted empty:hidden">
    {gaps.slice(-SHOWN_GAPS).map(({ from, to, reason }, index) => (
      <li key={index}>
        Writes may be missing from <When at={from} /> to <When at={to} />. {reason && <bdi>{reason}.</bdi>}
      </li>
    ))}
    {writes.some(({ coarse }) => coarse) && (
      <li>Kubernetes tells only who wrote the list or struct that holds this field.</li>
    )}
    {writes.length === 0 && actors.length < 2 && (
      <li>No write was seen. A watcher, or the audit log, would show the rounds.</li>
    )}
  </ul>
);

export function HotLoopEvidenceView({ finding, ...evidence }: HotLoopEvidence & { finding: Finding }) {
  const { ended, resource, field, actors, rivals = [], rounds, writes, value, target, gaveUp } = evidence;
  const isOffTarget = (written: string | null) => target !== null && written !== target;
  return (
    <>
      {writes.length > 0 && <Swimlane evidence={evidence} />}
      <Caveats {...evidence} />
      <Facts>
        <Fact name="Field">
          <Code>{field}</Code> of <Code>{resource}</Code>
        </Fact>
        {rivals.length > 0 ? (
          <Fact name={rivals.length > 1 ? 'Rivals' : 'Rival'}>{rivals.join(', ')}</Fact>
        ) : (
          <Fact name="Actors">{actors.join(', ')}</Fact>
        )}
        <Fact name="Rounds">{rounds > 1 && <Rounds {...evidence} />}</Fact>
        <Fact name={ended ? 'Target then' : 'Should be'}>{target !== null && <Value of={target} />}</Fact>
        <Fact name={ended ? 'Ended on' : 'Last value'}>
          {value !== null && (
            <>
              <Value of={value} wrong={!ended && (gaveUp || isOffTarget(value))} />{' '}
              {gaveUp && 'The controller has given up.'}
            </>
          )}
        </Fact>
        {ended && <FieldNow finding={finding} />}
      </Facts>
      {writes.length > 0 && (
        <details>
          <summary className="py-1 text-muted hover:text-ink">The last {plural(writes.length, 'write')}</summary>
          <Framed>
            <DataTable
              label="Writes, oldest first"
              columns={WRITE_COLUMNS}
              items={writes.map((write) => ({ ...write, offTarget: isOffTarget(write.to) }))}
            />
          </Framed>
        </details>
      )}
    </>
  );
}

import { ArrowRight } from 'lucide-react';
import type { ListedField } from '@/components/api/clusters';
import { Remedy } from '@/components/issues/evidence/remedy';
import { Value } from '@/components/issues/evidence/value';
import { StateBadge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { Code } from '@/components/ui/code';
import { DataTable, type Column } from '@/components/ui/data-table';
import { Fact, Facts } from '@/components/ui/facts';
import { href, issueHref } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { Dotted } from '@/components/ui/place';
import { RelativeTime } from '@/components/ui/time';
import { HOUR_MS } from '@/lib/base/time';
import { partsOf } from '@/lib/checks/controller/step';
import type { ClusterField } from '@/lib/contract/clusters';
import { BOOT_IMAGE, describeSkip } from '@/lib/contract/report/controller';
import { DEFAULT_SCOPE } from '@/lib/contract/report/scope';
import { MACHINE_SETS_PATH, STATE_LOOKS } from './looks';
import { Since } from './since';

type Of = { of: ClusterField };

const isWrong = ({ state, value, target }: ClusterField) =>
  (state === 'off-target' || state === 'fighting') && target !== null && value !== target;

function noteOn({ state, skipped, target, managed }: ClusterField) {
  if (state === 'skipped') return skipped && describeSkip(skipped);
  if (state === 'unknown') return target === null ? 'Its target is not known' : 'Its enrolment is not known';
  return state === 'on-target' && (managed ? 'Managed' : 'Its enrolment is not known');
}

export function FieldState({ of: field }: Of) {
  const { state, since, isStale, lastSeen, reportedAt, issueId } = field;
  const isOld = isStale || Date.parse(lastSeen) - Date.parse(reportedAt) > HOUR_MS;
  const look = STATE_LOOKS[state];
  const badge = <StateBadge look={isOld && state === 'on-target' ? { ...look, tone: 'neutral' } : look} />;
  return (
    <>
      {issueId ? <Link href={issueHref(issueId)}>{badge}</Link> : badge}{' '}
      <span className="text-xs text-muted">
        <bdi>{noteOn(field)}</bdi>
        {since && <Since at={since} />}
      </span>
      {isOld && (
        <span className="block text-xs text-warning">
          Last reported <RelativeTime at={reportedAt} />
        </span>
      )}
    </>
  );
}

/** Links to everything that has the same value, or the same target. */
function ValueLink({ of: field, name }: Of & { name: 'value' | 'target' }) {
  const text = field[name];
  if (text === null)
    return <span className="text-muted">{name === 'target' && field.field === BOOT_IMAGE ? 'not known' : 'none'}</span>;
  return (
    <Link href={href(MACHINE_SETS_PATH, { [name]: text })} className="wrap-anywhere hover:underline">
      <Value of={text} wrong={name === 'value' && isWrong(field)} />
    </Link>
  );
}

function Name({ of: { resource, field, subject, name, scope } }: Of) {
  const parts = partsOf(resource);
  const kind = parts.plural === 'controlplanemachinesets' ? 'Control plane' : parts.name;
  return (
    <>
      <p title={resource} className="font-medium wrap-anywhere">
        <bdi>{(field === BOOT_IMAGE && kind) || resource}</bdi>
      </p>
      <p className="text-xs wrap-anywhere text-muted">
        <Link href={href(MACHINE_SETS_PATH, { subject, scope })} className="inline-block py-1 hover:underline">
          <Dotted parts={[name || subject, scope !== DEFAULT_SCOPE && scope, field !== BOOT_IMAGE && field]} />
        </Link>
      </p>
    </>
  );
}

const COLUMNS: Column<ListedField>[] = [
  { header: 'Machine set or field', cell: ({ row }) => <Name of={row.original} /> },
  { header: 'State', cell: ({ row }) => <FieldState of={row.original} /> },
  {
    header: 'Image or value',
    className: 'max-md:hidden',
    cell: ({ row }) => <ValueLink of={row.original} name="value" />,
  },
  { header: 'Target', className: 'max-md:hidden', cell: ({ row }) => <ValueLink of={row.original} name="target" /> },
];

const Details = (field: ClusterField) => (
  <div className="flex max-w-3xl flex-col gap-3">
    {field.optBackIn && (
      <section>
        <h3 className="font-semibold">Opt back in</h3>
        <Remedy text={field.optBackIn} />
      </section>
    )}
    <Facts>
      <Fact name="Field">
        <Code>{field.field}</Code> of <Code>{field.resource}</Code>
      </Fact>
      <Fact name="Value">
        <ValueLink of={field} name="value" />
      </Fact>
      <Fact name="Target">
        <ValueLink of={field} name="target" />
      </Fact>
      <Fact name="OpenShift">{field.version}</Fact>
      <Fact name="Cluster’s last report">
        <RelativeTime at={field.lastSeen} />
      </Fact>
    </Facts>
    {field.issueId && (
      <div>
        <ButtonLink small icon={ArrowRight} href={issueHref(field.issueId)}>
          Open the issue
        </ButtonLink>
      </div>
    )}
  </div>
);

export const FieldTable = ({ fields }: { fields: ListedField[] }) => (
  <DataTable
    label="Machine sets"
    columns={COLUMNS}
    items={fields}
    idOf={({ id }) => id}
    details={(field) => <Details {...field} />}
  />
);

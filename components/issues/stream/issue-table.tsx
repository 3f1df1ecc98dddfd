import { ChevronDown, Repeat, UserRound } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { createContext, use, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { changeUrl } from '@/components/ui/change-url';
import { DataTable, type Column } from '@/components/ui/data-table';
import { issueHref } from '@/components/ui/href';
import { Kbd } from '@/components/ui/kbd';
import { Link } from '@/components/ui/link';
import { platformName } from '@/components/ui/place';
import { SeverityIcon } from '@/components/ui/status';
import { useGone } from '@/components/ui/stable-list';
import { RelativeTime } from '@/components/ui/time';
import { affectedNoun, plural } from '@/lib/base/text/wording';
import type { Issue, IssuePage } from '@/lib/contract/issues';
import { faultCommands } from '../triage/fault-actions';
import { isUnsettled } from '../triage/triage-commands';
import { useTriage } from '../triage/triage-provider';
import { IssueStatusBadge } from './issue-status';
import { TrendBars } from './trend-bars';
import { hasReturned, whereOf } from './wording';

interface Selecting {
  faultRegions: IssuePage['faultRegions'];
  selected: ReadonlySet<string>;
  toggle: (id: string) => void;
}

/** Null for those who may not triage. */
const SelectingContext = createContext<Selecting | null>(null);

function FilterBy({ name, value, children = value }: { name: string; value: string; children?: ReactNode }) {
  return (
    // No tab stop: keyboard users have the filter bar, and would otherwise meet several stops in every row.
    <button
      type="button"
      tabIndex={-1}
      title={`Filter by this ${name}`}
      onClick={() => changeUrl({ [name]: value })}
      className="relative max-w-full truncate hover:underline"
    >
      <bdi>{children}</bdi>
    </button>
  );
}

function Where({ issue: { scope, platform, region, subject } }: { issue: Issue }) {
  const parts = Object.entries(subject ? { scope, subject } : { scope, platform, region });
  return parts
    .filter(([name, value]) => value !== (name === 'scope' ? 'default' : 'unknown'))
    .map(([name, value], index) => (
      <span key={name} className="flex min-w-0 gap-1 text-ink">
        {index > 0 && <span> · </span>}
        <FilterBy name={name} value={value}>
          {name === 'platform' ? platformName(value) : value}
        </FilterBy>
      </span>
    ));
}

function FaultMenu({ issue }: { issue: Issue }) {
  const triage = useTriage();
  const selecting = use(SelectingContext);
  const regions = selecting?.faultRegions[issue.id] ?? 0;
  if (regions < 2 || !isUnsettled(issue)) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="relative flex shrink-0 sm:ml-2 items-center gap-0.5 rounded text-accent hover:underline">
        <span className="sr-only">The same fault in </span>
        {regions} regions <ChevronDown size={12} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          collisionPadding={8}
          className="z-30 rounded-lg border bg-surface p-1 shadow-lg"
        >
          {faultCommands(triage, issue).map(({ key, label, icon: Icon, run }) => (
            <DropdownMenu.Item
              key={label}
              onSelect={run}
              className="flex h-8 cursor-pointer items-center gap-2.5 rounded px-2 outline-none data-highlighted:bg-subtle"
            >
              <Icon size={14} className="text-muted" />
              <span className="grow">{label}</span>
              <Kbd hint>{key.key}</Kbd>
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

// Always two lines high, so that a live update to one row moves no other.
function IssueName({ issue }: { issue: Issue }) {
  return (
    <div className="flex gap-2.5">
      <SeverityIcon severity={issue.severity} quiet={issue.status !== 'open'} />
      <div className="min-w-0 grow">
        <div className="flex items-center gap-x-2 max-sm:flex-wrap">
          <Link href={issueHref(issue.id)} className="link-stretched line-clamp-2 font-medium sm:line-clamp-1">
            <bdi>{issue.title}</bdi>
          </Link>
          {issue.status !== 'open' && <IssueStatusBadge issue={issue} />}
          {hasReturned(issue) && <Badge icon={Repeat}>Came back</Badge>}
        </div>
        <div className="flex gap-x-1 text-xs/5 text-muted max-sm:flex-wrap">
          <Where issue={issue} />
          <span className="ml-2 flex min-w-0 max-md:hidden">
            <FilterBy name="check" value={issue.check} />
          </span>
          <FaultMenu issue={issue} />
        </div>
      </div>
    </div>
  );
}

function Owner({ issue: { assignee, ack } }: { issue: Issue }) {
  if (!assignee)
    return (
      ack && (
        <bdi className="block truncate" title={`Acknowledged by ${ack.by}`}>
          ack: {ack.by}
        </bdi>
      )
    );
  return (
    <span className="flex items-center gap-1.5 text-ink">
      <UserRound size={13} className="text-muted" />
      <FilterBy name="assignee" value={assignee} />
    </span>
  );
}

function Checkbox({ issue }: { issue: Issue }) {
  const selecting = use(SelectingContext);
  const isGone = useGone().has(issue);
  return (
    <label className="relative z-1 -m-2 grid cursor-pointer place-items-center px-2 py-4">
      <input
        type="checkbox"
        aria-label={`Select ${[issue.title, ...whereOf(issue)].join(', ')}`}
        className="size-3.5 cursor-pointer accent-accent"
        disabled={isGone}
        checked={!isGone && Boolean(selecting?.selected.has(issue.id))}
        onChange={() => selecting?.toggle(issue.id)}
      />
    </label>
  );
}

const COLUMNS: Column<Issue>[] = [
  { header: 'Issue', cell: ({ row }) => <IssueName issue={row.original} /> },
  {
    header: 'Assignee',
    className: 'w-42 text-xs text-muted max-xl:hidden',
    cell: ({ row }) => <Owner issue={row.original} />,
  },
  { header: 'Last 24 hours', className: 'w-34 max-md:hidden', cell: ({ row }) => <TrendBars issue={row.original} /> },
  {
    header: 'Affected',
    className: 'w-22 text-right tabular-nums sm:w-28',
    cell: ({ row: { original } }) => original.openFindings > 0 && plural(original.openFindings, affectedNoun(original)),
  },
  {
    header: 'Opened',
    className: 'w-34 text-right text-muted max-sm:hidden',
    cell: ({ row }) => <RelativeTime at={row.original.openedAt} />,
  },
];

const WITH_CHECKBOXES: Column<Issue>[] = [
  {
    id: 'select',
    header: () => <span className="sr-only">Select</span>,
    className: 'w-9',
    cell: ({ row }) => <Checkbox issue={row.original} />,
  },
  ...COLUMNS,
];

interface IssueTableProps {
  issues: Issue[];
  cursor: string | null;
  selecting: Selecting | null;
}

export const IssueTable = ({ issues, cursor, selecting }: IssueTableProps) => (
  <SelectingContext value={selecting}>
    <DataTable
      label="Issues"
      columns={selecting ? WITH_CHECKBOXES : COLUMNS}
      items={issues}
      idOf={({ id }) => id}
      cursor={cursor}
    />
  </SelectingContext>
);

'use client';

import { CircleHelp } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useFindings } from '@/components/api/issues';
import { usePagedQuery } from '@/components/api/paging';
import { FindingsTable } from '@/components/issues/findings/findings-table';
import { NothingOpen } from '@/components/shell/first-report/nothing-open';
import { EmptyState, NoMatch } from '@/components/ui/empty-state';
import { FilterBar, FilterChips } from '@/components/ui/filters';
import { href } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/loaded';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { Dotted, placeParts } from '@/components/ui/place';
import { Segmented } from '@/components/ui/segmented';
import { useGone } from '@/components/ui/stable-list';
import { plural } from '@/lib/base/text/wording';
import type { Finding } from '@/lib/contract/findings';
import type { Page as ListPage } from '@/lib/contract/page';
import { scopeOf } from '@/lib/contract/report/scope';
import { ClustersPage } from './clusters-page';
import { Fight } from './fight';
import {
  clusterKeyOf,
  type Group,
  groupFights,
  type Grouping,
  GROUPINGS,
  loopOf,
  type PlacedFight,
  placeFights,
} from './groups';

/** Faster than other pages, since people watch a fight here while they fix it. */
const POLL_MS = 2000;

const FILTERS = {
  by: parseAsStringLiteral(GROUPINGS).withDefault('cluster'),
  state: parseAsStringLiteral(['open', 'resolved'] as const).withDefault('open'),
  subject: parseAsString,
  scope: parseAsString,
};

const BY_OPTIONS = GROUPINGS.map((value) => ({ value, label: `By ${value}` }));
const STATE_OPTIONS = [
  { value: 'open', label: 'Open' },
  { value: 'resolved', label: 'Resolved' },
] as const;

function GroupPanel({ group: { key, fights }, by, isFirst }: { group: Group; by: Grouping; isFirst: boolean }) {
  const [first] = fights;
  const gone = new Set([...(useGone() as Set<PlacedFight>)].map(({ finding }) => finding));
  const version = fights.map((fight) => loopOf(fight).cluster?.version).find(Boolean);
  const clusters = new Set(fights.map(clusterKeyOf)).size;
  const about =
    by === 'cluster' ? [...placeParts(first.labels), version && `OpenShift ${version}`] : [plural(clusters, 'cluster')];
  const title =
    by === 'rival' ? (
      <bdi>{key || 'No rival named yet'}</bdi>
    ) : (
      <Link href={href('/hot-loops', { subject: first.subject, scope: scopeOf(first) })} className="hover:underline">
        <bdi>{first.subjectName || first.subject}</bdi>
      </Link>
    );
  return (
    <Panel
      title={title}
      aside={
        <span>
          <Dotted parts={[...about, plural(fights.length, 'fight')]} />
        </span>
      }
    >
      {fights.map((finding, index) => (
        <Fight
          key={finding.id}
          finding={finding}
          isGone={gone.has(finding)}
          by={by}
          startsOpen={isFirst && index === 0}
        />
      ))}
    </Panel>
  );
}

export function HotLoopsScreen() {
  const [{ by, state, subject, scope }, setFilters] = useQueryStates(FILTERS);
  const fights = usePagedQuery(
    '/findings',
    { check: 'controller.hot-loop', state, subject, scope },
    POLL_MS,
    (page: ListPage<Finding>) => ({ ...page, items: placeFights(page.items, by) }),
  );
  const degraded = useFindings({ check: 'controller.degraded', state, subject, scope, limit: 20 });
  const overdue = useFindings({ check: 'source.overdue', state: 'open', subject, scope, limit: 500 }).query;
  const quiet = overdue.data?.items.filter(({ key }) => key === 'controller') ?? [];

  const empty =
    subject || scope || state === 'resolved' ? (
      <NoMatch things="hot loops" onClear={() => void setFilters({ subject: null, scope: null, state: null })} />
    ) : quiet.length > 0 ? (
      <EmptyState
        icon={CircleHelp}
        title="No hot loops are known"
        detail={`But ${plural(quiet.length, 'cluster has', 'clusters have')} stopped reporting.`}
      />
    ) : (
      <NothingOpen kind="controller" title="No hot loops" />
    );
  return (
    <ClustersPage
      filters={{ subject, scope }}
      lead="Actors that keep undoing each other’s writes, and controllers that have degraded."
    >
      <FilterBar>
        <Segmented
          label="State"
          value={state}
          options={STATE_OPTIONS}
          onChange={(value) => void setFilters({ state: value })}
        />
        <Segmented
          label="Grouping"
          value={by}
          options={BY_OPTIONS}
          onChange={(value) => void setFilters({ by: value })}
        />
        <FilterChips
          filters={{ cluster: subject, scope }}
          onRemove={(name) => void setFilters(name === 'scope' ? { scope: null } : { subject: null })}
        />
      </FilterBar>
      {quiet.length > 0 && (
        <Panel title="Gone quiet" aside="A fight there would go unseen">
          <FindingsTable label="Clusters that have gone quiet" findings={quiet} />
        </Panel>
      )}
      <Paged
        list={{ ...fights, view: `${by} ${fights.view}` }}
        empty={
          <Panel>
            <Loaded query={overdue}>{() => empty}</Loaded>
          </Panel>
        }
      >
        {({ items }) => (
          <div className="flex flex-col gap-4">
            {groupFights(items).map((group, index) => (
              <GroupPanel key={`${by} ${subject} ${scope} ${group.key}`} group={group} by={by} isFirst={index === 0} />
            ))}
          </div>
        )}
      </Paged>
      {(degraded.query.isError || Boolean(degraded.query.data?.total)) && (
        <Panel title="Degraded controllers">
          <Paged list={degraded} empty={null}>
            {({ items }) => <FindingsTable label="Degraded controllers" findings={items} />}
          </Paged>
        </Panel>
      )}
    </ClustersPage>
  );
}

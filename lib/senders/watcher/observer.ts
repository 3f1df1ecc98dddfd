import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import { WATCHER_CONDITION } from '@/lib/checks/controller/remedy';
import type { ControllerCondition, ControllerReport, ControllerState } from '@/lib/contract/report/controller';
import { ClusterView } from '@/lib/formats/kubernetes/cluster-view';
import { FieldTracker, type WriteClock } from '@/lib/formats/kubernetes/tracker';
import type { Selection } from './config';
import { Discoverer } from './discoverer';
import type { KubeApi } from './kube-api';
import { Outbox } from './outbox';
import { hasStatus, reasonOf, Source } from './source';

/** Never the time in `managedFields`: Bootwatch can correct for the watcher's clock, but not for the API server's. */
const liveClock: WriteClock = () => Date.now();

/** Hundreds of kinds may be listed at the start, and each page is held whole. */
const LISTS_AT_ONCE = 2;
/** What discovery knows changes slowly, and repeating it would be most of what a quiet cluster sends. */
const SNAPSHOTS_PER_SUMMARY = 5;

const describesCluster = ({ fieldsOf, discovers }: Selection) => !fieldsOf && !discovers;

type Snapshot = Pick<ControllerReport, 'cluster' | 'compared' | 'sharedTargets'> & {
  states: ControllerState[];
  conditions: ControllerCondition[];
};

interface Followed {
  source: Source;
  tracker: FieldTracker;
  /** Resources whose states have changed since the last snapshot. */
  changed: Set<string>;
  brokenSince?: number;
  /** It was added after the start, and reports do not wait for its first list. */
  isLate?: boolean;
}

/** The watcher's view of its cluster, and which parts have changed since the last report. */
export class Observer {
  readonly outbox = new Outbox();
  readonly cluster = new ClusterView();
  /** Something has changed that concerns every state. */
  needsFullSnapshot = true;
  private followed: Followed[];
  private readonly discoverer = new Discoverer(() => this.sources, liveClock);
  private readonly limitLists = pLimit(LISTS_AT_ONCE);
  private snapshots = 0;
  private kinds: { status: 'awaited' | 'listed'; problem?: string } = { status: 'listed' };

  constructor(
    selections: Selection[],
    private readonly api: KubeApi,
    private readonly log: (line: string) => void,
  ) {
    this.followed = selections.map((selection) => this.follow(selection));
  }

  /** The caller runs the source. */
  add(selection: Selection): Source {
    const followed = { ...this.follow(selection), isLate: this.kinds.status === 'listed' };
    this.followed.push(followed);
    return followed.source;
  }

  remove(source: Source) {
    this.followed = this.followed.filter((each) => each.source !== source);
  }

  /** Says how the listing of all the cluster's kinds stands. */
  kindsAre(status: 'awaited' | 'listed', problem?: string) {
    this.kinds = { status, problem };
  }

  get sources() {
    return this.followed.map(({ source }) => source);
  }

  /** While this is false the watcher must keep quiet, so that the cluster becomes overdue. */
  get isInTouch() {
    const { sources } = this;
    const isRefused = ({ status, problem }: Source) => status === 'broken' && hasStatus(problem, 403);
    return (
      this.kinds.status === 'listed' &&
      this.followed.every(({ source, isLate }) => isLate || source.status !== 'starting') &&
      (sources.some((source) => source.status === 'current' || isRefused(source)) ||
        sources.every(({ status }) => status === 'absent'))
    );
  }

  get hasChanges() {
    return this.followed.some(({ changed }) => changed.size > 0);
  }

  /** The states that have changed, or all of them with the conditions. It has only what is known to be current. */
  takeSnapshot(isFull: boolean, graceMs: number): Snapshot {
    const { isInTouch } = this;
    const knowsCluster = this.sources.every(
      (each) => !describesCluster(each.selection) || each.status === 'current' || !each.hasObjects,
    );
    const states = this.followed.flatMap((each) => {
      const { source, tracker, changed } = each;
      const resources = isFull ? tracker.resources() : [...changed];
      changed.clear();
      const isCurrent = isInTouch && source.status === 'current' && (knowsCluster || !source.selection.needsCluster);
      return isCurrent ? resources.flatMap((resource) => tracker.statesOf(resource)) : [];
    });
    if (!isFull) return { states, conditions: [] };
    const isSummaryDue = ++this.snapshots % SNAPSHOTS_PER_SUMMARY === 0 || this.needsFullSnapshot;
    const summary = isSummaryDue ? this.discoverer.summary() : undefined;
    const fields = { ...summary, states: [...(summary?.states ?? []), ...states] };
    this.needsFullSnapshot = false;
    const ownHealth = this.ownHealth(graceMs);
    if (!knowsCluster) return { ...fields, conditions: ownHealth };
    return { ...fields, conditions: [...this.cluster.conditions(), ...ownHealth], cluster: this.cluster.facts() };
  }

  /** Reports broken watches, so that a cluster that is only partly watched does not look healthy. */
  private ownHealth(graceMs: number): ControllerCondition[] {
    const broken = this.followed.filter(({ source }) => source.status === 'broken');
    for (const each of broken) each.brokenSince ??= Date.now();
    const problems = broken
      .filter(({ brokenSince = 0 }) => Date.now() - brokenSince >= graceMs)
      .map(({ source }) => `Cannot watch ${source.title}: ${reasonOf(source.problem)}.`);
    if (this.kinds.problem) problems.push(this.kinds.problem);
    if (this.sources.every(({ status }) => status === 'absent'))
      problems.push('The cluster has none of the kinds to watch, or the account may watch none.');
    if (broken.length > 0 && problems.length === 0) return [];
    const status = problems.length > 0 ? 'True' : 'False';
    // Otherwise removing a kind from the config would count as fixing its watch.
    const titles = this.sources.filter((source) => source.status !== 'absent').map(({ title }) => title);
    const reason = `Kinds-${hash('sha256', titles.sort().join('\n')).slice(0, 8)}`;
    return [{ resource: 'watchers/bootwatch', type: WATCHER_CONDITION, status, reason, message: problems.join(' ') }];
  }

  private describeCluster(change: () => void, always: boolean) {
    const summary = () => JSON.stringify([this.cluster.conditions(), this.cluster.facts()]);
    const before = summary();
    change();
    this.needsFullSnapshot ||= always || summary() !== before;
  }

  private follow(selection: Selection): Followed {
    const { fieldsOf, kind, isOptional } = selection;
    const get: KubeApi['get'] = (...request) => this.limitLists(() => this.api.get(...request));
    const api = isOptional ? { ...this.api, get } : this.api;
    const isOfCluster = describesCluster(selection);
    const tracker = new FieldTracker(this.cluster, liveClock);
    const changed = new Set<string>();
    const source = new Source(selection, api, {
      log: this.log,
      onObject: (object, resource) => {
        if (isOfCluster)
          return this.describeCluster(() => this.cluster.observe(object, resource), kind === 'ConfigMap');
        const { writes, hasNewTarget } = this.discoverer.observe(selection, object, resource);
        for (const write of writes) this.outbox.addWrite(write);
        this.needsFullSnapshot ||= hasNewTarget;
        if (!fieldsOf) return;
        const before = JSON.stringify(tracker.statesOf(resource));
        for (const write of tracker.observe(object, resource, fieldsOf(object))) this.outbox.addWrite(write);
        if (JSON.stringify(tracker.statesOf(resource)) !== before) changed.add(resource);
      },
      onDeleted: (resource) => {
        if (isOfCluster) return this.describeCluster(() => this.cluster.forget(resource), true);
        changed.delete(resource);
        const { deletions, hadTarget } = this.discoverer.forget(selection, resource);
        this.needsFullSnapshot ||= hadTarget;
        for (const state of [...tracker.forget(resource), ...deletions]) this.outbox.addDeletion(state);
      },
      onGap: (gap) => isOfCluster || this.outbox.addGap(gap),
      onStatus: () => {
        this.needsFullSnapshot = true;
        // After an outage the watches come back one by one, so the slower ones get a grace period.
        for (const each of this.followed) {
          if (each.source.status !== 'broken' || !this.isInTouch) each.brokenSince = undefined;
        }
      },
    });
    return { source, tracker, changed };
  }
}

import { HOUR_MS } from '@/lib/base/time';
import { comparedIn } from '@/lib/checks/controller/compared';
import type { ControllerReport, ControllerState } from '@/lib/contract/report/controller';
import { Autoscalers } from '@/lib/formats/kubernetes/autoscalers';
import { Contests } from '@/lib/formats/kubernetes/contests';
import { Discovery } from '@/lib/formats/kubernetes/discovery';
import { groupOf, type KubeObject } from '@/lib/formats/kubernetes/object';
import type { WriteClock } from '@/lib/formats/kubernetes/tracker';
import type { Selection } from './config';
import type { Source } from './source';

/** Long enough for a fight to end on the field's real value. After that, `compared` stands in for it. */
const STATES_SENT_FOR_MS = 3 * HOUR_MS;

type Discoveries = Pick<ControllerReport, 'compared' | 'sharedTargets'> & { states: ControllerState[] };

type Type = Pick<Selection, 'apiVersion' | 'kind'>;

const isSameKind = (one: Type, other: Type) =>
  one.kind.toLowerCase() === other.kind.toLowerCase() && groupOf(one.apiVersion) === groupOf(other.apiVersion);

const selects = (selection: Selection, { metadata, apiVersion, kind }: KubeObject) =>
  (!selection.name || selection.name === metadata.name) &&
  (!selection.namespace || !metadata.namespace || selection.namespace === metadata.namespace) &&
  isSameKind(selection, { apiVersion, kind });

/** Discovery across the watcher's sources. Several may select one object, but each field is reported once. */
export class Discoverer {
  private readonly contests = new Contests(true);
  private readonly autoscalers = new Autoscalers();
  private readonly discoveries = new WeakMap<Selection, Discovery>();

  constructor(
    private readonly sources: () => Source[],
    private readonly clock: WriteClock,
  ) {}

  observe(selection: Selection, object: KubeObject, resource: string) {
    // What the config asks for comes before the default kinds.
    const selecting = this.sources()
      .filter((each) => !each.selection.isOptional && each.status !== 'absent' && selects(each.selection, object))
      .map((each) => each.selection);
    const first = selecting.find(({ discovers }) => discovers) ?? selection;
    if (!selection.discovers || first !== selection) return { writes: [], hasNewTarget: false };
    const discovery = this.discoveries.get(selection) ?? new Discovery(this.clock, this.contests);
    this.discoveries.set(selection, discovery);
    const listed = selecting.flatMap(({ fieldsOf }) => fieldsOf?.(object) ?? []).map(({ path }) => path);
    return {
      writes: discovery.observe(object, resource, { listed }),
      hasNewTarget: this.autoscalers.observe(object, resource),
    };
  }

  forget(selection: Selection, resource: string) {
    return {
      deletions: this.discoveries.get(selection)?.forget(resource) ?? [],
      hadTarget: this.autoscalers.forget(resource),
    };
  }

  /** It speaks only for the kinds whose watches are all up to date. */
  summary(): Discoveries {
    const sources = this.sources();
    const behind = sources.filter(({ status }) => status === 'broken' || status === 'starting');
    const compared = sources
      .filter(({ selection, status }) => selection.discovers && status === 'current')
      .filter(({ selection }) => !behind.some((other) => isSameKind(other.selection, selection)))
      .flatMap(({ scope }) => scope.map((resource) => ({ resource })));
    const isCompared = comparedIn({ compared });
    return {
      compared,
      states: this.contests.states(Date.now() - STATES_SENT_FOR_MS).filter(({ resource }) => isCompared(resource)),
      sharedTargets: this.autoscalers.sharedTargets(),
    };
  }
}

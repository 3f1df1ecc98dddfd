// Holds back each field's newest writes until they look like a fight. The server then judges them, so the bar here is
// below any at which it raises a finding.
import { HOUR_MS, MINUTE_MS } from '@/lib/base/time';
import { isAutoscaler, isReplicaCount, kindOfActor } from '@/lib/checks/controller/actors';
import { fieldKey } from '@/lib/checks/controller/memory';
import type { ControllerState, ControllerWrite } from '@/lib/contract/report/controller';

const WRITES_PER_FIELD = 10;
const RETURNS_BY_ONE_ACTOR = 3;
/** A controller that loses a field puts it back about this soon. */
const RESTORED_WITHIN_MS = 10_000;
/** A person who replaces another's value this much later is not undoing it. */
const SWITCHED_AFTER_MS = 15 * MINUTE_MS;

/** A watcher runs for months. It forgets the fields that have been still for longest, contested ones last. */
const LIVE = { heldWrites: 30_000, contestedFields: 5000, sendsAllForMs: 10 * MINUTE_MS };
const FILE = { heldWrites: Infinity, contestedFields: Infinity, sendsAllForMs: Infinity };

interface Trail {
  resource: string;
  field: string;
  /** The newest writes, oldest first. The last `held` of them have not been sent. */
  writes: ControllerWrite[];
  held: number;
  /** A removal that the field's own manager may have made, which counts only if it is soon undone. */
  doubted?: { write: ControllerWrite; orElse: string };
  contestedAt?: number;
  /** The time in `managedFields` of the last write. */
  since?: number;
}

const timeOf = ({ at }: ControllerWrite) => Date.parse(at);
const byAutoscaler = (write: ControllerWrite) => isAutoscaler(kindOfActor(write.actor, [write]));
const byPerson = (write: ControllerWrite) => kindOfActor(write.actor, [write]) === 'person';

/** People and their scheduled scripts switch a field on purpose: from blue to green, or to zero for a while. */
function isSwitch(turn: ControllerWrite[]): boolean {
  const made = turn.filter((write) => !byAutoscaler(write));
  const times = made.map(timeOf);
  const isUnhurried = times.every((at, index) => at - (times[index - 1] ?? -Infinity) > SWITCHED_AFTER_MS);
  return made.length > 2 && made.every(byPerson) && isUnhurried;
}

/** Whether the write repeats its actor's last, after another actor's, and is not ordinary work that looks so. */
function isRound(earlier: ControllerWrite[], write: ControllerWrite): boolean {
  const start = earlier.findLastIndex(({ actor }) => actor === write.actor);
  const repeated = earlier[start];
  if (!repeated || repeated.to !== write.to || start === earlier.length - 1) return false;
  const turn = [...earlier.slice(start), write];
  // An autoscaler often comes to the same count, so only a rival's repeats tell. KEDA takes a workload to and from
  // zero and its HPA does the rest, which makes them one autoscaler.
  if (byAutoscaler(write)) return turn.every((each) => byAutoscaler(each) && each.from !== '0' && each.to !== '0');
  if (!byPerson(write)) return true;
  if (isSwitch(turn)) return false;
  // Rollbacks go to the same value, but each from a new release.
  return repeated.from === write.from || turn.some(byAutoscaler);
}

function isOscillation(earlier: ControllerWrite[], write: ControllerWrite): boolean {
  if (isReplicaCount(write.field) || byAutoscaler(write)) return false;
  const run = earlier.slice(earlier.findLastIndex(({ actor }) => actor !== write.actor) + 1);
  const returns = run.filter((each) => each.to === write.to && timeOf(write) - timeOf(each) <= HOUR_MS);
  return returns.length >= RETURNS_BY_ONE_ACTOR;
}

/** Drops a write from the middle of one actor's run if it can, so that a slow rival's last write is still known. */
function trim(trail: Trail) {
  const { writes } = trail;
  if (writes.length <= WRITES_PER_FIELD) return;
  const isOneActor = writes.every(({ actor }) => actor === writes[0]?.actor);
  const inRun = writes.findIndex(({ actor }, at) => writes[at - 1]?.actor === actor && writes[at + 1]?.actor === actor);
  const index = isOneActor ? 0 : Math.max(inRun, 0);
  if (index >= writes.length - trail.held) trail.held--;
  writes.splice(index, 1);
}

const weightOf = ({ writes }: Trail) => writes.length + 1;

export class Contests {
  /** Both are by field, in the order of their last writes. */
  private readonly quiet = new Map<string, Trail>();
  private readonly contested = new Map<string, Trail>();
  private readonly fieldsByResource = new Map<string, Set<string>>();
  private quietWeight = 0;
  private readonly limits;

  constructor(private readonly isLive: boolean) {
    this.limits = isLive ? LIVE : FILE;
  }

  lastWriteAt(field: { resource: string; field: string }): number | undefined {
    const trail = this.quiet.get(fieldKey(field)) ?? this.contested.get(fieldKey(field));
    const last = trail?.doubted?.write ?? trail?.writes.at(-1);
    return last && timeOf(last);
  }

  /** Returns the writes to send: none, or this one with those that were held back. */
  add(write: ControllerWrite, { orElse, since }: { orElse?: string; since?: number } = {}): ControllerWrite[] {
    const { resource, field } = write;
    const trail = this.take(fieldKey(write)) ?? { resource, field, writes: [], held: 0 };
    const removal = trail.doubted && this.wasUndone(trail, trail.doubted, write) ? [trail.doubted.write] : [];
    trail.doubted = orElse === undefined ? undefined : { write, orElse };
    trail.since = since;
    const due = [...removal, ...(trail.doubted ? [] : [write])].flatMap((each) => this.append(trail, each));
    this.put(trail);
    return due;
  }

  /** Forgets an object's fields, and returns states that say that the contested ones are gone. */
  forget(resource: string): ControllerState[] {
    return [...(this.fieldsByResource.get(resource) ?? [])]
      .filter((field) => this.take(fieldKey({ resource, field }))?.contestedAt !== undefined)
      .map((field) => ({ resource, field, deleted: true }));
  }

  /** The values of the contested fields that were written after a time, where no write is held back. */
  states(writtenAfter = 0): ControllerState[] {
    return [...this.contested.values()].flatMap(({ writes, held, doubted, since }) => {
      const last = doubted?.write ?? writes.at(-1);
      if (!last || held > 0 || timeOf(last) <= writtenAfter) return [];
      const { resource, field, to: value, location } = last;
      return {
        resource,
        field,
        value,
        location,
        ...(since && !this.isLive && { since: new Date(since).toISOString() }),
      };
    });
  }

  /** A lock, a pause and a cordon also come and go, but nobody hurries to put them back. A file cannot time that. */
  private wasUndone({ writes }: Trail, { write: removal, orElse }: Required<Trail>['doubted'], next: ControllerWrite) {
    if (next.actor !== orElse) return true;
    if (kindOfActor(orElse, []) === 'person') return false;
    const last = writes.at(-1);
    const stoodMs = last ? timeOf(removal) - timeOf(last) : Infinity;
    return !this.isLive || timeOf(next) - timeOf(removal) <= Math.max(RESTORED_WITHIN_MS, stoodMs / 10);
  }

  private append(trail: Trail, write: ControllerWrite): ControllerWrite[] {
    if (isRound(trail.writes, write) || isOscillation(trail.writes, write)) trail.contestedAt = timeOf(write);
    trail.writes.push(write);
    trail.held++;
    // Afterwards the winner's own writes are held again, or an autoscaler would keep its fight open for good.
    const isDue = trail.contestedAt !== undefined && timeOf(write) - trail.contestedAt <= this.limits.sendsAllForMs;
    const due = isDue ? trail.writes.slice(-trail.held) : [];
    if (isDue) trail.held = 0;
    trim(trail);
    return due;
  }

  private take(key: string): Trail | undefined {
    const trail = this.quiet.get(key) ?? this.contested.get(key);
    if (!trail) return undefined;
    const fields = this.fieldsByResource.get(trail.resource);
    if (fields?.delete(trail.field) && fields.size === 0) this.fieldsByResource.delete(trail.resource);
    if (this.quiet.delete(key)) this.quietWeight -= weightOf(trail);
    this.contested.delete(key);
    return trail;
  }

  private put(trail: Trail) {
    const { resource, field } = trail;
    this.fieldsByResource.set(resource, (this.fieldsByResource.get(resource) ?? new Set<string>()).add(field));
    const isQuiet = trail.contestedAt === undefined;
    const pool = (isQuiet ? this.quiet : this.contested).set(fieldKey(trail), trail);
    if (isQuiet) this.quietWeight += weightOf(trail);
    const isFull = () =>
      isQuiet ? this.quietWeight > this.limits.heldWrites : pool.size > this.limits.contestedFields;
    if (!isFull()) return;
    for (const oldest of pool.keys()) {
      this.take(oldest);
      if (!isFull()) return;
    }
  }
}

// What OpenShift's boot image controller means to do with a machine set: its target, and whether it leaves it alone.
import { iso, MINUTE_MS } from '@/lib/base/time';
import { kindOfActor } from '@/lib/checks/controller/actors';
import { isBefore } from '@/lib/checks/controller/opt-out';
import type { ControllerState, SkipReason } from '@/lib/contract/report/controller';
import { imagesInStream, type MachineSetTraits } from './boot-image';
import { type Enrolment, isEnrolled } from './enrolment';
import type { Owner } from './ownership';

/** The controller answers a change within seconds, so after this long its silence means something. */
const ANSWER_MS = 5 * MINUTE_MS;
const KEPT_REPLACED = 8;

/** What the versions of a machine set have shown of its image. Times are the cluster's. */
export interface ImageHistory {
  setAt?: number;
  /** The last value that the controller set. */
  restored?: { value: string; at?: number };
  /** Values that the controller has replaced, and so does not take for custom ones. */
  replaced: string[];
}

export function withImage(
  { restored, replaced }: ImageHistory = { replaced: [] },
  { from, to, owner }: { from: string | null; to: string | null; owner?: Owner },
): ImageHistory {
  const setAt = owner?.at;
  if (!owner || to === null || kindOfActor(owner.manager, []) !== 'boot-image-controller')
    return { setAt, restored, replaced };
  const all = new Set(from === null ? replaced : [...replaced, from]);
  return { setAt, restored: { value: to, at: setAt }, replaced: [...all].slice(-KEPT_REPLACED) };
}

/** The cluster, as far as it has been seen. */
export interface Surroundings {
  now: number;
  version?: string;
  stream?: { images: unknown; changedAt?: number };
  enrolment?: Enrolment;
}

interface MachineSet {
  traits: MachineSetTraits;
  value: string | null;
  history: ImageHistory;
}

/** Whether the controller has gone over the enrolled machine sets, without an error, after all of these times. */
function hasPassedSince({ enrolment }: Surroundings, ...times: (number | undefined)[]): boolean {
  const { isHealthy, passedAt } = enrolment?.controller ?? {};
  return Boolean(isHealthy && passedAt && [enrolment?.changedAt, ...times].every((at = 0) => at <= passedAt));
}

/**
 * For a Marketplace or ROSA image the controller asks AWS, so its last write says more than the stream. That holds until
 * the stream changes, unless the controller has since looked again and kept the value.
 */
function lastWritten({ value, history: { restored } }: MachineSet, isManaged: boolean, around: Surroundings) {
  const changedAt = around.stream?.changedAt;
  if (changedAt === undefined || restored?.at === undefined) return isManaged ? restored?.value : undefined;
  const isKept = isManaged && value === restored?.value && hasPassedSince(around, changedAt);
  return restored.at >= changedAt || isKept ? restored.value : undefined;
}

/** On vSphere the controller updates a template under its name, and so may never need to write one. */
function acceptedTemplate({ traits, value, history: { setAt } }: MachineSet, isManaged: boolean, around: Surroundings) {
  if (traits.platform !== 'vsphere' || !isManaged || setAt === undefined) return undefined;
  return hasPassedSince(around, setAt, around.stream?.changedAt) ? (value ?? undefined) : undefined;
}

function targetOf(set: MachineSet, isManaged: boolean, around: Surroundings): string | undefined {
  const { traits, value, history } = set;
  if (value !== null && imagesInStream(around.stream?.images, traits).includes(value)) return value;
  const architecture = traits.architecture ?? traits.likelyArchitecture;
  const images = imagesInStream(around.stream?.images, { ...traits, architecture });
  const written = traits.platform === 'aws' ? lastWritten(set, isManaged, around) : undefined;
  const known = written ?? (images.length === 1 ? images[0] : history.restored?.value);
  return known ?? acceptedTemplate(set, isManaged, around);
}

/** Only AWS can say whose an AMI is, so a custom one shows in that the controller had its turn and left it. */
function wasLeftAlone({ traits, value, history }: MachineSet, around: Surroundings): boolean {
  const { setAt, restored, replaced } = history;
  if (!['aws', 'gcp'].includes(traits.platform) || value === null || replaced.includes(value)) return false;
  if (setAt === undefined || around.now - setAt < ANSWER_MS || value === restored?.value) return false;
  if (traits.platform === 'gcp' && !traits.skips.some(({ reason }) => reason === 'custom-image')) return false;
  const { isHealthy, passedAt, isBusy } = around.enrolment?.controller ?? {};
  // With no word of its passes, it is enough that the controller was seen at work on this machine set.
  if (passedAt === undefined && !isBusy) return isHealthy === true && replaced.length > 0;
  return hasPassedSince(around, setAt, around.stream?.changedAt);
}

function skipReasonOf({ traits, value, history }: MachineSet, target: string | undefined, version?: string) {
  const isKnown = value !== null && (value === target || history.replaced.includes(value));
  return traits.skips.find(
    ({ reason, from }) => !(from && isBefore(version, from)) && !(reason === 'custom-image' && isKnown),
  )?.reason;
}

type Intent = Pick<
  ControllerState,
  'target' | 'targetUnknown' | 'managed' | 'skipped' | 'optedOutSince' | 'offTargetSince'
>;

export function intentOf(set: MachineSet, around: Surroundings): Intent {
  const { enrolment, version, stream } = around;
  const managed = enrolment && isEnrolled(enrolment, version, set.traits);
  const target = targetOf(set, managed !== false, around);
  const aim = target === undefined ? { targetUnknown: true } : { target };
  const skip = (skipped: SkipReason) => ({ ...aim, managed: false, skipped });

  const reason = skipReasonOf(set, target, version);
  if (reason) return skip(reason);
  if (managed === false) {
    const selection = enrolment?.chosen[set.traits.plural];
    if (set.traits.plural === 'controlplanemachinesets' && !selection) return skip('not-enrolled');
    // With a selector, the machine set's labels may have changed later.
    const since = selection === 'Partial' ? undefined : enrolment?.changedAt;
    return { ...aim, managed, ...(since && { optedOutSince: iso(since) }) };
  }
  if (!managed || target === undefined || set.value === target) return { ...aim, managed };
  if (wasLeftAlone(set, around)) return skip('custom-image');
  const times = [set.history.setAt, stream?.changedAt, enrolment?.touchedAt];
  const isDated = times.every((at) => at !== undefined);
  return { ...aim, managed, ...(isDated && { offTargetSince: iso(Math.max(...times)) }) };
}

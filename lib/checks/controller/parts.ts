// Splits a controller report that is too large for one request.
import { hash } from 'node:crypto';
import { groupBy } from '@/lib/base/group-by';
import { MAX_BODY_BYTES } from '@/lib/contract/report';
import {
  type ControllerReport,
  type ControllerState,
  type ControllerWrite,
  MAX_CONDITIONS,
  MAX_CONTROLLER_ITEMS,
} from '@/lib/contract/report/controller';
import { bytesOf, chunksWithin, type PartLimits } from '@/lib/contract/report/scan-parts';
import { DEFAULT_THRESHOLDS } from '../thresholds';
import { hotLoopsNamedBy } from './conditions';
import { judgeController } from './index';
import { fieldKey } from './memory';

/** Writes to one field, and its state if it has one. */
interface Piece {
  writes: ControllerWrite[];
  states: ControllerState[];
}

/** The keys of the findings that the report opens by itself, on a cluster with no history. */
function failingKeys(report: ControllerReport): Set<string> {
  const now = Date.parse(report.observedAt);
  const times = { observedAt: now, newestObservedAt: now, isStale: false, now };
  const context = { thresholds: DEFAULT_THRESHOLDS, labels: {}, openFindings: () => [], memory: new Map(), ...times };
  return new Set(judgeController(report, context).flatMap(([, { failures }]) => failures.map(({ key }) => key)));
}

/** A field with too many writes for one part is cut in the order of time, and its state goes with the last piece. */
function piecesOf(writes: ControllerWrite[], state: ControllerState | undefined, limits: PartLimits): Piece[] {
  const byInstant = [...groupBy(writes, ({ at }) => Date.parse(at))].sort(([one], [other]) => one - other);
  // The server orders the writes of one instant among themselves, so they stay together if they can.
  const instants = byInstant.flatMap(([, tied]) => (tied.length > 1 ? chunksWithin(tied, limits) : [tied]));
  const chunks = chunksWithin(instants, limits, ({ length }) => length).map((chunk) => chunk.flat());
  const last = { writes: chunks.pop() ?? [], states: state ? [state] : [] };
  return [...chunks.map((chunk) => ({ writes: chunk, states: [] })), last];
}

/**
 * The report as parts to send in order. Each field is judged by itself, so its writes and its state stay in one part.
 * Conditions and fights go first, so that they are known even if the sending stops half way.
 */
export function controllerInParts(
  report: ControllerReport,
  bytes = MAX_BODY_BYTES,
  items = MAX_CONTROLLER_ITEMS,
): ControllerReport[] {
  const [writes, states, conditions] = [report.writes ?? [], report.states ?? [], report.conditions ?? []];
  const { compared, ...rest } = report;
  const longest = Math.max(writes.length, states.length, compared?.length ?? 0);
  const isShort = longest <= items && conditions.length <= MAX_CONDITIONS;
  if (isShort && bytesOf(report) <= bytes) return [report];

  const writesByField = groupBy(writes, fieldKey);
  const stateByField = new Map(states.map((state) => [fieldKey(state), state]));
  const named = conditions.flatMap(hotLoopsNamedBy).map(fieldKey);
  const keys = new Set([...named, ...failingKeys(report), ...writesByField.keys(), ...stateByField.keys()]);
  const limits = { bytes: bytes / 2, items };
  const pieces = [...keys].flatMap((key) => piecesOf(writesByField.get(key) ?? [], stateByField.get(key), limits));
  const fieldChunks = chunksWithin(pieces, limits, (piece) => Math.max(piece.writes.length, piece.states.length));
  const conditionChunks = chunksWithin(conditions, { bytes: bytes / 4, items: MAX_CONDITIONS });
  // A field is judged once all the conditions that may name it have arrived.
  const lastConditions = conditionChunks.pop();
  const parts = [
    ...conditionChunks.map((chunk) => ({ ...rest, writes: [], states: [], conditions: chunk })),
    ...(fieldChunks.length > 0 ? fieldChunks : [[]]).map((chunk, index) => ({
      ...rest,
      writes: chunk.flatMap((piece) => piece.writes),
      states: chunk.flatMap((piece) => piece.states),
      conditions: index === 0 ? lastConditions : undefined,
    })),
    // These say that no more is to come of their objects.
    ...chunksWithin(compared ?? [], limits).map((chunk) => ({
      ...rest,
      writes: [],
      states: [],
      conditions: undefined,
      compared: chunk,
    })),
  ];
  const id = hash('sha256', JSON.stringify([report.observedAt, parts.map(bytesOf)]), 'base64url');
  return parts.map((each, index) => ({
    ...each,
    part: { id, index, count: parts.length, hasStates: states.length > 0 },
  }));
}

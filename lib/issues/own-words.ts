// Rewrites a finding for use outside the dashboard: in a message, a ticket or the gate's answer. No filter finds every
// secret, so free text from a tool or a node is never quoted. Names, addresses and numbers are kept, and an error is
// reduced to its known causes.
import { summarise } from '@/lib/checks/controller/failure';
import { summariseOffTarget } from '@/lib/checks/controller/off-target';
import type * as Evidence from '@/lib/checks/evidence';
import { listSome } from '@/lib/checks/metadata/sources';
import { NODE_ISSUE_TITLES } from '@/lib/checks/node-titles';
import type { Finding } from '@/lib/contract/findings';
import { knownCauses } from '@/lib/formats/boot/phrases';

export type Said = Pick<Finding, 'check' | 'key' | 'cause' | 'severity' | 'summary' | 'remediation'> & {
  evidence: object;
};

export type Retold = Pick<Said, 'summary' | 'remediation' | 'evidence'>;

const NOT_SHOWN = '(see the dashboard)';
const SCAN_REMEDY =
  "Read the tool's own message in the dashboard. Then fix it, or allowlist the finding with a reason.";

const IP = /^(?:\d{1,3}(?:\.\d{1,3}){1,3}|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?:%\w{1,15})?)(?:\/\d{1,3})?$/i;
const MAC = /^[\da-f]{2}(?:[:.-]?[\da-f]{2}){5}(?::[\da-f]{2}){0,14}$/i;
/** Short words between dots and hyphens. A UUID and `i-0a1b…` fit this, and a random token does not. */
const NAME = /^(?:(?!.*[a-z\d]{25})[a-z\d.-]{1,100}|(?!.*[A-Za-z\d]{16})[A-Za-z\d.-]{1,63})$/;
const PLACE =
  /^(?:projects\/[a-z\d-]{1,30}\/(?:zones|regions)\/[a-z\d-]{1,30}|[A-Z][a-z]+(?: [A-Z][A-Za-z]+){1,2}(?: \d)?)$/;

type Field = Evidence.MetadataEvidence['field'];

/** A source that is broken can give anything, so a value is quoted only if it looks like what was asked for. */
const SHAPES: Record<Field, RegExp[]> = {
  privateIpv4: [IP],
  privateIpv6: [IP],
  mac: [MAC],
  hostname: [NAME, /^\(none\)$/],
  instanceId: [NAME, /^ocid1\.instance\.[a-z\d.-]{1,100}$/],
  region: [NAME, PLACE],
  zone: [NAME, PLACE],
  error: [],
};

const FILE_AND_LINE = /^[\w./-]{1,200}:\d{1,7}$/;
const HTTP_STATUS = /\b(?:HTTP|status)(?: code| error)?:? ([1-5]\d\d)\b/i;
const AGENT_ERROR =
  /(?:^|: )(no answer|timeout|cannot connect|the name does not resolve|the connection was dropped|gave no value|curl error \d\d?)$/;

export const isQuotable = (field: Field, value: string) => SHAPES[field].some((shape) => shape.test(value));

const plain = (field: Field, value: string) => (isQuotable(field, value) ? value : NOT_SHOWN);

/** The known causes that an error names. Empty if it names none. */
function retell(error: string | null | undefined): string {
  if (!error) return '';
  const status = HTTP_STATUS.exec(error)?.[1];
  return [status && `HTTP ${status}`, AGENT_ERROR.exec(error)?.[1], ...knownCauses(error)].filter(Boolean).join(', ');
}

const withCause = (what: string, error: string | null | undefined) => [what, retell(error)].filter(Boolean).join(': ');

const titleOf = ({ check, cause }: Said) => NODE_ISSUE_TITLES[check]?.[cause] ?? `${check} fails`;

function ofMetadata(said: Said): Partial<Retold> {
  const { field, of, host, sources } = said.evidence as Evidence.MetadataEvidence;
  const rows = sources.map(({ value, error, ...row }) => ({
    ...row,
    value: field === 'error' ? null : value && plain(row.field ?? field, value),
    ...(error && { error: retell(error) || 'an error' }),
  }));
  const evidence = { field, of, host: host.map((value) => plain(field, value)), sources: rows };
  if (field === 'error') {
    const failing = rows.filter(({ wrong }) => wrong).map(({ name, error }) => `${name} (${error})`);
    return { summary: `The node could not read ${listSome(failing)}.`, evidence };
  }
  // The check's summary quotes only these values, so it is safe if they are. For `nic-missing` it quotes a MAC too.
  const isPlain =
    said.cause !== 'nic-missing' && ![...evidence.host, ...rows.map(({ value }) => value)].includes(NOT_SHOWN);
  if (isPlain) return { summary: said.summary, evidence };
  const remediation = said.remediation.replace(/(?<=`hostnamectl set-hostname )[^`]*/, 'NAME');
  return { summary: `${titleOf(said)}.`, remediation, evidence };
}

function ofBoot(said: Said): Partial<Retold> {
  const { outcome, elapsedMs, userData, delayMs, error, fetches } = said.evidence as Evidence.BootEvidence;
  const tries = fetches.map(({ source, atMs, status, error }) => ({
    source,
    atMs,
    status,
    error: retell(error) || undefined,
  }));
  const why = said.check === 'boot.completed' ? error || fetches.findLast((each) => each.error)?.error : null;
  return {
    summary: delayMs === undefined ? `${withCause(titleOf(said), why)}.` : said.summary,
    evidence: { outcome, elapsedMs, userData, delayMs, fetches: tries },
  };
}

function ofHotLoop({ cause, evidence }: Said): Partial<Retold> {
  const loop = evidence as Evidence.HotLoopEvidence;
  const { resource, field, actors, rounds, gaveUp, writes } = loop;
  return {
    summary: summarise(cause, { ...loop, value: null }),
    evidence: { resource, field, actors, rounds, gaveUp, writes: writes.map(({ at, actor }) => ({ at, actor })) },
  };
}

function ofOffTarget({ evidence }: Said): Partial<Retold> {
  const { resource, field, since, owner } = evidence as Evidence.OffTargetEvidence;
  const summary = summariseOffTarget(evidence as Evidence.OffTargetEvidence, false);
  return { summary, evidence: { resource, field, since, owner } };
}

function ofDegraded({ evidence }: Said): Partial<Retold> {
  const { resource, type, message } = evidence as Evidence.DegradedEvidence;
  return { summary: `${withCause(`${resource} reports ${type}`, message)}.` };
}

function ofUnit(said: Said): Partial<Retold> {
  const { message } = said.evidence as Evidence.UnitEvidence;
  return { summary: `${withCause(`${said.key} ${titleOf(said)}`, message)}.` };
}

function ofScan({ severity, evidence }: Said): Partial<Retold> {
  const { location } = evidence as Evidence.DriftEvidence;
  const where = location && FILE_AND_LINE.test(location) ? ` at ${location}` : '';
  return { summary: `The scan found this${where}, with the severity ${severity}.`, remediation: SCAN_REMEDY };
}

/** For checks whose summary and evidence hold no free text from a sender. */
const whole = ({ summary, evidence }: Said) => ({ summary, evidence });

/** By a check's id, or else by its area. A check that is not listed gets its title as the summary, and no evidence. */
const RETELLERS: Record<string, (said: Said) => Partial<Retold>> = {
  metadata: ofMetadata,
  'boot.completed': ofBoot,
  'boot.user-data': ofBoot,
  'boot.metadata-delay': ofBoot,
  'boot.units': ofUnit,
  'boot.reported': whole,
  'boot.loop': whole,
  'boot.failure-rate': whole,
  'boot.rollout': whole,
  'controller.hot-loop': ofHotLoop,
  'controller.off-target': ofOffTarget,
  'controller.degraded': ofDegraded,
  'controller.skew': ({ summary }) => ({ summary }),
  'source.overdue': whole,
  'source.clock': whole,
  'source.collection': ({ summary }) => ({ summary }),
  drift: ofScan,
};

export function inOwnWords(said: Said): Retold {
  const reteller = RETELLERS[said.check] ?? RETELLERS[said.check.replace(/\..*/s, '')];
  return { summary: `${titleOf(said)}.`, remediation: said.remediation, evidence: {}, ...reteller?.(said) };
}

// Puts an audit record into words. An action that is not listed here still reads well, from its own name.
import { issueHref } from '@/components/ui/href';
import { isRecord } from '@/lib/base/text/json-values';
import type { AuditItem } from '@/lib/contract/audit';

interface TargetKind {
  /** The kind's name in the filter. */
  label: string;
  noun: string;
  hrefOf?: (id: string) => string;
  /** The target's page is only for admins. */
  isSetting?: boolean;
}

const setting = (path: string) => ({ hrefOf: () => path, isSetting: true });

export const TARGET_KINDS = new Map<string, TargetKind>([
  ['issue', { label: 'Issues', noun: 'issue', hrefOf: issueHref }],
  ['allowlist', { label: 'Allowlist', noun: 'allowlist entry', hrefOf: () => '/allowlist' }],
  ['subjects', { label: 'Retirements and moves', noun: 'subjects' }],
  ['scan', { label: 'Scans', noun: 'a run of', hrefOf: () => '/drift' }],
  ['token', { label: 'Tokens', noun: 'token', ...setting('/settings') }],
  ['user', { label: 'People', noun: 'account', ...setting('/settings/people') }],
  ['invitation', { label: 'Invitations', noun: 'invitation', ...setting('/settings/people') }],
  ['destination', { label: 'Destinations', noun: 'destination', ...setting('/settings/notifications') }],
]);

const VERBS = new Map([
  ['ack', 'acknowledged'],
  ['unack', 'removed the ack from'],
  ['comment', 'commented on'],
  ['update', 'changed'],
  ['undelete', 'brought back'],
  ['end-overlap', 'stopped the old secret of'],
  ['take-over', 'took over'],
  ['hold', 'put off retiring'],
  ['withdraw', 'withdrew'],
  ['run', 'ran'],
  ['test', 'sent a test to'],
  ['change-role', 'changed the role of'],
  ['change-password', 'changed the password of'],
  ['reset-password', 'reset the password of'],
  ['create-reset-link', 'made a password reset link for'],
  ['link-oidc', 'linked single sign-on to'],
  ['erase-message', 'erased the message of'],
  ['sign-out', 'signed out'],
]);

function pastTenseOf(verb: string): string {
  const [first = '', ...rest] = verb.split(/[-.]/);
  const past = first.replace(/([^aeiou])y$/, '$1i').replace(/e?$/, 'ed');
  return VERBS.get(verb) ?? (rest.length > 0 ? `${past} ${rest.join(' ')} of` : past);
}

const NAMING_FIELDS = ['name', 'email'];

export function describeAudit({ action, target, before, after }: AuditItem) {
  const [kind = '', ...verb] = action.split('.');
  const { noun = kind, hrefOf, isSetting = false } = TARGET_KINDS.get(kind) ?? {};
  const fields = { ...(isRecord(before) && before), ...(isRecord(after) && after) };
  const name = [fields.email, fields.name].find((each) => typeof each === 'string');
  const isGone = /^(delete|revoke|withdraw)$/.test(verb.join());
  return {
    kind,
    verb: verb.length > 0 ? pastTenseOf(verb.join('.')) : 'changed',
    target: target === kind ? noun : `${noun} ${name ?? target}`,
    manner: action === 'token.rotate' && fields.overlapUntil === null ? ' with no overlap' : '',
    href: isGone ? undefined : hrefOf?.(target),
    isSetting,
  };
}

/** Fields not listed as changes: the record's line already shows them, or Bootwatch computes them. */
const UNSHOWN = new Set(['id', 'by', 'at', 'version', 'createdAt', 'updatedAt']);
const UNSHOWN_OF_ENTRIES = new Set(['state', 'matches']);

const isEmpty = (value: unknown) => value == null || value === '' || (Array.isArray(value) && value.length === 0);

/** Nested fields by their dotted names. */
function flatten(value: unknown, path = ''): [string, string][] {
  if (isEmpty(value)) return [];
  if (isRecord(value))
    return Object.entries(value).flatMap(([name, inner]) => flatten(inner, path ? `${path}.${name}` : name));
  const textOf = (each: unknown) => (typeof each === 'object' ? JSON.stringify(each) : String(each));
  return [[path || 'value', [value].flat().map(textOf).join(', ')]];
}

/** A dotted path as words. What follows `labels.` is a label's name, and is left as it is. */
function inWords(path: string): string {
  const spaced = (ours: string) => ours.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return /(?:^|\.)labels\./.test(path) ? path.replace(/^[^.]+/, spaced) : spaced(path).replaceAll('.', ' ');
}

interface FieldChange {
  name: string;
  was?: string;
  is?: string;
}

/** The fields that changed. For something created or deleted, that is every field with a value. */
export function changesOf({ action, before, after }: AuditItem): FieldChange[] {
  const [was, is] = [new Map(flatten(before)), new Map(flatten(after))];
  const isOneSided = was.size === 0 || is.size === 0;
  const shownAsTarget = isOneSided && NAMING_FIELDS.findLast((name) => was.has(name) || is.has(name));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((name) => was.get(name) !== is.get(name) && !UNSHOWN.has(name) && name !== shownAsTarget)
    .filter((name) => !(action.startsWith('allowlist.') && UNSHOWN_OF_ENTRIES.has(name)))
    .map((name) => ({
      name: inWords(name),
      was: was.get(name),
      is: is.get(name),
    }));
}

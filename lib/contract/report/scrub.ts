// Takes the secrets out of a report: in the command and the watcher before it is sent, and again when it arrives.
import { hideSecrets, hideSecretsInName, hideSecretsInValue, hideValue } from '@/lib/base/secrets';
import { isSecretName } from '@/lib/base/secrets/assignments';
import { MAX_KEY_LENGTH } from './fields';
import type { Report } from './index';
import type { Labels } from './labels';

const MAX_LABEL_LENGTH = 256;

/** An empty or boolean value is no secret, whatever its field is called. */
const isFlag = (value: string) => /^(?:true|false)?$/.test(value);

export const scrubKey = (key: string) => hideSecretsInName(key, MAX_KEY_LENGTH);

const scrubName = (name: string) => hideSecretsInName(name, MAX_LABEL_LENGTH);

const scrubLabel = (name: string, value: string) =>
  isSecretName(name) && !isFlag(value.trim()) ? hideValue(value.trim(), name) : scrubName(value);

export const scrubLabels = (labels: Labels): Labels =>
  Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, scrubLabel(name, value)]));

/** `data.password` or `env[name=DB_PASSWORD].value`, but not `userDataSecret.name`. */
const isSecretField = (field: string) => isSecretName(field.replace(/\W*(?:\.value)?$/, ''));

/** Scrubs a controller's value. Each secret leaves a different mark, so a fight over a secret is still detected. */
export function scrubValue({ resource, field }: { resource?: string; field: string }, value: string): string {
  const isSecret = resource?.startsWith('secrets/') || isSecretField(field);
  return isSecret && !isFlag(value) ? hideValue(value, field) : hideSecretsInValue(value, field);
}

type Holder = Record<string, unknown>;
type Scrub = (text: string, holder: Holder, name: string) => string;

/** Scrubs only objects with a `field`: a gap also has a `from` and a `to`, but those are times. */
const ofController: Scrub = (text, holder) =>
  'field' in holder ? scrubValue(holder as { field: string }, text) : text;

const each = (names: string, scrub: Scrub | null) => names.split(' ').map((name) => [name, scrub] as const);

/** How to scrub each field, by its name at any depth. An unlisted field is free text, so no new field is missed. */
const SCRUBS = new Map<string, Scrub | null>([
  // Left alone: identifiers that a sender must be able to use again, and fields whose schema allows no secret.
  ...each('kind subject observedAt at createdAt startedAt id resource field check actor owner type', null),
  ...each('expectAgent unchanged cluster pointer autoscalers', null),
  ...each('key passed sentEarlier', scrubKey),
  ...each('branch files bootId', scrubName),
  ['labels', (value, _, name) => scrubLabel(name, value)],
  // A scan check (it has a `status`) keeps its name, since its findings refer to it by that name.
  ['name', (name, holder) => ('status' in holder ? name : scrubName(name))],
  ...each('from to value target', ofController),
]);

function scrubAll(holder: Holder, inherited?: Scrub) {
  for (const name in holder) {
    const scrub = inherited ?? SCRUBS.get(name);
    const value = holder[name];
    if (scrub === null) continue;
    if (typeof value === 'string') holder[name] = scrub ? scrub(value, holder, name) : hideSecrets(value);
    else if (typeof value === 'object' && value !== null) scrubAll(value as Holder, scrub);
  }
}

/** Changes the report in place, since a copy would cost ingest more than the scrubbing does. */
export function scrubReport<Scrubbed extends Partial<Report>>(report: Scrubbed): Scrubbed {
  scrubAll(report);
  // `ignoring` is the one place where findings' keys are property names, which `scrubAll` does not touch.
  for (const check of ('checks' in report && report.checks) || []) {
    check.ignoring &&= Object.fromEntries(Object.entries(check.ignoring).map(([key, mark]) => [scrubKey(key), mark]));
  }
  return report;
}

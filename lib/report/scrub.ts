// Takes the secrets out of a report: in the command and the watcher before it is sent, and again when it arrives.
import { hash } from 'node:crypto';
import { hideSecrets, hideSecretsInName, hideSecretsInValue, hideValue } from '@/lib/text/secrets';
import { isSecretName } from '@/lib/text/secrets/assignments';
import { clip } from '@/lib/text/wording';
import { MAX_KEY_LENGTH } from './fields';
import type { Report } from './index';

const MAX_LABEL_LENGTH = 256;

/** A mark can be longer than its secret, and a name that is too long is refused. */
function scrubName(name: string, max: number): string {
  const scrubbed = hideSecretsInName(name);
  if (scrubbed === name || scrubbed.length <= max) return scrubbed;
  const start = scrubbed.slice(0, scrubbed.search(/\[hidden|$/)).replace(/=['"]?$/, '');
  return `${clip(start, max - 20)} ~${hash('sha256', scrubbed, 'hex').slice(0, 16)}`;
}

export const scrubKey = (key: string) => scrubName(key, MAX_KEY_LENGTH);

export const scrubLabel = (value: string) => scrubName(value, MAX_LABEL_LENGTH);

/** `data.password` or `env[name=DB_PASSWORD].value`, but not `userDataSecret.name`. */
const isSecretField = (field: string) => isSecretName(field.replace(/\W*(?:\.value)?$/, ''));

/** A controller's value. A fight over a secret is still seen, since each secret leaves its own mark. */
export function scrubValue({ resource, field }: { resource?: string; field: string }, value: string): string {
  const isSecret = resource?.startsWith('secrets/') || isSecretField(field);
  return isSecret && !/^(?:true|false)?$/.test(value) ? hideValue(value, field) : hideSecretsInValue(value, field);
}

type Holder = Record<string, unknown>;
type Scrub = (text: string, holder: Holder) => string;

/** A gap has a `from` and a `to` as well, which are times. */
const ofController: Scrub = (text, holder) =>
  'field' in holder ? scrubValue(holder as { field: string }, text) : text;

const each = (names: string, scrub: Scrub | null) => names.split(' ').map((name) => [name, scrub] as const);

/** By the name of the field, wherever it is. One that is not listed is free text, so no new field is missed. */
const SCRUBS = new Map<string, Scrub | null>([
  // What a sender must be able to name again, and what the schema allows no secret in.
  ...each('kind subject observedAt at createdAt id resource field check actor owner type', null),
  ...each('expectAgent cluster pointer', null),
  ...each('key passed sentEarlier', scrubKey),
  ...each('labels branch files', scrubLabel),
  // A check's findings refer to it by its name.
  ['name', (name, holder) => ('status' in holder ? name : scrubLabel(name))],
  ...each('from to value target', ofController),
]);

function scrubAll(holder: Holder, inherited?: Scrub) {
  for (const name in holder) {
    const scrub = inherited ?? SCRUBS.get(name);
    const value = holder[name];
    if (scrub === null) continue;
    if (typeof value === 'string') holder[name] = scrub ? scrub(value, holder) : hideSecrets(value);
    else if (typeof value === 'object' && value !== null) scrubAll(value as Holder, scrub);
  }
}

/** Changes the report in place, since a copy would cost ingest more than the search does. */
export function scrubReport<Scrubbed extends Partial<Report>>(report: Scrubbed): Scrubbed {
  scrubAll(report);
  return report;
}

// Secrets that are known by the name before them: `password=…`, `"apiKey": "…"`, `--token …`.
import type { Span } from './spans';

const PASSWORD = /(?:pass(?:word|wd|phrase|code)|_pass|(?:^|_)pwd?)$/;
const OTHER_SECRET =
  /(?:secret|token|credentials?|signature|authorization|cookie|(?:^|_)(?:pass|sig|auth|psk|dsn)|(?:api|access|private|secret|account|license|encryption)_?key)$/;
const SUFFIX = /(?:_(?:value|data|hash|base|b64|base64|string))?_?\d{0,2}$/;

/** `clientSecret2` and `--client-secret` are both `client_secret`. */
const wordsOf = (name: string) =>
  name
    .slice(-48)
    .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_')
    .toLowerCase()
    .replace(SUFFIX, '');

const soundsSecret = (words: string) => PASSWORD.test(words) || OTHER_SECRET.test(words);

/** Most keys are no secret, but in an environment variable, as in `STRIPE_KEY`, they tend to be. */
export const isSecretName = (name: string) => soundsSecret(wordsOf(name)) || /[A-Z\d]_KEY$/.test(name);

// Each starts only where a word does, and a value that was found is skipped, so the time is linear.
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)(?:\\?["'])?\]?([ \t]{0,40}(?:=>|:=|={1,3}|:(?!:))[ \t]{0,40}|(?: is)? (?=\S)|>)/g;
const MENTIONS_SECRET = /pass|pw|secret|token|credential|sig|auth|cookie|key|psk|dsn/i;

const QUOTED = /[bur]?(?:\\"((?:(?!\\").)*)|"((?:[^"\\\n]|\\.)*)|'((?:[^'\\\n]|\\.)*)|`([^`\n]*))/dy;
const WORD = /(?:(?:Bearer|Basic|Token|Digest|Negotiate|ApiKey) +)?[^\s"]+/iy;
const LINE = /[^\n"]+/y;
const ELEMENT = /[^<\n]+(?=<\/)/y;
const NO_SECRET = /(?:true|false|null|none|nil|undefined|yes|no|\(sensitive\)|[[{]…?[\]}]?|\*+)[,;.)}\]]*(?![^\s"])/iy;
const PROSE = /[A-Za-z][a-z]*[:,]? +\S/y;

function matchAt(pattern: RegExp, text: string, at: number): Span | undefined {
  pattern.lastIndex = at;
  const match = pattern.exec(text);
  return match ? (match.indices?.slice(1).find(Boolean) ?? [at, pattern.lastIndex]) : undefined;
}

function valueOf(text: string, { 0: whole, 1: name = '', 2: separator = '', index }: RegExpExecArray) {
  const at = index + whole.length;
  const isPassword = PASSWORD.test(wordsOf(name));
  if (separator === '>') return text[index - 1] === '<' ? matchAt(ELEMENT, text, at) : undefined;
  // `secret "db" not found` names one, and `password "x"` gives one.
  const isAssigned = /[=:]/.test(separator) || (name.startsWith('--') && text[at] !== '-');
  if (!isAssigned) return isPassword ? matchAt(QUOTED, text, at) : undefined;
  // A test's verdict.
  if (/^pass$/i.test(name) && separator.trim() === ':') return undefined;
  if (matchAt(NO_SECRET, text, at)) return undefined;

  const quoted = matchAt(QUOTED, text, at);
  if (quoted) return quoted;
  const isOwnLine = /(?:^|\n)[ \t-]*$/.test(text.slice(Math.max(0, index - 40), index));
  if (separator.trim() !== ':') return matchAt(WORD, text, at);
  if (/cookie$/i.test(name) || (isPassword && isOwnLine)) return matchAt(LINE, text, at);
  // As in "cannot get token: connection refused".
  const isProse = !isPassword && !/authorization$/i.test(name) && matchAt(PROSE, text, at);
  return isProse ? undefined : matchAt(WORD, text, at);
}

export function assignedSecrets(text: string): Span[] {
  if (!MENTIONS_SECRET.test(text)) return [];
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match; (match = ASSIGNMENT.exec(text));) {
    const name = match[1] ?? '';
    const span = MENTIONS_SECRET.test(name) && isSecretName(name) && valueOf(text, match);
    if (!span) continue;
    spans.push(span);
    ASSIGNMENT.lastIndex = span[1];
  }
  return spans;
}

const NAMED_VALUE = /\bname\\?["']?: ?\\?["']?([\w.-]{1,100})\\?["']?[,\s]{1,40}\\?["']?value\\?["']?: ?/gi;

/** A container's environment, as JSON or YAML: `{"name": "DB_PASSWORD", "value": "…"}`. */
export function environmentSecrets(text: string): Span[] {
  const spans: Span[] = [];
  NAMED_VALUE.lastIndex = 0;
  for (let match; (match = NAMED_VALUE.exec(text));) {
    const at = NAMED_VALUE.lastIndex;
    const span = isSecretName(match[1] ?? '') && (matchAt(QUOTED, text, at) ?? matchAt(LINE, text, at));
    if (!span) continue;
    spans.push(span);
    NAMED_VALUE.lastIndex = span[1];
  }
  return spans;
}

const PARAMETER = /(?<![\w.-])([\w.-]+)=['"]?/g;
const PARAMETER_VALUE = /[^\s&@#\]),;'"]+/y;

/** In a name, where a colon is a separator and the value ends at the next one: `test_login[password=…]@azure`. */
export function parameterSecrets(text: string): Span[] {
  const spans: Span[] = [];
  PARAMETER.lastIndex = 0;
  for (let match; (match = PARAMETER.exec(text));) {
    const at = PARAMETER.lastIndex;
    const span = isSecretName(match[1] ?? '') && matchAt(PARAMETER_VALUE, text, at);
    if (!span) continue;
    if (!/^(?:true|false|null|none)$/i.test(text.slice(...span))) spans.push(span);
    PARAMETER.lastIndex = span[1];
  }
  return spans;
}

// Labels as people type them: `scope=prod, region=westus2`.

const NEXT_LABEL = /[\s,;]+(?=[A-Za-z0-9][\w./:-]*\s*=)/;
/** The value is itself a list of pairs, as in `owner=cn=web,ou=teams`. */
const NESTED = /^[^=]*=\s*[^\s,;=]*=/;

/** Parts a line into its labels, at each comma, semicolon or space that a `NAME=` follows. */
export function splitLabels(line: string): string[] {
  const labels: string[] = [];
  let rest = line.trim();
  for (;;) {
    const valueAt = rest.indexOf('=') + 1;
    const next = valueAt > 0 && !NESTED.test(rest) && NEXT_LABEL.exec(rest.slice(valueAt));
    if (!next) return [...labels, rest];
    labels.push(rest.slice(0, valueAt + next.index));
    rest = rest.slice(valueAt + next.index + next[0].length);
  }
}

/** Whether labels were typed where one scope, platform or region belongs. No real one has a `=`. */
export const holdsLabels = (name: string, value: string) =>
  /^(scope|platform|region)$/i.test(name) && value.includes('=');

/** Worded to follow the field's name. */
export const ONE_VALUE = 'must be one value on its own, with no NAME= in it';

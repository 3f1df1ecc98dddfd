import type { Command } from 'commander';
import { splitLabels } from '@/lib/base/text/label-pairs';

export interface ImportFlags {
  subject?: string;
  label?: string[];
  set?: string[];
  checks?: string;
  exitCode?: string;
  observedAt?: string;
  root?: string;
  rules?: string;
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** The options of every command that converts foreign files. */
export const withImportOptions = (command: Command) =>
  command
    .option('--subject <id>', "what the files are about (for boot formats, each file's base name by default)")
    .option('--label <name=value>', 'a label, such as region=eu01; repeatable', collect)
    .option('--set <field=value>', 'an optional field of the report, such as complete=true; repeatable', collect)
    .option('--checks <a,b>', 'the checks that ran, for scans that do not say')
    .option('--exit-code <n>', 'the exit code of the tool that wrote the file')
    .option('--root <folder>', 'the checkout that the tool ran in, to cut from its paths (default: this folder)')
    .option('--observed-at <time>', 'when the file was made, as RFC 3339 (default: now)');

function pair(option: string, text: string, prefix = ''): [string, string] {
  const at = text.indexOf('=');
  if (at < 1) throw new Error(`${option} takes NAME=VALUE, not ${JSON.stringify(text)}.`);
  return [prefix + text.slice(0, at), text.slice(at + 1)];
}

const labelPairs = (label: string[], prefix?: string) =>
  label.flatMap(splitLabels).map((text) => pair('--label', text, prefix));

/** The options as the parameters of `POST /imports/{format}`. */
export function parametersOf({ label = [], set = [], subject, checks, exitCode, observedAt }: ImportFlags) {
  const plain = Object.entries({ subject, checks, exitCode, observedAt });
  return [
    ...plain.filter((entry): entry is [string, string] => entry[1] !== undefined),
    ...labelPairs(label, 'label.'),
    ...set.map((text) => pair('--set', text)),
  ];
}

/** The values of `--label`. */
export const labelsOf = (label: string[] = []) => Object.fromEntries(labelPairs(label));

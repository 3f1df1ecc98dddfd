import { z } from 'zod';
import type { EntryInput } from '@/lib/contract/allowlist';
import { describeIssue } from '@/lib/contract/report/errors';
import { FormatError } from '../format';
import { type YamlNode, lineOf, plainValue } from './yaml-tree';

/** An export gives each entry an `id`, by which it is known however it is edited. */
export type WrittenEntry = EntryInput & { id?: string };

/** Turns one item of a file into an entry, or into nothing if the item can match no finding. */
export type EntryReader = (node: YamlNode, warn: (message: string) => void) => WrittenEntry | undefined;

export const fieldError = (node: YamlNode, field: string, problem: string) =>
  new FormatError(`Line ${lineOf(node, [field])}: "${field}" ${problem}.`);

/** Checks `value`, which is the node's own unless given, or throws with the line of its first wrong field. */
export function expectFields<Schema extends z.ZodType>(
  schema: Schema,
  node: YamlNode,
  value = plainValue(node),
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Report a misspelt field first, since it is probably why another is missing.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) throw result.error;
  const { path, message } = describeIssue(issue);
  const line = lineOf(node, issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys] : issue.path);
  throw new FormatError(`Line ${line}: ${path ? `"${path}"` : 'the entry'} ${message}.`);
}

export const day = z.iso.date('must be a date, such as 2027-03-01');
export const startOfDay = (date: string) => `${date}T00:00:00.000Z`;

export const oneOrList = (values: string[]) => (values.length === 1 ? (values[0] ?? '') : values);

import { ANY_KEY, type Key, keyIn, lookupAt } from './key';
import type { Expression, Template } from './template';
import { type Span, is, itemsAt } from './tokens';

export interface Include {
  at: number;
  /** Any of these may be the one that is used. */
  names: Key[];
  /** Rendering fails without it. */
  isRequired: boolean;
  /** Its variables are known to the template that imports it, under other names. */
  isModule?: boolean;
}

const FILE_OF_TASK =
  /\b(?:(?:include_tasks|import_tasks|import_playbook|include_vars):(?:\s{1,80}file:)? {1,80}["']?([^\s"']{1,1000})|src(?:: {1,80}|=)["']?([^\n"']{1,1000}\.j2)\b)/g;

function includeStatement({ tokens, isStatement, within }: Expression): Include[] {
  const [keyword, first] = tokens;
  if (!isStatement || !keyword || !first || !is(keyword, 'include', 'import', 'from', 'extends')) return [];
  const stop = tokens.findIndex(
    (token, index) => index > 1 && token.level === 0 && is(token, 'ignore', 'with', 'without', 'as', 'import'),
  );
  const end = stop < 0 ? tokens.length : stop;
  const spans = first.closedAt === end - 1 ? itemsAt(tokens, 1) : [[1, end] satisfies Span];
  return [
    {
      at: keyword.at,
      names: spans.map((span) => keyIn(tokens, span)),
      isRequired: !within && !is(tokens[end], 'ignore'),
      isModule: is(keyword, 'import', 'from'),
    },
  ];
}

const templateLookups = ({ tokens }: Expression): Include[] =>
  tokens.flatMap(
    ({ at }, index) =>
      lookupAt(tokens, index, 'template')?.terms.map((name) => ({ at, names: [name], isRequired: false })) ?? [],
  );

const filesOfTasks = (plain: string): Include[] =>
  [...plain.matchAll(FILE_OF_TASK)].map(({ 1: tasks, 2: template, index }) => {
    const name = tasks ?? template ?? '';
    return { at: index, names: [name.includes('{{') ? ANY_KEY : name], isRequired: false };
  });

/** The files that are rendered with a template's variables. */
export const includesIn = ({ expressions, plain }: Template): Include[] => [
  ...expressions.flatMap(includeStatement),
  ...expressions.flatMap(templateLookups),
  ...filesOfTasks(plain),
];

import { Document, isScalar, isSeq, stringify, visit } from 'yaml';
import { z } from 'zod';
import { clip } from '@/lib/base/text/wording';
import { type EntryInput, entryInput } from '@/lib/contract/allowlist';
import { sourceName } from '@/lib/contract/allowlist-files';
import { FINDING_FIELDS } from '@/lib/contract/match';
import { identifier, time } from '@/lib/contract/report/fields';
import { FormatError } from '../format';
import { type EntryReader, day, expectFields, startOfDay, type WrittenEntry } from './entry';
import { plainValue, type YamlNode } from './yaml-tree';

const moment = z
  .string()
  .overwrite((text) => (day.safeParse(text).success ? startOfDay(text) : text))
  .refine(
    (text) => time.safeParse(text).success,
    'must be a date or a time, such as 2027-03-01 or 2027-03-01T12:00:00Z',
  )
  .transform((text) => new Date(time.parse(text)).toISOString());

const entryId = identifier(64);

const fileEntry = entryInput.extend({
  id: entryId.nullish().transform((id) => id ?? undefined),
  expiresAt: moment.nullish(),
});

const header = z.object({
  source: sourceName.optional(),
  /** When it was exported and with which entries, so that a deleted entry can be told from one that it never had. */
  exported: z.strictObject({ at: moment, ids: z.array(entryId) }).optional(),
});
export type FileHeader = z.infer<typeof header>;

/** What a file says besides its entries. */
export function readHeader(root: YamlNode): FileHeader {
  const fields = root.value instanceof Map ? [...root.value] : [];
  // `x-` keys can hold anchors, as in a Compose file.
  const others = fields.filter(([name]) => name !== 'allowlist' && !name.startsWith('x-'));
  const stray = others.find(([name]) => !Object.hasOwn(header.shape, name));
  if (stray) throw new FormatError(`Line ${stray[1].line}: "${clip(stray[0], 64)}" is not a known field.`);
  return expectFields(header, root, plainValue({ ...root, value: new Map(others) }));
}

export const readBootwatchEntry: EntryReader = (node) => expectFields(fileEntry, node);

/** Sorts a match's fields, so that two exports differ only where the entries do. */
function inOrder(match: EntryInput['match']) {
  const names = new Set([...FINDING_FIELDS.filter((name) => name in match), ...Object.keys(match).sort()]);
  return new Map([...names].map((name) => [name, match[name]]));
}

const shortTime = (text: string) =>
  new Date(text).toISOString().replace(/(T00:00:00)?\.000Z$/, (_, midnight) => (midnight ? '' : 'Z'));

function writeDocument(entries: readonly WrittenEntry[]): string {
  const allowlist = entries.map(({ id, match, reason, owner, link, expiresAt }) => ({
    id,
    match: inOrder(match),
    reason,
    owner: owner ?? undefined,
    link: link ?? undefined,
    expiresAt: expiresAt ? shortTime(expiresAt) : undefined,
  }));
  // Other tools read YAML 1.1, in which `no` is false.
  const document = new Document({ allowlist }, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
    Map(index, map, path) {
      map.spaceBefore = isSeq(path.at(-1)) && index !== 0;
    },
  });
  return document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, flowCollectionPadding: false });
}

export const writeHeader = ({ source, exported: { at, ids } }: Required<FileHeader>) =>
  `# Edit, add or delete entries under "allowlist", and apply this file. A new entry needs no id.
${stringify({ source }, { lineWidth: 0, compat: 'yaml-1.1' })}# Leave this as it is. An entry that is listed here, and no longer below, is deleted.
exported:
  at: ${at}
  ids: [${ids.join(', ')}]

`;

const ENTRIES_A_PIECE = 50;

/** `writeAllowlistFile` a piece at a time, for a caller that must not block. */
export function* writeAllowlistPieces(entries: readonly WrittenEntry[]): Generator<string> {
  yield writeDocument(entries.slice(0, ENTRIES_A_PIECE));
  for (let at = ENTRIES_A_PIECE; at < entries.length; at += ENTRIES_A_PIECE) {
    yield writeDocument(entries.slice(at, at + ENTRIES_A_PIECE)).slice('allowlist:'.length);
  }
}

/** Bootwatch's own YAML. */
export const writeAllowlistFile = (entries: readonly WrittenEntry[]) => [...writeAllowlistPieces(entries)].join('');

import { entryInput } from '@/lib/contract/allowlist';
import { ALLOWLIST_FORMATS, allowlistTooLarge, MAX_ALLOWLIST_BYTES } from '@/lib/contract/allowlist-files';
import { FormatError } from '../format';
import { type FileHeader, readBootwatchEntry, readHeader } from './bootwatch';
import { type EntryReader, expectFields, fieldError, type WrittenEntry } from './entry';
import { readKolaEntry } from './kola';
import { readOsismEntry } from './osism';
import { type YamlNode, childOf, readYamlTree } from './yaml-tree';

export { writeAllowlistFile, writeAllowlistPieces, writeHeader } from './bootwatch';

export type AllowlistFormat = (typeof ALLOWLIST_FORMATS)[number];

export type FileEntry = WrittenEntry & { line: number };

export interface AllowlistFile extends FileHeader {
  format: AllowlistFormat;
  entries: FileEntry[];
  /** What the file says that no entry does, each with its line. */
  warnings: string[];
}

export interface AllowlistOptions {
  /** Told from the file unless given. An empty file is read only as `kola`, which has no other way to say "none". */
  format?: AllowlistFormat;
  /** Binds the entries that name no subject to this one. */
  subject?: string;
}

/** `listKey` holds the entries; without one the file itself is the list. */
const LAYOUTS: Record<AllowlistFormat, { listKey?: string; read: EntryReader }> = {
  bootwatch: { listKey: 'allowlist', read: readBootwatchEntry },
  osism: { listKey: 'allow', read: readOsismEntry },
  kola: { read: readKolaEntry },
};

function listIn(root: YamlNode, format: AllowlistFormat) {
  const { listKey } = LAYOUTS[format];
  if (listKey) return childOf(root, listKey);
  return Array.isArray(root.value) ? root : undefined;
}

function findList(root: YamlNode, formats: readonly AllowlistFormat[]) {
  for (const format of formats) {
    const list = listIn(root, format);
    if (!list) continue;
    if (Array.isArray(list.value)) return { format, items: list.value };
    throw fieldError(root, LAYOUTS[format].listKey ?? '', 'must be a list; write [] for no entries');
  }
  const expected = formats.map(
    (format) => `${LAYOUTS[format].listKey?.concat(':') ?? 'a list of patterns'} (${format})`,
  );
  throw new FormatError(`Line ${root.line}: the file is not an allowlist. Expected ${expected.join(', or ')}.`);
}

/**
 * Reads a whole file, or throws a FormatError with the line of its first fault. An expiry may be in the past. It is
 * pure, and takes and returns plain data, so that it can run in a worker thread.
 */
export function readAllowlistFile(file: Uint8Array, options: AllowlistOptions = {}): AllowlistFile {
  if (file.length > MAX_ALLOWLIST_BYTES) throw new FormatError(allowlistTooLarge(file.length));
  const root = readYamlTree(file) ?? (options.format === 'kola' ? { line: 1, value: [] } : undefined);
  if (!root)
    throw new FormatError('The file is empty. For no entries, write "allowlist: []", or give the format "kola".');
  const { format, items } = findList(root, options.format ? [options.format] : ALLOWLIST_FORMATS);

  const warnings: string[] = [];
  const header = format === 'bootwatch' ? readHeader(root) : {};
  const entries = items.flatMap((node) => {
    const entry = LAYOUTS[format].read(node, (message) => warnings.push(`Line ${node.line}: ${message}`));
    if (!entry) return [];
    const { id, ...terms } = entry;
    const match = { ...(options.subject && { subject: options.subject }), ...entry.match };
    return [{ ...expectFields(entryInput, node, { ...terms, match }), ...(id && { id }), line: node.line }];
  });
  return { format, ...header, entries, warnings };
}

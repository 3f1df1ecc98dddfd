// Compares an allowlist file with the stored entries. No database here.
import { createHash } from 'node:crypto';
import { plural } from '@/lib/base/text/wording';
import type { Match } from '@/lib/contract/allowlist';
import type { EntryTerms, FileChange, FileDiff, FileQuery } from '@/lib/contract/allowlist-files';
import { compileGlob, patternsOf } from '@/lib/contract/match';
import { invalidFields } from '@/lib/contract/problem';
import type { AllowlistEntry } from '@/lib/db/generated/client';
import type { AllowlistFile } from '@/lib/formats/allowlist';
import { type Edit, termsOfInput, termsOfRow } from './edits';
import { forEachYielding, mapYielding } from './pacing';

const LEAST_SHARE_IN_COMMON = 0.5;

interface Keyed {
  terms: EntryTerms;
  /** Its match, in whatever order that is written. A line with no id is known by this. */
  identity: string;
  /** Its identity and its other terms, except the owner, which a file may leave out. */
  content: string;
}

type Stored = Keyed & { id: string; row: AllowlistEntry; isPaired: boolean };
type Line = Keyed & { id?: string; line: number; stored?: Stored };
type LineEdit = Edit & { line?: number };

export interface Plan {
  /** They give the entries of the file's former source its new one, and come before `edits`. */
  moves: Edit[];
  /** One for each of the diff's changes. */
  edits: Edit[];
  /** The exported entries that it changes, deletes or brings back, and that are not of its source. */
  overwritten: { id: string; line?: number }[];
  diff: FileDiff;
}

/** An entry's id in a file. The time tells it from an entry with the same number on another server. */
export const idInFile = (id: number | string, createdAt: Date) => `${id}-${createdAt.getTime().toString(36)}`;

const identityOf = (match: Match) =>
  JSON.stringify(
    Object.keys(match)
      .sort()
      .map((name) => [name, [...new Set(patternsOf(match[name]))].sort()]),
  );

function keyed(terms: EntryTerms): Keyed {
  const identity = identityOf(terms.match);
  return { terms, identity, content: identity + JSON.stringify([terms.reason, terms.link, terms.expiresAt]) };
}

const hasSameTerms = (line: Line, stored: Stored) =>
  line.content === stored.content && (line.terms.owner ?? stored.terms.owner) === stored.terms.owner;

function link(line: Line, stored: Stored | undefined) {
  if (line.stored || !stored || stored.isPaired) return;
  line.stored = stored;
  stored.isPaired = true;
}

/** People make a new entry by copying one, id and all. The line that is most like the entry keeps it. */
async function pairById(lines: Line[], stored: Stored[]) {
  const byId = new Map<string | undefined, Stored>();
  await forEachYielding(stored, (each) => byId.set(each.id, each));
  for (const isAlike of [hasSameTerms, (line: Line, each: Stored) => line.identity === each.identity, () => true]) {
    await forEachYielding(lines, (line) => {
      const each = byId.get(line.id);
      if (each && isAlike(line, each)) link(line, each);
    });
  }
}

/** Gives each line that has no entry yet the oldest free candidate with the same match, or with the same terms. */
async function pair(lines: Line[], candidates: Stored[], by: 'match' | 'terms') {
  const queues = new Map<string, Stored[]>();
  const keyOf = ({ identity, content }: Keyed, owner: string | null) =>
    by === 'match' ? identity : content + JSON.stringify(owner);
  await forEachYielding(candidates.filter(({ isPaired }) => !isPaired).reverse(), (stored) => {
    for (const key of new Set([keyOf(stored, stored.terms.owner), keyOf(stored, null)])) {
      if (!queues.get(key)?.push(stored)) queues.set(key, [stored]);
    }
  });
  if (queues.size === 0) return;
  await forEachYielding(lines, (line) => {
    if (line.stored) return;
    const queue = queues.get(keyOf(line, line.terms.owner));
    while (queue?.at(-1)?.isPaired) queue.pop();
    link(line, queue?.pop());
  });
}

const isWithin = (narrow: Match, wide: Match) =>
  Object.entries(wide).every(([name, value]) => {
    const globs = patternsOf(value).map(compileGlob);
    return Object.hasOwn(narrow, name) && patternsOf(narrow[name]).every((text) => globs.some((glob) => glob(text)));
  });

/** For a file with no ids: each line that has no entry, with a free one that has its reason and a wider match. */
async function narrowings(lines: Line[], candidates: Stored[]) {
  const byReason = new Map<string, Stored[]>();
  await forEachYielding(candidates, (each) => {
    if (!each.isPaired && !byReason.get(each.terms.reason)?.push(each)) byReason.set(each.terms.reason, [each]);
  });
  const found = await mapYielding(lines, (line) => {
    const isWider = ({ identity, terms }: Stored) =>
      identity !== line.identity && isWithin(line.terms.match, terms.match);
    const wider = !line.stored && byReason.get(line.terms.reason)?.find(isWider);
    return wider ? [{ line, wider }] : [];
  });
  return found.flat();
}

async function setOf<Item>(items: Item[], keyOf: (item: Item) => string) {
  const keys = new Set<string>();
  await forEachYielding(items, (item) => keys.add(keyOf(item)));
  return keys;
}

/** True if the file would prune none of the entries, or if half of all matches are in both, with the same reason. */
async function cameFromFile(stored: Stored[], lines: Line[]) {
  const matches = await setOf(lines, ({ identity }) => identity);
  const pruned = stored.filter(({ identity }) => !matches.has(identity));
  if (pruned.length === 0) return true;
  const withReason = ({ identity, terms }: Keyed) => identity + terms.reason;
  const [inFile, inStore] = [await setOf(lines, withReason), await setOf(stored, withReason)];
  const allMatches = matches.size + (await setOf(pruned, ({ identity }) => identity)).size;
  return [...inStore].filter((each) => inFile.has(each)).length >= LEAST_SHARE_IN_COMMON * allMatches;
}

type Sources = Pick<FileQuery, 'formerSource'> & { source: string };

/** The source that was asked for, or else the one in the file, or else the caller's name for the file. */
function sourcesOf(file: AllowlistFile, { source, defaultSource, formerSource, subject }: FileQuery): Sources {
  if (source) return { source, formerSource };
  if (file.source) {
    // One file may be applied for several subjects, which must not prune each other's entries.
    const prefix = subject && !file.source.startsWith(`${subject}:`) ? `${subject}:` : '';
    return { source: prefix + file.source, formerSource: file.exported ? undefined : defaultSource };
  }
  if (defaultSource) return { source: defaultSource, formerSource };
  throw invalidFields([{ path: 'source', message: 'is required, since the file does not name one' }]);
}

/**
 * Entries may be stored under a bare file name, such as `allowlist.yaml`, which many files share. They move to this
 * file's source if they look like its own.
 */
async function inherit(stored: Stored[], lines: Line[], { source, formerSource }: Sources) {
  const former = stored.filter(({ row }) => row.source === formerSource && row.source !== source);
  if (former.length === 0) return { inherited: [], notes: [] };
  const entries = `${plural(former.length, 'entry', 'entries')} of the source ${formerSource}`;
  if (!stored.some(({ row }) => row.source === source) && (await cameFromFile(former, lines)))
    return { inherited: former, notes: [`This file takes over ${entries}.`] };
  const remedy = `If they are left over from this file, apply "allowlist: []" with that source.`;
  return {
    inherited: [],
    notes: [`This file leaves ${entries} alone, since another file may have made them. ${remedy}`],
  };
}

/** One warning for each source of these entries. Null stands for those made by hand. */
function warnBySource(rows: AllowlistEntry[], warning: (entries: string, source: string | null) => string): string[] {
  const counts = new Map<string | null, number>();
  for (const { source } of rows) counts.set(source, (counts.get(source) ?? 0) + 1);
  return [...counts].map(([source, count]) => warning(plural(count, 'entry', 'entries'), source));
}

/** A line that repeats someone else's entry makes a second one, so editing the line does not narrow or end the first. */
const repeatWarning = (entries: string, source: string | null) =>
  source === null
    ? `This file repeats or narrows ${entries} made by hand, which it will not change. To change them, adopt them.`
    : `This file repeats ${entries} of ${source}, which it will not change. If that is this same file, apply it with that source.`;

const otherFileWarning = (entries: string, source: string | null) =>
  `This file changes ${entries} of ${source}. Change that file too, or its next apply will undo this.`;

const toChange = ({ old, terms, line, source }: LineEdit): FileChange => ({
  action: !old ? 'create' : !terms ? 'delete' : source && source !== old.source ? 'adopt' : 'update',
  line: line ?? null,
  entryId: old ? String(old.id) : null,
  before: old ? termsOfRow(old) : null,
  after: terms ?? null,
});

/** A hash of what the edits do, and to which versions. */
async function nameOf(edits: Edit[]) {
  const hash = createHash('sha256');
  await forEachYielding(edits, ({ old, terms, source }) =>
    hash.update(JSON.stringify([old?.id, old?.version, terms, source])),
  );
  return hash.digest('hex').slice(0, 16);
}

/** A file decides on the entries of its source and on those that it was exported with. `rows` are all, oldest first. */
export async function planFile(rows: AllowlistEntry[], file: AllowlistFile, query: FileQuery): Promise<Plan> {
  const sources = sourcesOf(file, query);
  const { source } = sources;
  const stored = await mapYielding(rows, (row): Stored => {
    return { ...keyed(termsOfRow(row)), id: idInFile(row.id, row.createdAt), row, isPaired: false };
  });
  const lines = await mapYielding(file.entries, (entry): Line => {
    return { ...keyed(termsOfInput(entry)), id: entry.id, line: entry.line };
  });

  const { inherited, notes } = await inherit(stored, lines, sources);
  const moves = inherited.map(({ row, terms }) => ({ old: row, terms, source }));
  await forEachYielding(inherited, (each) => (each.row = { ...each.row, source }));

  const exported = new Set(file.exported?.ids);
  const isPrunable = ({ id, row }: Stored) => row.source === source || exported.has(id);
  const prunable = stored.filter(isPrunable);
  const handMade = stored.filter(({ row }) => row.source === null);
  await pairById(lines, stored);
  await pair(lines, prunable, 'terms');
  await pair(lines, prunable, 'match');
  // A hand-made entry with the same terms can stand for a line. Another file's cannot, since that file could prune it.
  await pair(lines, handMade, 'terms');
  if (query.adopt) await pair(lines, handMade, 'match');
  const narrowed = await narrowings(
    lines,
    handMade.filter((each) => !isPrunable(each)),
  );
  if (query.adopt) for (const { line, wider } of narrowed) link(line, wider);

  const edits: LineEdit[] = [];
  const overwritten: Plan['overwritten'] = [];
  const counts = { unchanged: 0, keptByHand: 0 };
  const added = new Set<string>();
  await forEachYielding(lines, (each) => {
    const { stored: paired, id, identity, terms, line } = each;
    const isSame = paired && hasSameTerms(each, paired);
    const isAdopted = query.adopt && paired?.row.source === null;
    if (id && !isSame && paired?.row.source !== source) overwritten.push({ id, line });
    if (!paired) {
      added.add(identity);
      edits.push({ line, source, terms });
    } else if (isAdopted || !isSame) {
      const { match } = identity === paired.identity ? paired.terms : terms;
      const after = { ...terms, match, owner: terms.owner ?? paired.terms.owner };
      edits.push({ old: paired.row, line, source: isAdopted ? source : undefined, terms: after });
    } else {
      counts.unchanged++;
      if (paired.row.source === null && !isPrunable(paired)) counts.keptByHand++;
    }
  });
  for (const { id, row } of prunable.filter(({ isPaired }) => !isPaired)) {
    edits.push({ old: row });
    if (row.source !== source) overwritten.push({ id });
  }

  const wider = new Set(narrowed.map((each) => each.wider));
  const repeated = stored.filter(
    (each) => !each.isPaired && !isPrunable(each) && (added.has(each.identity) || wider.has(each)),
  );
  const ofOtherFiles = edits.flatMap(({ old }) => (old?.source && old.source !== source ? old : []));
  const warnings = [
    ...notes,
    ...file.warnings,
    ...warnBySource(
      repeated.map(({ row }) => row),
      repeatWarning,
    ),
    ...warnBySource(ofOtherFiles, otherFileWarning),
  ];
  const [preview, changes] = [await nameOf([...moves, ...edits]), await mapYielding(edits, toChange)];
  return { moves, edits, overwritten, diff: { format: file.format, source, preview, changes, ...counts, warnings } };
}

// Which column of a table holds what.
import { labelName } from '@/lib/report/labels';
import { clip, listOf, plural } from '@/lib/text/wording';
import { type Row, rowError } from './csv-table';
import { agentPlatform } from './places';

const POWER = ['powerstate', 'powerstatus', 'power', 'poweredon', 'running', 'isrunning'];

/** Each field's headings, the best first, without case, spaces or punctuation. */
// prettier-ignore
const HEADINGS = {
  id: ['subject', 'vmid', 'instanceid', 'serverid', 'nodeid', 'uuid', 'providerid', 'id'],
  name: ['name', 'instancename', 'vmname', 'servername', 'nodename', 'hostname', 'vm', 'virtualmachine', 'host', 'node',
    'machinename', 'computername', 'displayname', 'server', 'machine'],
  state: ['state', ...POWER, 'instancestate', 'vmstate', 'serverstate', 'nodestate', 'status', 'instancestatus',
    'vmstatus', 'serverstatus', 'nodestatus'],
  power: POWER,
  createdAt: ['createdat', 'created', 'creationtime', 'creationtimestamp', 'timecreated', 'launchtime', 'creationdate',
    'createdon', 'createddate', 'createdtime', 'createdate', 'createtime', 'datecreated', 'launchdate', 'launchedat',
    'launched'],
  scope: ['scope'],
  platform: ['platform'],
  cloud: ['cloud', 'cloudprovider', 'provider'],
  region: ['region', 'location', 'regionname', 'cloudregion'],
  zone: ['zone', 'availabilityzone', 'az'],
  image: ['image'],
  arch: ['arch', 'architecture', 'cpuarch', 'cpuarchitecture'],
};
const LABELS = ['scope', 'platform', 'region', 'zone', 'image', 'arch'] as const;
const SYSTEM = /^(?:linux|windows|red hat|suse|ubuntu)/i;
const MAX_NAMED = 25;

type Field = keyof typeof HEADINGS;
const FIELDS = Object.keys(HEADINGS) as Field[];

export const plainHeading = (heading: string) => heading.toLowerCase().replace(/\([^()]*\)|[^a-z\d]/g, '');

function columnOf(headings: string[], field: Field): number {
  const plain = headings.map(plainHeading);
  return HEADINGS[field].map((heading) => plain.indexOf(heading)).find((index) => index >= 0) ?? -1;
}

export function headerScore(cells: string[]): number {
  const columns = new Set(FIELDS.map((field) => columnOf(cells, field)).filter((column) => column >= 0));
  return columnOf(cells, 'id') >= 0 || columnOf(cells, 'name') >= 0 ? columns.size : 0;
}

function ownLabels(header: Row) {
  return header.cells.flatMap((heading, index) => {
    const name = /^labels?[.:] ?(.*)/i.exec(heading)?.[1];
    if (name === undefined) return [];
    if (!labelName.safeParse(name).success) throw rowError(header, `has no valid label name in column ${index + 1}`);
    return [[heading === heading.toUpperCase() ? name.toLowerCase() : name, index] as const];
  });
}

/** The number of each field's column, or -1; the columns that become labels; and those that nothing reads. */
export function readColumns(header: Row, rows: Row[]) {
  const at = Object.fromEntries(FIELDS.map((field) => [field, columnOf(header.cells, field)])) as Record<Field, number>;
  const valuesOf = (column: number) => rows.flatMap(({ cells }) => cells[column] || []);
  // EC2's "Platform" is the operating system, and a "Cloud" may be an account or an entry of clouds.yaml.
  if (valuesOf(at.platform).every((value) => SYSTEM.test(value))) at.platform = -1;
  if (at.platform < 0 && valuesOf(at.cloud).every(agentPlatform)) at.platform = at.cloud;
  const labels = [...LABELS.map((label) => [label, at[label]] as const), ...ownLabels(header)];

  const used = new Set([at.id, at.name, at.state, at.power, at.createdAt, ...labels.map(([, column]) => column)]);
  const filled = new Set<number>();
  for (const { cells } of rows) cells.forEach((cell, column) => cell && filled.add(column));
  const unused = [...header.cells.keys()].filter((column) => !used.has(column) && filled.has(column));
  return { at, labels, unused };
}

export type Columns = ReturnType<typeof readColumns>;

export const nameOfColumn = ({ cells }: Row, column: number) =>
  cells[column] ? `"${clip(cells[column], 40)}"` : `column ${column + 1}`;

export function unusedNote(header: Row, { unused }: Columns): string[] {
  if (unused.length === 0) return [];
  const names = unused.slice(0, MAX_NAMED).map((column) => nameOfColumn(header, column));
  if (unused.length > MAX_NAMED) names.push(plural(unused.length - MAX_NAMED, 'other'));
  return [`Columns that were not used: ${listOf(names)}. To keep one as a label, head it label.NAME.`];
}

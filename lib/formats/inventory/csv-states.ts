// Whether a table's nodes run. A wrong guess would raise a critical finding for a node that is switched off.
import { plural } from '@/lib/text/wording';
import { AWS_STATES } from './aws-instances';
import { AZURE_STATES } from './azure-vms';
import { type Columns, nameOfColumn } from './csv-columns';
import { type Row, rowError } from './csv-table';
import { GCP_STATES } from './gcp-instances';
import { type State, stateSchema } from './listing';
import { OPENSTACK_STATES } from './openstack-servers';

const CLOUDS = [AWS_STATES, AZURE_STATES, GCP_STATES, OPENSTACK_STATES];
// prettier-ignore
const anyState = stateSchema({
  running: [...CLOUDS.flatMap(({ running }) => running), 'on', 'up', 'powered on', 'power on', 'started', 'online',
    'yes', 'true'],
  stopped: [...CLOUDS.flatMap(({ stopped }) => stopped), 'off', 'down', 'powered off', 'power off', 'deleting', 'offline',
    'no', 'false', 'shutdown', 'halted', 'inactive', 'not running', 'crashed', 'nostate'],
  gone: ['deleted', 'soft deleted', 'terminated'],
});
/** The two words that mean something else from one cloud to the next. */
const OWN_STATES = new Map<string, State>([
  ['gcp terminated', 'stopped'],
  ['aws pending', 'running'],
]);

/** Unlike "off" or "no", these are not said of a backup or of monitoring. */
const SWITCHED_OFF = /^(?:vm )?(?:stopped|shut ?(?:off|down)|deallocated|terminated|power(?:ed)? ?off|halted)$/i;

/** What a row says, which may be nothing. */
const wordsOf = ({ cells }: Row, { at }: Columns) =>
  [...new Set([at.state, at.power])]
    .map((column) => ({ column, word: (cells[column] ?? '').replace(/^(?:VM |PowerState\/)/i, '').toLowerCase() }))
    .filter(({ word }) => word && word !== 'unknown');

/** A node runs unless its state or its power says otherwise. */
export function stateOf(row: Row, header: Row, columns: Columns, platform = ''): State {
  const states = wordsOf(row, columns).map(({ column, word }) => {
    const state = OWN_STATES.get(`${platform.toLowerCase()} ${word}`) ?? anyState.safeParse(word).data;
    if (!state)
      throw rowError(row, `has an unknown state in ${nameOfColumn(header, column)}. Write running or stopped`);
    return state;
  });
  return states.find((state) => state !== 'running') ?? 'running';
}

/** Says which rows count as running for want of a state. Throws if the states stand under a heading that is not known. */
export function statelessNote(header: Row, rows: Row[], columns: Columns): string[] {
  if (columns.at.state >= 0) {
    const [first, ...others] = rows.filter((row) => wordsOf(row, columns).length === 0);
    if (!first) return [];
    return [`Counted as running, for want of a state: ${plural(others.length + 1, 'row')}, from line ${first.line}.`];
  }
  for (const row of rows) {
    const column = columns.unused.find((each) => SWITCHED_OFF.test(row.cells[each] ?? ''));
    if (column === undefined) continue;
    throw rowError(
      row,
      `seems to have a state in ${nameOfColumn(header, column)}, and would count as running. Head that column "state", or add one`,
    );
  }
  return columns.unused.length > 0 ? ['No column is headed "state", so every node counts as running.'] : [];
}

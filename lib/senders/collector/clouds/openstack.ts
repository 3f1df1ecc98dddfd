import pLimit from 'p-limit';
import { z } from 'zod';
import { plural } from '@/lib/base/text/wording';
import { optionalText } from '@/lib/formats/inventory/listing';
import { openstackRow } from '@/lib/formats/inventory/openstack-servers';
import { options, readOutput, type Run } from '../command';
import type { Settings } from '../settings';
import type { Machine, Source } from './cloud';

const COLUMNS = ['ID', 'Name', 'Status', 'Created At', 'Availability Zone', 'Image', 'Project ID'];

const configuration = z.object({ cloud: optionalText, region_name: optionalText, 'auth.project_name': optionalText });

const server = z
  .intersection(openstackRow, z.object({ 'Project ID': optionalText }))
  .transform(({ 'Project ID': project, ...row }): Machine => ({ ...row, labels: { ...row.labels, project } }));

const withFault = z.object({ fault: z.object({ message: optionalText }).nullish() });

export const openstackConsole = (run: Run, id: string, place: string[] = []) =>
  run('openstack', [...place, 'console', 'log', 'show', '--', id]);

/** Until 6.1 the client gave one page unless told otherwise. Since then any `--limit` turns its paging off. */
async function pagingOption(run: Run) {
  const [, major = Infinity, minor = 0] = /(\d+)\.(\d+)/.exec(String(await run('openstack', ['--version']))) ?? [];
  return Number(major) < 6 || (Number(major) === 6 && Number(minor) < 1) ? ['--limit=-1'] : [];
}

/** The client's first run writes a cache of its plugins with no lock, and two at once can garble it for good. */
const alone = pLimit(1);

export async function openOpenStack(run: Run, { cloud, region }: Settings<'openstack'>): Promise<Source> {
  const given = options({ 'os-cloud': cloud, 'os-region-name': region });
  const paging = await alone(pagingOption, run);
  const found = readOutput(await run('openstack', [...given, 'configuration', 'show', '--format=json']), configuration);
  const place = options({ 'os-cloud': cloud, 'os-region-name': found.region_name });
  return {
    place: [found.cloud === 'envvars' || !found.cloud ? found['auth.project_name'] : found.cloud, found.region_name],
    labels: { platform: 'openstack', region: found.region_name },
    async list(run) {
      const columns = COLUMNS.map((name) => `--column=${name}`);
      const output = await run('openstack', [...place, 'server', 'list', '--format=json', ...paging, ...columns]);
      const all = readOutput(output, z.array(server));
      // Of a cell that is down, Nova gives only the ids of its servers, and those only on the first page.
      const machines = all.filter(({ name }) => name);
      if (machines.length === all.length) return { machines };
      const message = `Nova knows only the ids of ${plural(all.length - machines.length, 'server')}: a cell is down.`;
      return { machines, failure: { cause: 'partial', message } };
    },
    console: (run, { id }) => openstackConsole(run, id ?? '', place),
    async fault(run, { id }) {
      const output = await run('openstack', [...place, 'server', 'show', '--format=json', '--', id ?? '']);
      return readOutput(output, withFault).fault?.message;
    },
  };
}

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { type Input, openInputs } from './inputs';

/** kola writes `OUT/reports/report.json`, and `OUT/rerun/reports/report.json` for the tests that it tried again. */
const rerunPathOf = (path: string) => resolve(path, '../../rerun', basename(dirname(resolve(path))), basename(path));

async function rerunOf(run: Input, inputs: Input[]): Promise<Input | undefined> {
  const path = rerunPathOf(run.name);
  const named = inputs.find(({ name }) => resolve(name) === path);
  if (named || (!run.isStandardInput && existsSync(path))) return named ?? (await openInputs([path]))[0];
  // Two files that were copied out of kola's folder.
  const reruns = inputs.filter(({ name }) => /\brerun\b/.test(name));
  return inputs.length === 2 && reruns.length === 1 ? reruns.find((input) => input !== run) : undefined;
}

/** Each run's report followed by that of its rerun, which by itself is no run. */
export async function withKolaReruns(inputs: Input[]): Promise<Input[]> {
  const reruns = await Promise.all(inputs.map((input) => rerunOf(input, inputs)));
  return inputs.flatMap((input, index) => {
    const rerun = reruns[index];
    if (reruns.includes(input)) return [];
    if (!rerun) return input;
    return { ...input, read: async () => Buffer.concat([await input.read(), Buffer.from('\n'), await rerun.read()]) };
  });
}

import { createCpuMeter } from './cpu';
import { drive, median, type OpenSender, type Shape } from './drive';
import type { Observation } from './fleet';
import type { Product } from './product';

const ROUNDS = 3;

/** A baseline gets the round's observations, or what its function makes of them. */
export type Side = [OpenSender, ((ours: Observation[]) => Observation[])?];

/** Ours and the baselines take turns, so that whatever else the machine does falls on all. */
export async function medianRates(product: Product, shape: Shape, make: () => Observation[], ...baselines: Side[]) {
  const cpu = await createCpuMeter(product);
  const ours: number[] = [];
  const theirs = baselines.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    const observations = make();
    ours.push(await cpu.during(observations.length, () => drive(product.open, observations, shape)));
    for (const [index, [open, makeTheirs]] of baselines.entries())
      theirs[index]?.push(await drive(open, makeTheirs?.(observations) ?? observations, shape));
  }
  const [baseline = NaN, ...others] = theirs.map(median);
  return { rate: median(ours), baseline, others, cpu };
}

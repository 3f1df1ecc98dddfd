import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluster, clusterAfter, condition, hotLoopError, state, writes } from './controller.testkit';

const RUNS = { seed: 20260301, numRuns: 300 };

const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'y', 'ami-new'));
const history = (maxLength) => fc.array(step, { maxLength, size: 'max' });
const fields = fc.constantFrom('bootImage', 'spec.replicas');

/** The rule, read word for word: the most rounds that any actor reached. */
function mostRounds(list) {
  const real = list.filter(({ from, to }) => from !== to);
  const roundsAt = (index) => {
    const previous = real.findLastIndex((write, at) => at < index && write.actor === real[index].actor);
    if (previous < 0 || real[previous].to !== real[index].to) return 1;
    return roundsAt(previous) + (previous < index - 1 ? 1 : 0);
  };
  return Math.max(0, ...real.map((_, index) => roundsAt(index)));
}

const severityOf = (prod) => (prod.finding()?.cause === 'fight' ? prod.finding().severity : undefined);
const severityAt = (rounds) => (rounds >= 4 ? 'critical' : rounds === 3 ? 'warning' : undefined);
const RANKS = [undefined, 'warning', 'critical'];

const withShuffledCopies = (list) =>
  fc
    .subarray(list)
    .chain((again) => fc.shuffledSubarray([...list, ...again], { minLength: list.length + again.length }));

function* batches(list, size) {
  for (let start = 0; start < list.length; start += size) yield list.slice(start, start + size);
}

test('any batching of writes in order, with repeats, gives what the rule says', () => {
  fc.assert(
    fc.property(history(400), fields, fc.integer({ min: 1, max: 150 }), (steps, field, size) => {
      const list = writes(steps, { ago: 500, field });
      const prod = cluster();
      let previous = [];
      for (const batch of batches(list, size)) {
        prod.send(1, { writes: [...batch, ...previous] });
        previous = batch;
      }
      const rounds = mostRounds(list);
      expect(severityOf(prod)).toBe(severityAt(rounds));
      if (rounds >= 3) expect(prod.finding().evidence.rounds).toBe(rounds);
    }),
    { ...RUNS, numRuns: 100 },
  );
});

const scrambled = fc
  .tuple(history(40), fc.constantFrom(0, 1))
  .map(([steps, gap]) => writes(steps, { ago: 100, gap }))
  .chain((list) => fc.tuple(fc.constant(list), withShuffledCopies(list)));

test('order and duplicates within a report change nothing', () => {
  fc.assert(
    fc.property(scrambled, ([list, shuffled]) => {
      expect(clusterAfter({ writes: shuffled }).findings()).toEqual(clusterAfter({ writes: list }).findings());
    }),
    RUNS,
  );
});

/** Its memory, but for when it heard what. */
const countsIn = (prod) => Object.values<string>(prod.memory()).map((json) => ({ ...JSON.parse(json), stirredAt: 0 }));

// Part of a history can look like a fight that the whole is not, and only a state may close that finding.
test('across reports, any order leaves the same memory and never hides a fight', () => {
  fc.assert(
    fc.property(scrambled, fc.integer({ min: 1, max: 10 }), ([list, shuffled], size) => {
      const [atOnce, piecemeal] = [clusterAfter({ writes: list }), cluster()];
      for (const [index, batch] of [...batches(shuffled, size)].entries())
        piecemeal.send(1 + (index % 3), { writes: batch });
      expect(countsIn(piecemeal)).toEqual(countsIn(atOnce));
      expect(RANKS.indexOf(severityOf(piecemeal))).toBeGreaterThanOrEqual(RANKS.indexOf(severityOf(atOnce)));
    }),
    RUNS,
  );
});

const anyReport = fc.record(
  {
    steps: history(12),
    state: fc.record({
      value: fc.constantFrom('x', 'ami-new'),
      managed: fc.boolean(),
      deleted: fc.constantFrom(false, false, true),
    }),
    named: fc.boolean(),
    isFromFuture: fc.boolean(),
  },
  { requiredKeys: [] },
);

test('sending any report again changes nothing', () => {
  fc.assert(
    fc.property(fc.array(anyReport, { maxLength: 8 }), (reports) => {
      const prod = cluster();
      for (const [index, each] of reports.entries()) {
        const ago = 1000 - index * 100;
        const body = {
          writes: writes(each.steps ?? [], { ago: each.isFromFuture ? -ago : ago + 20 }),
          states: each.state && [state(each.state.value, each.state)],
          conditions:
            each.named === undefined ? [] : [condition(each.named ? 'True' : 'False', hotLoopError('worker-a'))],
        };
        prod.send(ago, body);
        const once = [prod.findings(), prod.memory()];
        prod.send(ago, body);
        expect([prod.findings(), prod.memory()]).toEqual(once);
      }
    }),
    RUNS,
  );
});

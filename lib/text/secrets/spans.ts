export type Span = [start: number, end: number];

/** Finds where a text has secrets. */
export type Rule = (text: string) => Span[];

/** A rule from a pattern with the flags `dg`. The secret is its first group that matched, or else the whole match. */
export const matching =
  (pattern: RegExp): Rule =>
  (text) => {
    const spans: Span[] = [];
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text));) {
      spans.push(match.indices?.slice(1).find(Boolean) ?? [match.index, pattern.lastIndex]);
    }
    return spans;
  };

/** In order, with those that touch or overlap as one. */
export function merged(spans: Span[]): Span[] {
  const all: Span[] = [];
  for (const [start, end] of spans.toSorted(([one], [other]) => one - other)) {
    const last = all.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) all.push([start, end]);
  }
  return all;
}

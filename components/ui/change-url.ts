/**
 * Changes parameters of the URL as one entry in the browser's history, without asking the server. It is for names that
 * are open-ended, such as labels' and pages', which nuqs cannot be told in advance.
 */
export function changeUrl(changes: Record<string, string | null>, entry: 'push' | 'replace' = 'push') {
  const url = new URL(location.href);
  const before = url.searchParams.toString();
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.searchParams.toString() !== before) history[`${entry}State`](null, '', url);
}

export const clearFromUrl = (filters: object) =>
  changeUrl(Object.fromEntries(Object.keys(filters).map((name) => [name, null])));

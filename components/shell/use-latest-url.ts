import { useEffect } from 'react';

function ignoreLateWrites() {
  // What the page has written, until Next has drawn the last of it.
  let undrawn: string[] = [];
  for (const method of ['pushState', 'replaceState'] as const) {
    const write = history[method].bind(history);
    history[method] = (state: { __NA?: true } | null, unused, url) => {
      const { href } = new URL(url ?? '', location.href);
      if (!state?.__NA) undrawn.push(href);
      else if (method === 'replaceState' && undrawn.includes(href) && href !== undrawn.at(-1)) url = undefined;
      else undrawn = [];
      write(state, unused, url);
    };
  }
}

/**
 * Once Next has drawn a change of the URL, it writes that URL again, even if a newer change has come meanwhile. A third
 * change would start from the older URL and lose the second. So such a late write leaves the URL as it is.
 */
export function useLatestUrl() {
  // Next marks its own writes with __NA. Its effect, which runs after this one, wraps the history to mark all others too.
  useEffect(() => queueMicrotask(ignoreLateWrites), []);
}

import { useEffect } from 'react';

/** When something above the row under the pointer grows or shrinks, scrolls by as much. */
export function usePointerAnchor(list: HTMLElement | null) {
  useEffect(() => {
    if (!list) return;
    let row: Element | null = null;
    let top = 0;
    const anchor = (to: Element | null) => {
      row = to;
      top = row?.getBoundingClientRect().top ?? 0;
    };
    const observer = new ResizeObserver(() => {
      if (!row?.isConnected) return;
      scrollBy(0, row.getBoundingClientRect().top - top);
      anchor(row);
    });
    observer.observe(document.body);

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    list.addEventListener(
      'pointermove',
      ({ target }) => anchor((target as Element).closest('tr, li, article')),
      options,
    );
    addEventListener('scroll', () => anchor(row), options);
    // What a person does may move rows, and should not scroll the page.
    for (const type of ['pointerleave', 'pointerdown']) list.addEventListener(type, () => anchor(null), options);
    for (const type of ['keydown', 'resize']) addEventListener(type, () => anchor(null), options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [list]);
}

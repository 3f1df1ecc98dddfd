import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useRef } from 'react';

/**
 * Next's state in a history entry names the query that the server last rendered, which a change of filters leaves as it
 * was. After a reload, Back to such an entry makes Next fetch the page, find another query, and try again. A filter that
 * is changed meanwhile is lost. So an entry from before the reload gets the present state, and keeps only its URL.
 */
export function useHistoryAfterReload() {
  const router = useRouter();
  const [pathname, search] = [usePathname(), useSearchParams()];
  const known = useRef(new Set<string>());
  useEffect(() => {
    const state: unknown = history.state;
    const states = known.current.add(JSON.stringify(state));
    function onTraversal(event: PopStateEvent) {
      if (!event.state || states.has(JSON.stringify(event.state))) return;
      event.stopImmediatePropagation();
      history.replaceState(state, '');
      if (location.pathname === pathname) dispatchEvent(new PopStateEvent('popstate', { state }));
      else router.replace(location.href);
    }
    addEventListener('popstate', onTraversal, { capture: true });
    return () => removeEventListener('popstate', onTraversal, { capture: true });
  }, [router, pathname, search]);
}

// When its request for a page fails, Next loads the address anew, and the browser's or a proxy's error page replaces
// the dashboard. It has no hook for that, so its requests wait here until the server is back.
import { useSyncExternalStore } from 'react';
import { meansAway, RETRY_MS } from '@/components/api/away';

const waiting = new Set<symbol>();
const listeners = new Set<() => void>();
const announce = () => listeners.forEach((notify) => notify());

export function makeLinksWait() {
  const send = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    const headers = new Headers(init?.headers);
    if (!headers.has('rsc') || headers.has('next-router-prefetch')) return send(input, init);
    const request = Symbol();
    try {
      for (;;) {
        const response = await send(input, init).catch(() => init?.signal?.throwIfAborted());
        if (response && !meansAway(response.status)) return response;
        waiting.add(request);
        announce();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    } finally {
      if (waiting.delete(request)) announce();
    }
  };
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const useIsLinkWaiting = () =>
  useSyncExternalStore(
    subscribe,
    () => waiting.size > 0,
    () => false,
  );

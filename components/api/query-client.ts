import { MutationCache, notifyManager, QueryCache, QueryClient } from '@tanstack/react-query';
import { href } from '@/components/ui/href';
import { hasStatus } from './http';
import { countOwnChange, TRIAGE_KEY } from './own-changes';

export const POLL_MS = 5000;

function signInAgain(error: unknown) {
  if (!hasStatus(error, 401) || location.pathname === '/sign-in') return;
  const next = location.pathname + location.search;
  location.replace(href('/sign-in', { next: next === '/' ? null : next }));
}

export function createQueryClient() {
  const client: QueryClient = new QueryClient({
    queryCache: new QueryCache({
      onError(error, { queryKey }) {
        signInAgain(error);
        // The role may have changed, and the page should stop offering what it no longer allows.
        if (hasStatus(error, 403) && queryKey[0] !== '/me') void client.invalidateQueries({ queryKey: ['/me'] });
      },
    }),
    // Every mutation invalidates all queries: a change shows in most lists and counts, and only those on screen
    // refetch.
    mutationCache: new MutationCache({
      onSettled(_data, _error, _variables, _result, { options }) {
        const count = () => countOwnChange(options.mutationKey?.[0] === TRIAGE_KEY);
        // Scheduled, so that the count changes after the lists have received their new rows.
        void client.invalidateQueries().then(() => notifyManager.schedule(count));
      },
    }),
    defaultOptions: {
      // The next poll is the retry. A browser that is offline may still reach a server on its own machine.
      queries: { refetchInterval: POLL_MS, staleTime: 1000, retry: false, networkMode: 'always' },
      mutations: { networkMode: 'always' },
    },
  });
  return client;
}

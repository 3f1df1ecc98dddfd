import { format } from 'date-fns';
import { CloudOff } from 'lucide-react';
import { useEffect, useSyncExternalStore } from 'react';
import { notifyManager, useQueryClient, type Query } from '@tanstack/react-query';
import { isAway, RETRY_MS } from '@/components/api/away';
import { hasStatus } from '@/components/api/http';
import { RelativeTime } from '@/components/ui/time';
import { useIsLinkWaiting } from './waiting-links';

/** These are answers, not failed refreshes: the session has ended, the role has changed, or the thing is deleted. */
const ANSWERS = [401, 403, 404];

const isFailing = ({ state: { error, data } }: Query) =>
  error !== null && data !== undefined && !ANSWERS.some((status) => hasStatus(error, status));

/** The state of the oldest data on screen whose refresh is failing. Undefined while all of it is live. */
function useOldestFailure() {
  const client = useQueryClient();
  const cache = client.getQueryCache();
  const failure = useSyncExternalStore(
    (notify) => cache.subscribe(notifyManager.batchCalls(notify)),
    () =>
      cache
        .findAll({ type: 'active', predicate: isFailing })
        .map(({ state }) => state)
        .sort((one, other) => one.dataUpdatedAt - other.dataUpdatedAt)[0],
    () => undefined,
  );
  // Some data is polled only once a minute, and would keep the banner up that long.
  const hasFailure = failure !== undefined;
  useEffect(() => {
    if (!hasFailure) return;
    const retry = () => client.refetchQueries({ type: 'active', predicate: isFailing }, { cancelRefetch: false });
    const timer = setInterval(retry, RETRY_MS);
    return () => clearInterval(timer);
  }, [client, hasFailure]);
  return failure;
}

/** Overlays the page, so that no row moves when it appears or goes. */
export function StaleBanner() {
  const failure = useOldestFailure();
  const isLinkWaiting = useIsLinkWaiting();
  if (!failure && !isLinkWaiting) return null;
  return (
    <div
      role="alert"
      className="fixed inset-x-0 bottom-0 z-30 flex items-center justify-center gap-2 bg-warning px-3 py-2 font-medium text-surface lg:left-52"
    >
      <CloudOff size={15} className="shrink-0" />
      <p>
        {!failure || isAway(failure.error)
          ? 'The server is not answering.'
          : `This page could not be refreshed. ${failure.error?.message}`}{' '}
        {failure && (
          <>
            What you see is from {format(failure.dataUpdatedAt, 'HH:mm:ss')} (
            <RelativeTime at={failure.dataUpdatedAt} />
            ).{' '}
          </>
        )}
        {isLinkWaiting ? 'The page that you asked for opens when it is back.' : 'Still trying.'}
      </p>
    </div>
  );
}

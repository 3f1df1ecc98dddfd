import { CloudOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { UseQueryResult } from '@tanstack/react-query';
import { hasStatus } from '@/components/api/http';
import { Button } from './button';
import { EmptyState } from './empty-state';

export function Skeleton({ rows = 4 }: { rows?: number }) {
  return (
    <div role="status" aria-label="Loading" className="divide-y motion-safe:animate-pulse">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="space-y-2 px-4 py-3.5">
          <div className="h-2.5 w-2/5 rounded bg-line" />
          <div className="h-2.5 w-1/4 rounded bg-subtle" />
        </div>
      ))}
    </div>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  rows?: number;
  children: (data: Data) => ReactNode;
}

/**
 * A query's loading and error states. Data that has arrived stays when a refresh fails, and the shell says how old it is.
 * It goes if the user may no longer see it.
 */
export function Loaded<Data>({ query, rows, children }: LoadedProps<Data>) {
  if (query.data !== undefined && !hasStatus(query.error, 403)) return children(query.data);
  if (query.errorUpdateCount === 0) return <Skeleton rows={rows} />;
  return (
    <EmptyState
      icon={CloudOff}
      tone="critical"
      title="This could not be loaded"
      detail={query.error?.message ?? 'Trying again…'}
    >
      <Button onClick={() => void query.refetch()}>Try again</Button>
    </EmptyState>
  );
}

import { Boxes } from 'lucide-react';
import { href, type Params } from '@/components/ui/href';
import { Total } from '@/components/ui/total';
import type { ClusterSummary } from '@/lib/contract/clusters';
import { CLUSTERS_PATH, MACHINE_SETS_PATH, STATE_LOOKS } from './looks';

const SHOWN = ['fighting', 'off-target', 'skewed', 'stale', 'opted-out', 'skipped'] as const;

interface ClusterTotalsProps {
  summary: ClusterSummary;
  counting?: 'clusters' | 'fields';
  /** Those of the list below, if there is one. */
  filters?: Params;
}

export function ClusterTotals({ summary, counting = 'clusters', filters }: ClusterTotalsProps) {
  const linkTo = (state: string | null) => ({
    href: href(counting === 'clusters' ? CLUSTERS_PATH : MACHINE_SETS_PATH, { ...filters, state }),
    isCurrent: filters?.state === state,
  });
  return (
    <ul
      aria-label={counting === 'clusters' ? 'Clusters by state' : 'Machine sets by state'}
      className="grid grid-cols-3 gap-px overflow-clip rounded-lg border bg-line xl:grid-cols-7"
    >
      <Total
        label={counting === 'clusters' ? 'Clusters' : 'All'}
        icon={Boxes}
        tone="neutral"
        value={summary.all[counting]}
        className="max-xl:col-span-3"
        {...linkTo(null)}
      />
      {SHOWN.map((state) => (
        <Total key={state} {...STATE_LOOKS[state]} value={summary.byState[state][counting]} {...linkTo(state)} />
      ))}
    </ul>
  );
}

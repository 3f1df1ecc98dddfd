import { useState } from 'react';
import type { Compared } from '@/components/api/attribution';
import { Badge } from '@/components/ui/badge';
import { CountLink } from '@/components/ui/count-link';
import { href } from '@/components/ui/href';
import { formatCount } from '@/lib/base/text/wording';
import type { Attribution, Breakdown, ComparedLabel } from '@/lib/contract/attribution';

const VALUES_SHOWN = 10;

const NAMES: Record<ComparedLabel, string> = { region: 'Region', image: 'Image', arch: 'Architecture' };

interface BreakdownProps {
  breakdown: Breakdown;
  attribution: Attribution;
  /** Null for a period, whose nodes may be gone, so that its numbers lead nowhere. */
  compared: Compared | null;
}

function Standing({ breakdown: { label }, attribution }: Omit<BreakdownProps, 'compared'>) {
  if (attribution.label === label || attribution.also.includes(label))
    return <Badge tone="critical">Follows this</Badge>;
  return attribution.candidates.includes(label) && <Badge tone="warning">Could be this</Badge>;
}

function ValueRow({
  label,
  counts,
  compared,
}: {
  label: ComparedLabel;
  counts: Breakdown['values'][number];
  compared: Compared | null;
}) {
  const { value, failing, passing } = counts;
  const { check, cause, facet, scope, platform } = compared ?? {};
  const rows = { cause, facet, scope, platform, [label === 'region' ? label : `label.${label}`]: value };
  return (
    <tr className="border-t">
      <th scope="row" className="truncate font-normal" title={value}>
        <bdi>{value}</bdi>
      </th>
      <td>
        <div
          role="img"
          aria-label={`${Math.round((100 * failing) / (failing + passing))}% fail`}
          className="ml-2 h-1.5 overflow-clip rounded-full bg-line"
        >
          {failing > 0 && (
            <div
              className="h-full min-w-0.5 bg-critical"
              style={{ width: `${(100 * failing) / (failing + passing)}%` }}
            />
          )}
        </div>
      </td>
      <td className="text-right">
        <CountLink
          count={failing}
          of="failing"
          href={check && href('/nodes', { ...rows, failing: check })}
          className="font-medium"
        />
      </td>
      <td className="text-right">
        <CountLink count={passing} of="passing" href={check && href('/nodes', { ...rows, passing: check })} />
      </td>
    </tr>
  );
}

/** Failing and passing nodes by one label's values, the highest failure rate first. */
export function BreakdownTable({ breakdown, attribution, compared }: BreakdownProps) {
  const [showsAll, setShowsAll] = useState(false);
  const { label, values, totalValues } = breakdown;
  if (values.length === 0) {
    return <p className="text-xs text-muted">No node gives its {NAMES[label].toLowerCase()}.</p>;
  }
  return (
    <div>
      <table aria-label={`Nodes by ${NAMES[label].toLowerCase()}`} className="w-full table-fixed [&_tr]:h-7">
        <thead className="text-xs text-muted">
          <tr>
            <th className="text-left font-medium whitespace-nowrap">
              <span className="mr-1">{NAMES[label]}</span> <Standing {...{ breakdown, attribution }} />
            </th>
            <th className="relative w-1/5">
              <span className="sr-only">Share</span>
            </th>
            <th className="w-14 text-right font-medium">Failing</th>
            <th className="w-15 text-right font-medium">Passing</th>
          </tr>
        </thead>
        <tbody className="text-left">
          {values.slice(0, showsAll ? undefined : VALUES_SHOWN).map((counts) => (
            <ValueRow key={counts.value} {...{ label, counts, compared }} />
          ))}
        </tbody>
      </table>
      {values.length > VALUES_SHOWN && (
        <p className="flex items-center gap-3 text-xs text-muted">
          <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)} className="link py-1">
            {showsAll ? 'Show fewer' : `Show ${values.length - VALUES_SHOWN} more`}
          </button>
          {showsAll && totalValues > values.length && `The worst ${values.length} of ${formatCount(totalValues)}`}
        </p>
      )}
    </div>
  );
}

import { CircleHelp, Power, Server, ServerOff } from 'lucide-react';
import { useBootStats } from '@/components/api/boots';
import { lastDay } from '@/components/boots/period';
import { formatSuccess } from '@/components/boots/wording';
import { SilentRegions } from '@/components/regions/silent-regions';
import { formatCorrectness } from '@/components/regions/wording';
import { SEVERITY_LOOKS, STATUS_LOOKS } from '@/components/ui/status';
import { useNow } from '@/components/ui/time';
import { Total } from '@/components/ui/total';
import type { Summary } from '@/lib/contract/summary';

function BootSuccess() {
  const all = useBootStats(lastDay(useNow())).data?.all;
  const value = all ? formatSuccess(all) : '…';
  return (
    <Total label="Booted, 24 h" icon={Power} tone="neutral" value={value} href="/boots" className="max-xl:col-span-3" />
  );
}

export function Totals({ summary }: { summary: Summary }) {
  const { openBySeverity, issuesByStatus, nodes, correctness, silent } = summary;
  return (
    <>
      <SilentRegions {...silent} />
      <ul
        aria-label="Totals"
        className="grid grid-cols-3 gap-px overflow-clip rounded-lg border bg-line xl:grid-cols-7"
      >
        <Total
          {...SEVERITY_LOOKS.critical}
          label="Critical issues"
          value={openBySeverity.critical}
          href="/issues?severity=critical"
        />
        <Total
          {...SEVERITY_LOOKS.warning}
          label="Warnings"
          value={openBySeverity.warning}
          href="/issues?severity=warning"
        />
        <Total
          {...STATUS_LOOKS.acknowledged}
          tone="neutral"
          value={issuesByStatus.acknowledged}
          href="/issues?status=acknowledged"
        />
        <Total
          label={silent.regions > 0 && correctness !== null ? 'Correct (reporting)' : 'Metadata correct'}
          icon={Server}
          tone="neutral"
          value={formatCorrectness(correctness)}
          href="/regions"
        />
        <Total label="Nodes wrong" icon={ServerOff} tone="neutral" value={nodes.wrong} href="/nodes?verdict=wrong" />
        <Total
          label="Nodes unknown"
          icon={CircleHelp}
          tone="neutral"
          value={nodes.unknown}
          href="/nodes?verdict=unknown"
        />
        <BootSuccess />
      </ul>
    </>
  );
}

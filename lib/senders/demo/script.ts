import { DAY_MS } from '@/lib/base/time';
import type { EntryInput } from '@/lib/contract/allowlist';
import type { Report } from '@/lib/contract/report';
import { etcdReports, openStackReports, runnerReports } from './boots';
import { controllerReports } from './clusters';
import { machineSetReports } from './machine-sets';
import { metadataReports } from './metadata';
import { rolloutReports } from './rollout';
import { ORPHAN_CHECK, RELEASE_REPOSITORY, earlierScans, latestScans } from './scans';
import { surveyReports } from './survey';
import { agoFrom } from './fleet';

/** All that the demo sends, in the order of these fields. */
export interface DemoScript {
  /** Oldest first, so that each finding is dated by the report that first showed it. */
  history: Report[];
  entries: EntryInput[];
  /** An entry is stale only once a scan has arrived after it. */
  latest: Report[];
  ack: { issue: Record<string, string>; note: string; comment: string };
}

const orphanPin = (key: string) => ({ check: `drift.${ORPHAN_CHECK}`, subject: RELEASE_REPOSITORY, key });

/** The same `now` gives the same script. Nothing in it lapses for 12 days. */
export function demoScript(now: number): DemoScript {
  const ago = agoFrom(now);
  const history = [
    metadataReports,
    surveyReports,
    openStackReports,
    runnerReports,
    etcdReports,
    rolloutReports,
    controllerReports,
    machineSetReports,
    earlierScans,
  ]
    .flatMap((story): Report[] => story(ago))
    .map((report) => ({ report, at: Date.parse(report.observedAt) }))
    .sort((a, b) => a.at - b.at)
    .map(({ report }) => report);
  return {
    history,
    entries: [
      {
        match: orphanPin('rescue_shell'),
        reason: 'Pulled by hand during a recovery, so no template reads it.',
        owner: 'release-team',
        expiresAt: ago(-120 * DAY_MS),
      },
      { match: orphanPin('legacy_dashboard'), reason: 'Kept until the old dashboard is gone.', owner: 'release-team' },
      {
        match: { check: 'metadata.reachable', scope: 'staging', region: 'ap-south-1' },
        reason: 'IMDS is switched off on these sandbox nodes on purpose.',
        owner: 'security-team',
        expiresAt: ago(-60 * DAY_MS),
      },
    ],
    latest: latestScans(ago),
    ack: {
      issue: { check: 'metadata.private-ip', scope: 'prod', region: 'eastus2' },
      note: 'Reported to Azure support. Services are being switched to the address from IMDS.',
      comment:
        'Support asks for sample nodes. IMDS has the right address on every one of them; only WireServer is wrong.',
    },
  };
}

// The gate for a pull request: it judges a scan that it does not store.
import { judgeScan, scanCheckId } from '@/lib/checks/scan';
import type { Match } from '@/lib/contract/allowlist';
import type { GateAnswer, ProposalQuery } from '@/lib/contract/gate';
import type { Services } from '@/lib/db/services';
import { mergeLabels } from '@/lib/ingest/labels';
import { compileMatch } from '@/lib/match';
import { findSubjectId } from '@/lib/queries/subjects';
import { normalizeLabels, withPlace, type Labels } from '@/lib/report/labels';
import type { ScanReport } from '@/lib/report/scan';
import { answerOf, findingReasons } from './answer';
import { notRun, unmetRequirements } from './requirements';

export async function gateProposal(
  { db, thresholds, now }: Services,
  report: ScanReport,
  query: ProposalQuery,
): Promise<GateAnswer> {
  const { subject } = report;
  const id = await findSubjectId(db, subject, normalizeLabels(report.labels).scope);
  const [stored, entries] = await Promise.all([
    id === undefined
      ? null
      : db.subject.findUnique({
          where: { id },
          select: { labels: true, findings: { where: { resolution: null }, select: { check: true, key: true } } },
        }),
    db.allowlistEntry.findMany({ where: { inForce: true }, select: { match: true } }),
  ]);
  const known = (stored?.labels ?? {}) as Labels;
  const labels = withPlace(mergeLabels(known, normalizeLabels(report.labels, known.platform)));
  const results = judgeScan(report, { thresholds, labels, openFindings: () => [] });

  const alreadyOpen = new Set(stored?.findings.map(({ check, key }) => `${check}\0${key}`));
  const allowlist = entries.map(({ match }) => compileMatch(match as Match));
  const added = [...results]
    .flatMap(([check, { failures }]) =>
      failures.map((each) => ({ ...each, check, subject, labels: { ...labels, ...each.labels } })),
    )
    .filter(({ check, key, severity }) => severity !== 'info' && !alreadyOpen.has(`${check}\0${key}`))
    .filter((finding) => !allowlist.some((covers) => covers(finding)));

  const runs = report.checks.map(({ name, status, message, passed }) => {
    const check = scanCheckId(name);
    const failed = results.get(check)?.failures.map(({ key }) => key) ?? [];
    return {
      check,
      status,
      message,
      observedAt: Date.parse(report.observedAt),
      judged: [...(passed ?? []), ...failed],
    };
  });
  const unmet = runs.length > 0 ? unmetRequirements(runs, query, now) : [notRun('The scan lists no check.')];
  return answerOf([...unmet, ...findingReasons(added, added.length)]);
}

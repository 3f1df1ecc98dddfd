// The gate on what is stored for a subject.
import { inState } from '@/lib/allowlist/list';
import { plural } from '@/lib/base/text/wording';
import { CLOCK_CHECK } from '@/lib/checks/clock';
import { OFF_TARGET } from '@/lib/checks/controller';
import type { Match } from '@/lib/contract/allowlist';
import type { GateAnswer, GateQuery, GateReason } from '@/lib/contract/gate';
import { compileRunMatch, describeMatch } from '@/lib/contract/match';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import { withPlace, type Labels } from '@/lib/contract/report/labels';
import type { ScanCheck, Subject } from '@/lib/db/generated/client';
import type { Services, Work } from '@/lib/db/services';
import { join, rowsOf, sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { unfinishedIn } from '@/lib/fleet/clusters/parts';
import { matching, withListed } from '@/lib/fleet/clusters/rows';
import { findSubjectId } from '@/lib/fleet/find-subject';
import type { Tracking } from '@/lib/fleet/subject';
import { answerOf, findingReasons, FINDINGS_LISTED } from './answer';
import { notRun, tooOld, unmetRequirements, type Run } from './requirements';

type Scanned = Subject & { scanChecks: ScanCheck[] };

/** A sender's clock skew that was corrected does not block: it changes no result, and no code change could fix it. */
const CORRECTED_CLOCK = { check: CLOCK_CHECK, cause: 'skewed' };

async function blockingFindings({ tx }: Work, { id }: Subject) {
  const where = {
    subjectId: id,
    resolution: null,
    severity: { not: 'info' as const },
    entryIds: { isEmpty: true },
    NOT: CORRECTED_CLOCK,
  };
  const listed = await tx.finding.findMany({
    where,
    orderBy: [{ severity: 'asc' }, { id: 'asc' }],
    take: FINDINGS_LISTED,
  });
  const said = listed.map((finding) => ({ ...finding, evidence: finding.evidence as object }));
  return findingReasons(said, await tx.finding.count({ where }));
}

async function runsOf({ tx }: Work, { id, scanChecks }: Scanned, withKeys: boolean): Promise<Run[]> {
  const open = withKeys
    ? await tx.finding.findMany({
        where: { subjectId: id, resolution: null },
        select: { check: true, key: true, target: true, lastSeen: true },
      })
    : [];
  return scanChecks.map(({ check, target, labels, status, everySeconds, observedAt, passed }) => {
    const failed = open.filter((each) => each.check === check && each.target === target && each.lastSeen >= observedAt);
    return {
      check,
      status,
      labels: labels as Labels,
      everySeconds,
      observedAt: observedAt.getTime(),
      judged: [...(passed as string[]), ...failed.map(({ key }) => key)],
    };
  });
}

async function missingRuns(work: Work, subject: Scanned, query: GateQuery): Promise<GateReason[]> {
  const runs = await runsOf(work, subject, query.require?.includes(':') ?? false);
  const limits = { ...query, thresholds: work.thresholds, now: work.now };
  const unmet = unmetRequirements(runs, limits);
  if (runs.length > 0 || unmet.length > 0) {
    const link = `/drift?${new URLSearchParams({ subject: subject.key, scope: subject.scope })}`;
    return unmet.map((message) => notRun(message, link));
  }
  // With no scan check to require, a cluster or a node is judged by its findings, as long as it has been heard from.
  const { newest, inProgress, promises = {} } = subject.tracking as Tracking;
  if (subject.lastSeen === null || newest?.scan || inProgress?.scan)
    return [notRun(`No check has run on ${subject.key}.`)];
  const [everySeconds] = Object.values(promises).flatMap((promised) => promised?.everySeconds ?? []);
  const last = { observedAt: subject.lastSeen.getTime(), everySeconds };
  return tooOld(`The last report of ${subject.key}`, last, limits).map((message) => notRun(message));
}

const missingParts = ({ key, scope, tracking }: Subject) =>
  unfinishedIn((tracking as Tracking).parts).map(({ count, missing }) =>
    notRun(
      `Only ${count - missing.length} of the ${count} parts of a report on ${key} have arrived. Send it again.`,
      `/clusters?${new URLSearchParams({ subject: key, scope })}`,
    ),
  );

/** The states in which a boot image is not known to be right, though it may have no finding. */
const UNJUDGED = {
  unknown: (key: string, sets: string) =>
    `The reports on ${key} do not show whether the boot image of ${sets} is right. ` +
    'Include the ConfigMap coreos-bootimages and the MachineConfiguration.',
  'off-target': (key: string, sets: string) =>
    `In the last report on ${key}, the boot image of ${sets} is off its target. ` +
    'Report again once the controller has had time to update it.',
};

async function unjudgedImages(work: Work, { id, key, scope }: Subject): Promise<GateReason[]> {
  const states = ['unknown', 'off-target'] as const;
  const columns = states.map((state) => sql`count(*) FILTER (WHERE ${matching({ state: [state] })})`);
  // A finding speaks for itself, and may be allowlisted.
  const [row] = await rowsOf<{ counts: number[] }>(
    work.tx,
    sql`${withListed(work, { subject: key })} SELECT json_build_array(${join(columns)}) AS counts FROM listed
      WHERE id = ${id} AND field = ${BOOT_IMAGE} AND NOT EXISTS (
        SELECT FROM findings f WHERE f.subject_id = listed.id AND f.resolution IS NULL
          AND f.check_id = ${OFF_TARGET} AND f.key = listed.resource || '#' || listed.field)`,
  );
  return states.flatMap((state, index) => {
    const count = row?.counts[index];
    const page = `/clusters/machine-sets?${new URLSearchParams({ subject: key, scope, state })}`;
    return count ? notRun(UNJUDGED[state](key, plural(count, 'machine set')), page) : [];
  });
}

/** The stale entries that once covered a finding of the subject, for a check that it still runs. */
async function staleEntries(work: Work, { id: subjectId, key, labels, scanChecks }: Scanned): Promise<GateReason[]> {
  const runs = scanChecks
    .filter(({ completedAt }) => completedAt !== null)
    .map(({ check }) => ({ check, subject: key, labels: withPlace(labels as Labels), keys: 'all' as const }));
  const stale = await work.tx.allowlistEntry.findMany({
    where: { ...inState('stale', work), coveredSubjects: { has: subjectId } },
    orderBy: { id: 'asc' },
  });
  return stale
    .filter(({ match }) => runs.some(compileRunMatch(match as Match)))
    .map(({ id, match, source }) => ({
      type: 'stale-entry',
      message: `Allowlist entry ${id} (${describeMatch(match as Match)}) matches nothing. Remove it${source ? ` from ${source}` : ''}.`,
      link: '/allowlist?state=stale',
    }));
}

async function reasonsFor(work: Work, query: GateQuery): Promise<GateReason[]> {
  const id = await findSubjectId(work.tx, query.subject, query.scope);
  const subject = id && (await work.tx.subject.findUnique({ where: { id }, include: { scanChecks: true } }));
  if (!subject) return [notRun(`${query.subject} has reported nothing. Check the subject's spelling.`)];
  if (subject.retiredAt) return [notRun(`${query.subject} is retired, and has reported nothing since.`)];
  return [
    ...(await missingRuns(work, subject, query)),
    ...missingParts(subject),
    ...(await unjudgedImages(work, subject)),
    ...(await staleEntries(work, subject)),
    ...(await blockingFindings(work, subject)),
  ];
}

/** Reads one snapshot, so that a scan that lands meanwhile is seen whole or not at all. */
export const gateSubject = async (services: Services, query: GateQuery): Promise<GateAnswer> =>
  answerOf(await inTransaction(services, (work) => reasonsFor(work, query), { isolationLevel: 'RepeatableRead' }));

import type { Reach } from '@/lib/contract/subjects';
import { recordAudit } from '@/lib/db/audit';
import { lockAllFindings } from '@/lib/db/locks';
import type { Acting, Services, Work } from '@/lib/db/services';
import { sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { allOpenFindingsOf, resolveFinding } from '@/lib/ingest/findings';
import { retire } from '@/lib/ingest/lifetime';
import { compileMatch, namesFindings, normalizeMatch } from '@/lib/match';
import type { Match } from '@/lib/match/schema';
import { FINDINGS } from '@/lib/queries/findings';
import { coversOpenFinding, coversScanCheck, coversSubject } from '@/lib/queries/match';
import { changeEach } from './subjects';

const retireSubjects = (context: Work, match: Match) =>
  changeEach(
    context,
    sql`SELECT id FROM subjects s WHERE retired_at IS NULL AND ${coversSubject(match)}`,
    (work, subject) => retire(work, subject, 'retired', context.now),
  );

/** A retired check is no longer expected to run, and its scans from before now are stale. */
const retireScanChecks = ({ tx, now }: Work, match: Match) => tx.$executeRaw`
  WITH gone AS (
    DELETE FROM scan_checks c USING subjects s WHERE s.id = c.subject_id AND ${coversScanCheck(match)}
    RETURNING subject_id, check_id)
  UPDATE subjects SET tracking = jsonb_set(tracking, '{retiredChecks}', coalesce(tracking -> 'retiredChecks', '{}') || checks)
  FROM (SELECT subject_id, jsonb_object_agg(check_id, ${now}::bigint) AS checks FROM gone GROUP BY subject_id) retired
  WHERE id = subject_id`;

async function retireFindings(context: Work, match: Match): Promise<Reach> {
  const covers = compileMatch(match);
  const selectIds = sql`SELECT DISTINCT f.subject_id AS id FROM ${FINDINGS} WHERE ${coversOpenFinding(match)}`;
  const { findings } = await changeEach(context, selectIds, (work, subject) => {
    const covered = allOpenFindingsOf(subject).filter(covers);
    for (const finding of covered) resolveFinding(work, subject, finding, 'retired', context.now);
    return covered.length;
  });
  if (!('key' in match || 'cause' in match)) await retireScanChecks(context, match);
  return { subjects: 0, findings };
}

/** Retires subjects, or only findings where the match names a check, a cause or a key. */
export const retireMatching = (services: Acting<Services>, given: Match): Promise<Reach> =>
  inTransaction(services, async (work) => {
    await lockAllFindings(work.tx);
    const match = normalizeMatch(given);
    const retired = await (namesFindings(match) ? retireFindings : retireSubjects)(work, match);
    await recordAudit(work, { action: 'subjects.retire', target: 'subjects', after: { match, ...retired } });
    return retired;
  });

import type { Reach } from '@/lib/contract/subjects';
import { recordAudit } from '@/lib/db/audit';
import { lockAllFindings } from '@/lib/db/locks';
import type { Acting, Services, Work } from '@/lib/db/services';
import { bigintArray, rowsOf, sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { allOpenFindingsOf, resolveFinding } from '@/lib/ingest/findings';
import { retire } from '@/lib/ingest/lifetime';
import { endPromise } from '@/lib/ingest/promises';
import { RUN_ID } from '@/lib/ingest/scan-checks';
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

/** A retired run is no longer expected, and its scans from before now are stale. */
async function retireRuns(context: Work, match: Match, target: string | undefined) {
  const gone = await rowsOf<{ id: number; run: string }>(
    context.tx,
    sql`
      DELETE FROM scan_checks c USING subjects s
      WHERE s.id = c.subject_id AND ${coversScanCheck(match)} AND c.target = coalesce(${target ?? null}::text, c.target)
      RETURNING s.id, ${RUN_ID} AS run`,
  );
  await changeEach(
    context,
    sql`SELECT DISTINCT unnest(${bigintArray(gone.map(({ id }) => id))}) AS id`,
    (work, subject) => {
      for (const { run } of gone.filter(({ id }) => id === subject.id)) {
        (subject.tracking.retiredChecks ??= {})[run] = context.now;
        endPromise(work, subject, 'scan', run, 'retired', context.now);
      }
      work.touched.add(subject);
      return 0;
    },
  );
}

async function retireFindings(context: Work, match: Match, target?: string): Promise<Reach> {
  const covers = compileMatch(match);
  const selectIds = sql`SELECT DISTINCT f.subject_id AS id FROM ${FINDINGS} WHERE ${coversOpenFinding(match)}`;
  const { findings } = await changeEach(context, selectIds, (work, subject) => {
    const covered = allOpenFindingsOf(subject).filter(
      (each) => covers(each) && each.target === (target ?? each.target),
    );
    for (const finding of covered) resolveFinding(work, subject, finding, 'retired', context.now);
    return covered.length;
  });
  if (!('key' in match || 'cause' in match)) await retireRuns(context, match, target);
  return { subjects: 0, findings };
}

/** Retires subjects, or only findings where the match names a check, a cause or a key. */
export const retireMatching = (services: Acting<Services>, given: Match, target?: string): Promise<Reach> =>
  inTransaction(services, async (work) => {
    await lockAllFindings(work.tx);
    const match = normalizeMatch(given);
    const retired = await (namesFindings(match) ? retireFindings(work, match, target) : retireSubjects(work, match));
    await recordAudit(work, { action: 'subjects.retire', target: 'subjects', after: { match, target, ...retired } });
    return retired;
  });

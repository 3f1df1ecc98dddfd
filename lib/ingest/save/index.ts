import type { RawTx } from '@/lib/db/client';
import { failingChecksOf, verdictOf } from '../kinds/node';
import { nextDeadline } from '../lifetime';
import { reviewSteady } from '../repeats/steady';
import type { Workset } from '../workset';
import { saveAudit } from './audit';
import { saveCohorts } from './cohorts';
import { applyAllowlist, saveEntryCounts } from './entries';
import { saveFindings } from './findings';
import { findIssues, saveIssues } from './issues';
import { createMissingRegions, saveRegions } from './regions';
import { saveSubjects } from './subjects';

/** Writes what changed, in the order of lib/db/locks.ts and in a number of statements that no batch size changes. */
export async function saveWorkset(tx: RawTx, work: Workset) {
  for (const subject of work.touched) {
    subject.verdict = verdictOf(subject);
    subject.failing = failingChecksOf(subject);
    subject.regionId = subject.verdict && work.regionOf(subject.labels).id;
    subject.dueAt = nextDeadline(work, subject);
    reviewSteady(subject);
  }
  const changes = work.steps.flatMap((step) => step.changes);
  await createMissingRegions(tx, work);
  await saveSubjects(tx, [...work.touched]);
  const scannedEntries = await applyAllowlist(tx, changes, work.scanRuns);
  await saveFindings(tx, changes, await findIssues(tx, work));
  await saveAudit(tx, work);
  // Every commit needs the same few counters, so they come last, and are held for the shortest time.
  await saveRegions(tx, work);
  await saveCohorts(tx, work.touched);
  await saveIssues(tx, work);
  await saveEntryCounts(tx, changes, scannedEntries, work.now);
}

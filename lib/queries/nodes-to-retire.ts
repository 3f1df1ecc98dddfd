import type { RetirePreview } from '@/lib/contract/nodes';
import type { Tx } from '@/lib/db/client';
import { rowsOf, sql } from '@/lib/db/sql';
import { namesFindings } from '@/lib/match';
import type { Match } from '@/lib/match/schema';
import { FINDINGS } from './findings';
import { coversOpenFinding, coversSubject } from './match';

const SAMPLE_SIZE = 5;

/** What `retireMatching` would do now. The counts are exact, since a person decides by them. */
export async function previewRetirement(db: Tx, match: Match): Promise<RetirePreview> {
  const isOfFindings = namesFindings(match);
  const subjects = isOfFindings ? sql`false` : sql`s.retired_at IS NULL AND ${coversSubject(match)}`;
  const findings = isOfFindings ? coversOpenFinding(match) : sql`f.resolution IS NULL AND ${subjects}`;
  const [[counts], sample] = await Promise.all([
    rowsOf<Omit<RetirePreview, 'sample'>>(
      db,
      sql`SELECT count(*) AS subjects, count(s.region_id) AS nodes,
          (SELECT count(*) FROM ${FINDINGS} WHERE ${findings}) AS findings
        FROM subjects s WHERE ${subjects}`,
    ),
    rowsOf<RetirePreview['sample'][number]>(
      db,
      // What is not a node comes first: it is the likeliest surprise.
      sql`SELECT s.key AS subject, s.name FROM subjects s WHERE ${subjects}
        ORDER BY s.region_id IS NOT NULL, s.id DESC LIMIT ${SAMPLE_SIZE}`,
    ),
  ]);
  return { subjects: 0, nodes: 0, findings: 0, ...counts, sample };
}

// The SQL twin of lib/match, for work over many rows. A test holds the two against each other.
import { allOf, escapeLike, join, sql, type Sql } from '@/lib/db/sql';
import { isFindingField, normalizeMatch, patternsOf, type FindingField } from '@/lib/match';
import type { Match } from '@/lib/match/schema';
import { withPlace } from '@/lib/report/labels';

const FINDING_COLUMNS: Record<FindingField, Sql> = {
  check: sql`f.check_id`,
  cause: sql`f.cause`,
  subject: sql`s.key`,
  key: sql`f.key`,
};

const fits = (column: Sql, pattern: string) =>
  pattern.includes('*') ? sql`${column} LIKE ${escapeLike(pattern).replaceAll('*', '%')}` : sql`${column} = ${pattern}`;

const matchOn = (match: Match, columnOf: (name: string) => Sql) =>
  allOf(
    Object.entries(normalizeMatch(match)).map(([name, value]) => {
      const alternatives = patternsOf(value).map((pattern) => fits(columnOf(name), pattern));
      return sql`(${join(alternatives, ' OR ')})`;
    }),
  );

/** A condition on `findings f` joined with `subjects s`. */
export const coversOpenFinding = (match: Match) =>
  sql`f.resolution IS NULL AND ${matchOn(match, (name) => (isFindingField(name) ? FINDING_COLUMNS[name] : sql`f.labels ->> ${name}::text`))}`;

/** A label of `subjects s`, with the default of a place that was never given. */
export const subjectLabel = (name: string) =>
  sql`(${JSON.stringify(withPlace({}))}::jsonb || s.labels) ->> ${name}::text`;

const subjectColumn = (name: string) => (name === 'subject' ? sql`s.key` : subjectLabel(name));

/** A condition on `subjects s`, for a match of `subject` and labels. */
export const coversSubject = (match: Match) => matchOn(match, subjectColumn);

/** A condition on `scan_checks c` joined with `subjects s`, for a match of `check`, `subject` and labels. */
export const coversScanCheck = (match: Match) =>
  matchOn(match, (name) =>
    name === 'check'
      ? sql`c.check_id`
      : name === 'subject'
        ? sql`s.key`
        : sql`coalesce(c.labels ->> ${name}::text, ${subjectLabel(name)})`,
  );

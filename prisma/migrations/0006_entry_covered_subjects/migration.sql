-- AlterTable
ALTER TABLE "allowlist_entries" ADD COLUMN     "covered_subjects" BIGINT[] DEFAULT ARRAY[]::BIGINT[];

-- A resolved finding has forgotten its entries, so the matches are tried again: on the open findings, and on those that
-- resolved since the entry was made. The hour allows for a scan being dated before it arrives.
WITH patterns AS MATERIALIZED (
  SELECT e.id, m.key AS name, value, replace(regexp_replace(value, '([\\%_])', '\\\1', 'g'), '*', '%') AS pattern
  FROM (SELECT id, '{"key": "*"}' || match::jsonb AS conditions FROM allowlist_entries) e,
    jsonb_each(e.conditions) AS m(key, given), jsonb_array_elements_text('[]' || m.given) AS value
), conditions AS MATERIALIZED (
  SELECT id, jsonb_object_agg(name, patterns) AS patterns
  FROM (SELECT id, name, jsonb_agg(pattern) AS patterns FROM patterns GROUP BY 1, 2) named GROUP BY 1
), found AS MATERIALIZED (
  SELECT f.subject_id, f.key, f.resolved_at,
    f.labels || jsonb_build_object('check', f.check_id, 'cause', f.cause, 'subject', s.key, 'key', f.key) AS fields
  FROM findings f JOIN subjects s ON s.id = f.subject_id
  WHERE starts_with(f.check_id, 'drift.') AND f.resolution IS NOT NULL
), candidates AS (
  SELECT p.id, f.* FROM patterns p JOIN found f ON f.key = p.value WHERE p.name = 'key' AND strpos(p.value, '*') = 0
  UNION ALL
  SELECT p.id, f.* FROM patterns p JOIN found f ON f.key LIKE p.pattern WHERE p.name = 'key' AND strpos(p.value, '*') > 0
), covered AS (
  SELECT unnest(entry_ids) AS id, subject_id FROM findings WHERE starts_with(check_id, 'drift.')
  UNION
  SELECT id, subject_id FROM candidates JOIN conditions USING (id) JOIN allowlist_entries e USING (id)
  WHERE resolved_at > e.created_at - interval '1 hour' AND NOT EXISTS (
    SELECT FROM jsonb_each(patterns) AS c(name, given)
    WHERE NOT coalesce(fields ->> name LIKE ANY(ARRAY(SELECT jsonb_array_elements_text(given))), false))
  UNION
  -- Its findings may have been deleted since, but one that has matched and names one subject can only have covered that.
  SELECT e.id, s.id FROM allowlist_entries e JOIN subjects s ON '[]' || (e.match::jsonb -> 'subject') = jsonb_build_array(s.key)
  WHERE e.last_matched_at > e.created_at
)
UPDATE allowlist_entries e SET covered_subjects = c.subjects
FROM (SELECT id, array_agg(subject_id) AS subjects FROM covered GROUP BY 1) c WHERE c.id = e.id;

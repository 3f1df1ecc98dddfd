ALTER TABLE "issues" ADD COLUMN "endings" "issue_resolution"[] DEFAULT ARRAY[]::"issue_resolution"[],
ADD COLUMN "facet" TEXT NOT NULL DEFAULT '';

UPDATE issues i SET facet = coalesce((SELECT facet FROM findings WHERE issue_id = i.id LIMIT 1), '')
WHERE check_id LIKE 'controller.%';

-- Each unit's family, as lib/checks/boot/unit-family.ts had it when this was written.
UPDATE findings f SET facet = names.family
FROM (
  SELECT DISTINCT ON (key) key, coalesce(regexp_replace(key, pattern, shown), key) AS family
  FROM (SELECT DISTINCT key FROM findings WHERE check_id = 'boot.units') keys
    LEFT JOIN (VALUES
      (1, '^([^@]+)@\d+-(?:\d+-)?[\da-f.:]+:\d+-[\da-f.:]+:\d+\.service$', '\1@*.service'),
      (2, '^(sshd?|systemd-[a-z-]+|polkit-agent-helper|[a-z]+-coredump-[a-z]+)@\d+-(?:\d+-)?(?:[\d_]+-\d+|unknown)\.service$', '\1@*.service'),
      (3, '^session-c?\d+\.scope$', 'session-*.scope'),
      (4, '^(user|user-runtime-dir)@\d+\.service$', '\1@*.service'),
      (5, '^(user|run-user)-\d+\.(slice|mount)$', '\1-*.\2'),
      (6, '^run-(?:r[\da-f]{32}|u\d+|p\d+-i[\d.]+)\.([a-z]+)$', 'run-*.\1'),
      (7, '^run-(?:r[\da-f]+|\d+)\.scope$', 'run-*.scope'),
      (8, '^(app-(?:gnome|glib|flatpak)-.+)-\d+\.scope$', '\1-*.scope'),
      (9, '^(.+[-.])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.scope$', '\1*.scope'),
      (10, '^(.+-kubelet-pods-)[\da-f]{8}\\x2d.+\.mount$', '\1*.mount'),
      (11, '^(kubepods-(?:[a-z]+-)?pod)[\da-f_]{32,36}\.slice$', '\1*.slice'),
      (12, '^(run-docker-netns-|run-netns-(?:cni|netns)\\x2d)[\da-f\\x]{12,}\.mount$', '\1*.mount'),
      (13, '^(.+-)[\da-f]{64}(-[a-z-]+)?\.(scope|mount)$', '\1*\2.\3'),
      (14, '^[\da-f]{64}(?:-startup)?(?:-[\da-f]+)?\.(service|timer)$', '*.\1')
    ) rules (place, pattern, shown) ON key ~ pattern
  ORDER BY key, place
) names
WHERE f.check_id = 'boot.units' AND f.key = names.key;

-- What becomes an issue: one unit's findings in one stored issue. They are all warnings.
CREATE TEMPORARY TABLE parts AS
SELECT i.id AS whole, NULL::int AS id, f.facet, count(*) OVER (PARTITION BY i.id) > 1 AS is_split,
  count(*) AS findings, count(*) FILTER (WHERE f.resolution IS NULL) AS open,
  count(*) FILTER (WHERE f.resolution IS NULL AND cardinality(f.entry_ids) > 0) AS allowlisted,
  min(f.first_seen) AS first_seen, max(f.last_seen) AS last_seen,
  coalesce(min(f.opened_at) FILTER (WHERE f.resolution IS NULL),
    min(f.opened_at) FILTER (WHERE f.resolved_at > i.opened_at), max(f.opened_at)) AS opened_at,
  CASE WHEN every(f.resolution IS NOT NULL) THEN max(f.resolved_at) END AS resolved_at,
  (array_agg(f.resolution::text::issue_resolution ORDER BY f.resolved_at DESC NULLS FIRST))[1] AS resolution,
  -- An ack is for the units that were failing when it was given. One with an end also covers their return.
  coalesce(bool_or(CASE WHEN i.ack_until IS NULL THEN f.opened_at ELSE f.first_seen END <= acked_at
    AND (i.ack_until IS NOT NULL OR coalesce(f.resolved_at > acked_at, true))), false) AS is_acked,
  i.ack AS given_ack, i.ack_until AS given_until
FROM issues i JOIN findings f ON f.issue_id = i.id, to_timestamp((i.ack ->> 'at')::bigint / 1000.0) AS acked_at
WHERE i.check_id = 'boot.units' GROUP BY i.id, f.facet;

-- The findings that an ack was given for may be gone. It then goes to the unit that has failed for longest.
UPDATE parts SET is_acked = true WHERE (whole, facet) IN (
  SELECT whole, (array_agg(facet ORDER BY first_seen, facet))[1] FROM parts WHERE jsonb_typeof(given_ack) = 'object'
  GROUP BY whole HAVING NOT bool_or(is_acked));

-- The most pressing part keeps the id, so that no link or alert comes to stand for something that is over.
UPDATE parts SET id = whole WHERE (whole, facet) IN (
  SELECT DISTINCT ON (whole) whole, facet FROM parts
  ORDER BY whole, open > allowlisted DESC, open > 0 DESC, resolved_at DESC, is_acked DESC, first_seen, facet);
UPDATE parts SET id = nextval('issues_id_seq') WHERE id IS NULL;
CREATE INDEX ON parts (whole, facet);
ANALYZE parts;

INSERT INTO issues (id, group_key, title, check_id, cause, scope, platform, region, severity, assignee, first_seen,
  opened_at, last_seen)
SELECT p.id, p.id::text, '', check_id, cause, scope, platform, region, severity, assignee, p.first_seen, p.opened_at,
  p.last_seen
FROM parts p JOIN issues i ON i.id = p.whole WHERE p.id <> p.whole;

UPDATE findings f SET issue_id = p.id FROM parts p WHERE f.issue_id = p.whole AND f.facet = p.facet AND p.id <> p.whole;

-- The key and the title of lib/issues/grouping.ts.
UPDATE issues i SET facet = p.facet,
  title = p.facet || CASE cause WHEN 'bind-address' THEN ' cannot bind to its address' ELSE ' failed at boot' END,
  group_key = translate(encode(sha256(convert_to(
    array_to_json(ARRAY[check_id, scope, cause, platform, region, p.facet])::text, 'UTF8')), 'base64'), '+/=', '-_')
FROM parts p WHERE p.id = i.id;

UPDATE issues i SET open_findings = open, allowlisted_findings = allowlisted, announced_findings = size,
  tally = jsonb_build_object('asking', jsonb_build_object('warning', open - allowlisted),
    'allowlisted', jsonb_build_object('warning', allowlisted)),
  status = standing::issue_status,
  rank = (array_position(ARRAY['open', 'acknowledged', 'allowlisted', 'resolved'], standing) - 1) * 3 + 1,
  ack = CASE WHEN keeps_ack THEN
    jsonb_set(given_ack, '{openFindings}', to_jsonb(least((given_ack ->> 'openFindings')::int, size))) END,
  ack_until = CASE WHEN keeps_ack THEN given_until END,
  first_seen = p.first_seen, opened_at = p.opened_at, last_seen = p.last_seen, resolved_at = p.resolved_at,
  resolution = p.resolution,
  trend = (
    SELECT coalesce(jsonb_agg(jsonb_build_array(hour * 3600000, total) ORDER BY hour), '[]') FROM (
      SELECT greatest(hour, last - 24) AS hour, sum(sum(change)) OVER (ORDER BY greatest(hour, last - 24)) AS total
      FROM (
        SELECT hour, change, max(hour) OVER () AS last
        FROM findings f, LATERAL (VALUES (f.opened_at, 1), (f.resolved_at, -1)) turn(at, change),
          CAST(floor(extract(epoch FROM at) / 3600) AS bigint) AS hour
        WHERE f.issue_id = p.id AND at IS NOT NULL
      ) turns GROUP BY 1
    ) hours)
FROM parts p,
  LATERAL (SELECT is_acked AND (open > 0 OR given_until IS NOT NULL), coalesce(nullif(open, 0), findings)) k(keeps_ack, size),
  LATERAL (SELECT CASE WHEN open = 0 THEN 'resolved' WHEN open = allowlisted THEN 'allowlisted'
    WHEN keeps_ack THEN 'acknowledged' ELSE 'open' END) s(standing)
WHERE p.id = i.id AND is_split;

-- A new issue's timeline has its own opening and end, and all that people said and did.
INSERT INTO issue_events (issue_id, at, type, actor, detail)
SELECT p.id, e.at, e.type, e.actor, e.detail FROM parts p, LATERAL (
  SELECT 0 AS place, p.opened_at AS at, 'opened' AS type, NULL AS actor,
    jsonb_build_object('severity', 'warning', 'openFindings', greatest(1,
      (SELECT count(*) FROM findings WHERE issue_id = p.id AND opened_at = p.opened_at))) AS detail
  UNION ALL
  SELECT 1, p.resolved_at, 'resolved', NULL,
    jsonb_build_object('severity', 'warning', 'openFindings', 0, 'resolution', p.resolution) WHERE p.open = 0
  UNION ALL
  SELECT id + 1, at, type, actor, detail FROM issue_events WHERE issue_id = p.whole
    AND type IN ('commented', 'acknowledged', 'unacknowledged', 'ack-lapsed', 'assigned', 'unassigned')
) e WHERE p.id <> p.whole ORDER BY p.id, e.at, e.place;

-- A destination knows of each part what it knew of the whole, so the split is no news. An Alertmanager is left to
-- find the new issues, since it must hold an alert for each that is open.
INSERT INTO notification_threads (destination_id, issue_id, status, severity, following, cause_id, due_at)
SELECT t.destination_id, p.id, CASE WHEN p.open = p.allowlisted THEN 'allowlisted' ELSE t.status END, t.severity, following,
  (SELECT max(id) FROM issue_events WHERE issue_id = p.id AND type IN ('opened', 'ack-lapsed', 'unacknowledged')), due_at
FROM parts p JOIN notification_threads t ON t.issue_id = p.whole JOIN notification_destinations d ON d.id = t.destination_id
WHERE p.id <> p.whole AND p.open > 0 AND d.type <> 'alertmanager';

-- A unit that another's ack was hiding is news, once.
WITH lapsed AS (
  INSERT INTO issue_events (issue_id, at, type, detail)
  SELECT p.id, now(), 'ack-lapsed',
    jsonb_build_object('by', given_ack -> 'by', 'reason', CASE WHEN is_acked THEN 'resolved' ELSE 'other-unit' END)
  FROM parts p JOIN issues i ON i.id = p.id WHERE is_split AND jsonb_typeof(given_ack) = 'object' AND i.ack IS NULL
  RETURNING issue_id
)
INSERT INTO notification_outbox (destination_id, issue_id, asked)
SELECT d.id, i.id, true FROM lapsed JOIN issues i ON i.id = issue_id AND i.status = 'open', notification_destinations d;

DROP TABLE parts;

-- The ways in which each issue's findings have left it since it opened, as far as they are still stored.
UPDATE issues SET endings = ways.endings FROM (
  SELECT id, array_agg(way ORDER BY at) AS endings FROM (
    SELECT id, way, max(at) AS at FROM (
      SELECT i.id, f.resolution::text::issue_resolution AS way, f.resolved_at AS at
      FROM issues i JOIN findings f ON f.issue_id = i.id AND f.resolved_at > i.opened_at
      UNION ALL
      SELECT id, resolution, 'infinity' FROM issues WHERE resolution IS NOT NULL
    ) every_way GROUP BY id, way
  ) latest GROUP BY id
) ways WHERE ways.id = issues.id;

-- An issue was called fixed if only its last finding was.
UPDATE issues SET resolution = endings[cardinality(endings) - 1] WHERE resolution = 'fixed' AND cardinality(endings) > 1;
UPDATE issue_events e SET detail = detail || jsonb_build_object('resolution', i.resolution, 'endings', i.endings)
FROM issues i WHERE i.resolution IS NOT NULL AND cardinality(i.endings) > 1
  AND e.id = (SELECT max(id) FROM issue_events WHERE issue_id = i.id AND type = 'resolved');

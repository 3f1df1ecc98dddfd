-- DropIndex
DROP INDEX "findings_subject_id_check_id_key_key";

-- AlterTable
ALTER TABLE "findings" ADD COLUMN     "target" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "scan_checks" DROP CONSTRAINT "scan_checks_pkey",
ADD COLUMN     "every_seconds" DOUBLE PRECISION,
ADD COLUMN     "format" TEXT,
ADD COLUMN     "labels" JSONB NOT NULL DEFAULT '{}',
ADD COLUMN     "sample" JSONB,
ADD COLUMN     "target" TEXT NOT NULL DEFAULT '',
ADD CONSTRAINT "scan_checks_pkey" PRIMARY KEY ("subject_id", "check_id", "target");

-- CreateIndex
CREATE UNIQUE INDEX "findings_subject_id_check_id_key_target_key" ON "findings"("subject_id", "check_id", "key", "target");

-- A stored run's labels were merged into its subject's, so its target is unknown, and those labels are the best guess.
-- The first run that may be the same takes over its row and its open findings.
UPDATE findings SET target = '?' WHERE check_id LIKE 'drift.%' AND resolution IS NULL;

UPDATE scan_checks c SET target = '?', labels = s.labels - 'scope',
  format = CASE
    WHEN c.tool IN ('argocd', 'junit', 'kola') THEN c.tool
    WHEN c.tool = 'terraform' THEN 'terraform-plan'
    WHEN c.tool = 'check-drift' THEN 'osism-drift'
    -- A SARIF check is named after its tool.
    WHEN strpos(c.tool, split_part(substr(c.check_id, 7), '/', 1)) > 0 THEN 'sarif' END,
  every_seconds = CASE WHEN s.tracking #> '{promises,scan,checks}' @> to_jsonb(substr(c.check_id, 7))
    THEN (s.tracking #>> '{promises,scan,everySeconds}')::float8 END
FROM subjects s WHERE s.id = c.subject_id;

-- A subject's one promise of a scan becomes one for each run that made it.
UPDATE subjects s SET tracking = jsonb_set(tracking, '{promises}', ((tracking -> 'promises') - 'scan') || (
  SELECT jsonb_object_agg('scan ? ' || check_id, ((tracking #> '{promises,scan}') - 'checks')
    || jsonb_build_object('run', jsonb_build_object('id', '? ' || check_id, 'name', check_id)))
  FROM scan_checks WHERE subject_id = s.id AND every_seconds IS NOT NULL))
WHERE id IN (SELECT subject_id FROM scan_checks WHERE every_seconds IS NOT NULL);

UPDATE subjects SET tracking = jsonb_set(tracking, '{retiredChecks}',
  (SELECT jsonb_object_agg('? ' || key, value) FROM jsonb_each(tracking -> 'retiredChecks')))
WHERE tracking -> 'retiredChecks' <> '{}';

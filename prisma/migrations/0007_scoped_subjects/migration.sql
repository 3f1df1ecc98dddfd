ALTER TABLE "subjects" RENAME COLUMN "listed_by" TO "listed_by_key";
DROP INDEX "subjects_listed_by_idx";
ALTER TABLE "subjects" ADD COLUMN "scope" TEXT NOT NULL DEFAULT 'default', ADD COLUMN "last_arrival" TIMESTAMPTZ(3),
  ADD COLUMN "listed_by" BIGINT[];

-- A key no longer names one inventory, so nodes refer to theirs by id. Until here, keys are still unique.
UPDATE subjects s SET
  scope = coalesce(labels ->> 'scope', 'default'),
  last_arrival = last_seen,
  listed_by = (SELECT array_agg(id ORDER BY id) FROM subjects WHERE key = ANY(s.listed_by_key)),
  tracking = CASE WHEN tracking -> 'retirement' IS NULL THEN tracking ELSE jsonb_set(tracking, '{retirement}',
    (tracking -> 'retirement') - 'droppedBy' || jsonb_strip_nulls(jsonb_build_object(
      'listedBy', ARRAY(SELECT id FROM subjects
        WHERE key IN (SELECT jsonb_array_elements_text(s.tracking #> '{retirement,listedBy}')) ORDER BY id),
      'droppedBy', (SELECT id FROM subjects WHERE key = s.tracking #>> '{retirement,droppedBy}')))) END;

ALTER TABLE "subjects" DROP COLUMN "listed_by_key";
DROP INDEX "subjects_key_key";
CREATE UNIQUE INDEX "subjects_key_scope_key" ON "subjects"("key", "scope");
CREATE INDEX "subjects_listed_by_idx" ON "subjects" USING GIN ("listed_by") WHERE (listed_by IS NOT NULL);

-- CreateTable
CREATE TABLE "clusters" (
    "subject_id" BIGINT NOT NULL,
    "facts" JSONB NOT NULL,

    CONSTRAINT "clusters_pkey" PRIMARY KEY ("subject_id")
);

-- CreateTable
CREATE TABLE "cluster_fields" (
    "subject_id" BIGINT NOT NULL,
    "key" TEXT NOT NULL,
    "resource" TEXT NOT NULL,
    "field" TEXT NOT NULL,
    "value" TEXT,
    "target" TEXT,
    "managed" BOOLEAN,
    "skipped" TEXT,
    "opted_out_since" TIMESTAMPTZ(3),
    "off_target_since" TIMESTAMPTZ(3),
    "reported_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "cluster_fields_pkey" PRIMARY KEY ("subject_id","key")
);

-- AddForeignKey
ALTER TABLE "clusters" ADD CONSTRAINT "clusters_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "cluster_fields" ADD CONSTRAINT "cluster_fields_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "clusters"("subject_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Clusters and boot images that were reported before are listed at once. PostgreSQL refuses to query JSON that holds
-- \u0000 or half a surrogate pair, so those escapes are replaced.
CREATE TEMPORARY VIEW remembered AS
SELECT subject_id, key, regexp_replace(value::text, '\\u(0000|d[89a-f][0-9a-f]{2})', '\\ufffd', 'gi')::jsonb AS memory
FROM memories;

INSERT INTO clusters (subject_id, facts)
SELECT id, coalesce((SELECT memory -> 'facts' FROM remembered WHERE subject_id = id AND key = 'controller:cluster'), '{}')
FROM subjects WHERE tracking #> '{newest,controller}' IS NOT NULL;

INSERT INTO cluster_fields (subject_id, key, resource, field, value, target, managed, opted_out_since, reported_at)
SELECT subject_id, resource || '#bootImage', resource, 'bootImage',
  CASE WHEN (memory #>> '{writes,-1,at}')::numeric > coalesce((memory #>> '{seen,at}')::numeric, -1)
    THEN memory #>> '{writes,-1,to}' ELSE memory #>> '{seen,value}' END,
  memory ->> 'target', CASE WHEN is_opted_out THEN false END,
  CASE WHEN is_opted_out THEN coalesce(to_timestamp((memory #>> '{folded,through}')::float8 / 1000), last_seen) END,
  last_seen
FROM clusters JOIN subjects ON id = subject_id JOIN (
  SELECT subject_id, memory, memory ->> 'released' = 'opted-out' AS is_opted_out,
    substring(key FROM '^controller:field:(.*)#bootImage$') AS resource
  FROM remembered WHERE key LIKE 'controller:field:%#bootImage'
) fields USING (subject_id)
WHERE last_seen IS NOT NULL AND memory ->> 'released' IS DISTINCT FROM 'deleted';

DROP VIEW remembered;

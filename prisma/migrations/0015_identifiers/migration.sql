ALTER TABLE "snapshots" ADD COLUMN "identifiers" BIGINT[];

CREATE INDEX "snapshots_identifiers_idx" ON "snapshots" USING GIN ("identifiers") WHERE (identifiers IS NOT NULL);

CREATE TABLE "subject_names" (
    "subject_id" BIGINT NOT NULL,
    "folded" BYTEA NOT NULL,

    CONSTRAINT "subject_names_pkey" PRIMARY KEY ("subject_id")
);

-- The server folds ids with other letters than ASCII, which PostgreSQL would do according to its locale.
INSERT INTO subject_names
SELECT id, convert_to(concat_ws(chr(10), lower(key COLLATE "C"), folded_name), 'UTF8') FROM subjects
WHERE key !~ '[^ -~]' ORDER BY id;

ALTER TABLE "subject_names" ADD CONSTRAINT "subject_names_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Each three bytes, in hexadecimal. Unlike pg_trgm, this needs no extension or rights, ignores the locale, and finds
-- parts of one or two letters. Its cost keeps the planner from calling it for each row, and would make it start
-- workers for every search if it were parallel safe.
CREATE FUNCTION trigrams_of(bytes bytea) RETURNS tsvector LANGUAGE sql IMMUTABLE STRICT PARALLEL UNSAFE COST 100000
AS $$ SELECT array_to_tsvector(ARRAY(SELECT encode(substr(bytes, generate_series(1, length(bytes)), 3), 'hex'))) $$;

CREATE INDEX subject_names_trigrams_idx ON subject_names USING GIN (trigrams_of(folded));
-- No search reads its statistics, and each ANALYZE would work out the trigrams of 30,000 names for them.
ALTER INDEX subject_names_trigrams_idx ALTER COLUMN 1 SET STATISTICS 0;

CREATE TABLE "address_claims" (
    "id" BIGINT NOT NULL,
    "subject_ids" BIGINT[],
    "due_at" TIMESTAMPTZ(3),

    CONSTRAINT "address_claims_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "address_claims_due_at_idx" ON "address_claims"("due_at") WHERE (due_at IS NOT NULL);

-- The first server to start indexes the stored reports. An empty database stays empty, for a restore.
INSERT INTO jobs SELECT 'search-index', now() WHERE EXISTS (SELECT FROM subjects);

ALTER TABLE "notification_destinations" ADD COLUMN "gone" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "last_error" TEXT;

UPDATE "notification_destinations" d SET "last_error" = (
    SELECT "error" FROM "notification_deliveries"
    WHERE "destination_id" = d."id" AND "last_attempt_at" >= coalesce(d."last_sent_at", '-infinity')
    ORDER BY "last_attempt_at" DESC, "id" DESC LIMIT 1);

ALTER TABLE "notification_threads" ADD COLUMN "heard" BOOLEAN NOT NULL DEFAULT false;

-- Old deliveries may be gone, so a destination that is owed an issue's end is taken to have heard of it.
UPDATE "notification_threads" t SET "heard" = true
WHERE "following" OR "alerts" <> '[]' OR EXISTS (
    SELECT FROM "notification_deliveries"
    WHERE "destination_id" = t."destination_id" AND "issue_id" = t."issue_id" AND "state" IN ('waiting', 'failing', 'failed'));

ALTER TABLE "rejections" ADD COLUMN "addresses" JSONB NOT NULL DEFAULT '[]', ADD COLUMN "token_id" TEXT;

-- Only the latest refusal's address is known.
UPDATE "rejections" SET "addresses" = jsonb_build_array(
    jsonb_build_object('address', "address", 'count', 1, 'lastAt', (date_part('epoch', "last_at") * 1000)::bigint))
WHERE "address" IS NOT NULL;

ALTER TABLE "rejections" DROP COLUMN "address";

CREATE TABLE "former_secrets" (
    "hash" TEXT NOT NULL,
    "token_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "former_secrets_pkey" PRIMARY KEY ("hash")
);

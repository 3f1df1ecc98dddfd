-- CreateEnum
CREATE TYPE "role" AS ENUM ('ingest', 'viewer', 'operator', 'admin');

-- CreateEnum
CREATE TYPE "severity" AS ENUM ('critical', 'warning', 'info');

-- CreateEnum
CREATE TYPE "resolution" AS ENUM ('fixed', 'retired', 'expired');

-- CreateEnum
CREATE TYPE "issue_status" AS ENUM ('open', 'acknowledged', 'allowlisted', 'resolved');

-- CreateEnum
CREATE TYPE "issue_resolution" AS ENUM ('fixed', 'retired', 'expired', 'moved');

-- CreateEnum
CREATE TYPE "verdict" AS ENUM ('correct', 'wrong', 'unknown');

-- CreateEnum
CREATE TYPE "step" AS ENUM ('hour', 'day');

-- CreateEnum
CREATE TYPE "scan_status" AS ENUM ('complete', 'partial', 'failed', 'skipped');

-- CreateTable
CREATE TABLE "notification_destinations" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "match" JSON NOT NULL,
    "min_severity" "severity" NOT NULL,
    "events" TEXT[],
    "paused" BOOLEAN NOT NULL,
    "warned" JSONB NOT NULL DEFAULT '{}',
    "review_at" TIMESTAMPTZ(3) NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "held_until" TIMESTAMPTZ(3),
    "last_sent_at" TIMESTAMPTZ(3),
    "lease" TEXT,
    "leased_until" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "notification_destinations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "notification_outbox" (
    "id" BIGSERIAL NOT NULL,
    "destination_id" INTEGER NOT NULL,
    "issue_id" INTEGER NOT NULL,
    "asked" BOOLEAN NOT NULL,

    CONSTRAINT "notification_outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "notification_threads" (
    "destination_id" INTEGER NOT NULL,
    "issue_id" INTEGER NOT NULL,
    "status" "issue_status" NOT NULL DEFAULT 'resolved',
    "severity" "severity" NOT NULL DEFAULT 'info',
    "following" BOOLEAN NOT NULL DEFAULT false,
    "cause_id" BIGINT NOT NULL DEFAULT 0,
    "eased_at" TIMESTAMPTZ(3),
    "flapping_until" TIMESTAMPTZ(3),
    "due_at" TIMESTAMPTZ(3),
    "alerts" JSONB NOT NULL DEFAULT '[]',

    CONSTRAINT "notification_threads_pkey" PRIMARY KEY ("destination_id","issue_id")
);

-- CreateTable
CREATE TABLE "notification_deliveries" (
    "id" BIGSERIAL NOT NULL,
    "message_id" TEXT NOT NULL,
    "destination_id" INTEGER NOT NULL,
    "event" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "issue_id" INTEGER,
    "entry_ids" INTEGER[],
    "state" TEXT NOT NULL DEFAULT 'waiting',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "last_attempt_at" TIMESTAMPTZ(3),
    "next_attempt_at" TIMESTAMPTZ(3),

    CONSTRAINT "notification_deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "email_verified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" "role" NOT NULL DEFAULT 'viewer',
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "last_sign_in_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "ip_address" TEXT,
    "user_agent" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "accounts" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "provider_id" TEXT NOT NULL,
    "account_id" TEXT NOT NULL,
    "password" TEXT,
    "access_token" TEXT,
    "refresh_token" TEXT,
    "id_token" TEXT,
    "access_token_expires_at" TIMESTAMPTZ(3),
    "refresh_token_expires_at" TIMESTAMPTZ(3),
    "scope" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "accounts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invitations" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" "role" NOT NULL,
    "hash" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "reset_links" (
    "user_id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "reset_links_pkey" PRIMARY KEY ("user_id")
);

-- CreateTable
CREATE TABLE "verifications" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "verifications_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "rate_limits" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "last_request" BIGINT NOT NULL,

    CONSTRAINT "rate_limits_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "rejections" (
    "id" TEXT NOT NULL,
    "sender" TEXT,
    "route" TEXT NOT NULL,
    "status" INTEGER NOT NULL,
    "cause" TEXT NOT NULL,
    "unit" TEXT NOT NULL,
    "count" BIGINT NOT NULL,
    "subject" TEXT,
    "address" TEXT,
    "first_at" TIMESTAMPTZ(3) NOT NULL,
    "last_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "rejections_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "subjects" (
    "id" BIGSERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "name" TEXT,
    "folded_name" TEXT,
    "labels" JSONB NOT NULL DEFAULT '{}',
    "region_id" TEXT,
    "verdict" "verdict",
    "passing" TEXT[],
    "failing" TEXT[],
    "last_seen" TIMESTAMPTZ(3),
    "tracking" JSONB NOT NULL DEFAULT '{}',
    "listed_by" TEXT[],
    "due_at" TIMESTAMPTZ(3),
    "retired_at" TIMESTAMPTZ(3),
    "retired_as" "resolution",

    CONSTRAINT "subjects_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "snapshots" (
    "subject_id" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "packed" BYTEA NOT NULL,

    CONSTRAINT "snapshots_pkey" PRIMARY KEY ("subject_id","kind")
);

-- CreateTable
CREATE TABLE "memories" (
    "subject_id" BIGINT NOT NULL,
    "key" TEXT NOT NULL,
    "value" JSON NOT NULL,

    CONSTRAINT "memories_pkey" PRIMARY KEY ("subject_id","key")
);

-- CreateTable
CREATE TABLE "scan_checks" (
    "subject_id" BIGINT NOT NULL,
    "check_id" TEXT NOT NULL,
    "status" "scan_status" NOT NULL,
    "message" TEXT,
    "tool" TEXT,
    "revision" TEXT,
    "passed" JSONB NOT NULL,
    "observed_at" TIMESTAMPTZ(3) NOT NULL,
    "completed_at" TIMESTAMPTZ(3),

    CONSTRAINT "scan_checks_pkey" PRIMARY KEY ("subject_id","check_id")
);

-- CreateTable
CREATE TABLE "findings" (
    "id" BIGSERIAL NOT NULL,
    "subject_id" BIGINT NOT NULL,
    "check_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "issue_id" INTEGER NOT NULL,
    "cause" TEXT NOT NULL,
    "facet" TEXT NOT NULL,
    "severity" "severity" NOT NULL,
    "resolution" "resolution",
    "entry_ids" INTEGER[],
    "labels" JSONB NOT NULL,
    "own_labels" JSONB NOT NULL,
    "summary" TEXT NOT NULL,
    "evidence" JSON NOT NULL,
    "remediation" TEXT NOT NULL,
    "first_seen" TIMESTAMPTZ(3) NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "last_seen" TIMESTAMPTZ(3) NOT NULL,
    "resolved_at" TIMESTAMPTZ(3),

    CONSTRAINT "findings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "issues" (
    "id" SERIAL NOT NULL,
    "group_key" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "check_id" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "platform" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "subject" TEXT,
    "severity" "severity" NOT NULL DEFAULT 'info',
    "status" "issue_status" NOT NULL DEFAULT 'resolved',
    "resolution" "issue_resolution",
    "rank" SMALLINT NOT NULL DEFAULT 0,
    "open_findings" INTEGER NOT NULL DEFAULT 0,
    "allowlisted_findings" INTEGER NOT NULL DEFAULT 0,
    "announced_findings" INTEGER NOT NULL DEFAULT 0,
    "tally" JSONB NOT NULL DEFAULT '{}',
    "ack" JSONB,
    "ack_until" TIMESTAMPTZ(3),
    "assignee" TEXT,
    "trend" JSONB NOT NULL DEFAULT '[]',
    "first_seen" TIMESTAMPTZ(3) NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "last_seen" TIMESTAMPTZ(3) NOT NULL,
    "resolved_at" TIMESTAMPTZ(3),

    CONSTRAINT "issues_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "issue_events" (
    "id" BIGSERIAL NOT NULL,
    "issue_id" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "type" TEXT NOT NULL,
    "actor" TEXT,
    "detail" JSONB NOT NULL,
    "change" TEXT,
    "undo" JSONB,

    CONSTRAINT "issue_events_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "regions" (
    "id" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "platform" TEXT NOT NULL,
    "region" TEXT NOT NULL,
    "correct" INTEGER NOT NULL DEFAULT 0,
    "wrong" INTEGER NOT NULL DEFAULT 0,
    "unknown" INTEGER NOT NULL DEFAULT 0,
    "last_report_at" TIMESTAMPTZ(3),

    CONSTRAINT "regions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "region_periods" (
    "region_id" TEXT NOT NULL,
    "step" "step" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "judged" INTEGER NOT NULL,
    "wrong" INTEGER NOT NULL,

    CONSTRAINT "region_periods_pkey" PRIMARY KEY ("region_id","step","at")
);

-- CreateTable
CREATE TABLE "cohorts" (
    "check_id" TEXT NOT NULL,
    "region_id" TEXT NOT NULL,
    "image" TEXT NOT NULL,
    "arch" TEXT NOT NULL,
    "passing" INTEGER NOT NULL,
    "failing" INTEGER NOT NULL,

    CONSTRAINT "cohorts_pkey" PRIMARY KEY ("check_id","region_id","image","arch")
);

-- CreateTable
CREATE TABLE "arrivals" (
    "kind" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "arrivals_pkey" PRIMARY KEY ("kind")
);

-- CreateTable
CREATE TABLE "heartbeat" (
    "id" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "heartbeat_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "downtimes" (
    "began_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "downtimes_pkey" PRIMARY KEY ("began_at")
);

-- CreateTable
CREATE TABLE "allowlist_entries" (
    "id" SERIAL NOT NULL,
    "match" JSON NOT NULL,
    "reason" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "link" TEXT,
    "expires_at" TIMESTAMPTZ(3),
    "source" TEXT,
    "in_force" BOOLEAN NOT NULL DEFAULT true,
    "matches" INTEGER NOT NULL DEFAULT 0,
    "last_matched_at" TIMESTAMPTZ(3) NOT NULL,
    "scanned" BOOLEAN NOT NULL DEFAULT false,
    "scans_only" BOOLEAN NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "allowlist_entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_records" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "before" JSONB,
    "after" JSONB,

    CONSTRAINT "audit_records_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_tokens" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "role" NOT NULL,
    "hash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3),
    "last_used_at" TIMESTAMPTZ(3),
    "binding" JSONB,
    "rotated_at" TIMESTAMPTZ(3),
    "previous_hash" TEXT,
    "previous_hint" TEXT,
    "previous_expires_at" TIMESTAMPTZ(3),
    "previous_last_used_at" TIMESTAMPTZ(3),
    "first_report_at" TIMESTAMPTZ(3),
    "first_report_subject" TEXT,

    CONSTRAINT "api_tokens_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "notification_outbox_destination_id_idx" ON "notification_outbox"("destination_id");

-- CreateIndex
CREATE INDEX "notification_threads_destination_id_due_at_idx" ON "notification_threads"("destination_id", "due_at");

-- CreateIndex
CREATE INDEX "notification_deliveries_destination_id_next_attempt_at_idx" ON "notification_deliveries"("destination_id", "next_attempt_at");

-- CreateIndex
CREATE INDEX "notification_deliveries_destination_id_issue_id_idx" ON "notification_deliveries"("destination_id", "issue_id");

-- CreateIndex
CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

-- CreateIndex
CREATE UNIQUE INDEX "sessions_token_key" ON "sessions"("token");

-- CreateIndex
CREATE INDEX "sessions_user_id_idx" ON "sessions"("user_id");

-- CreateIndex
CREATE INDEX "accounts_user_id_idx" ON "accounts"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "accounts_provider_id_account_id_key" ON "accounts"("provider_id", "account_id");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_email_key" ON "invitations"("email");

-- CreateIndex
CREATE UNIQUE INDEX "invitations_hash_key" ON "invitations"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "reset_links_hash_key" ON "reset_links"("hash");

-- CreateIndex
CREATE INDEX "verifications_identifier_idx" ON "verifications"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "rate_limits_key_key" ON "rate_limits"("key");

-- CreateIndex
CREATE UNIQUE INDEX "subjects_key_key" ON "subjects"("key");

-- CreateIndex
CREATE INDEX "subjects_region_id_idx" ON "subjects"("region_id");

-- CreateIndex
CREATE INDEX "subjects_folded_name_idx" ON "subjects"("folded_name");

-- CreateIndex
CREATE INDEX "subjects_listed_by_idx" ON "subjects" USING GIN ("listed_by") WHERE (listed_by IS NOT NULL);

-- CreateIndex
CREATE INDEX "subjects_due_at_idx" ON "subjects"("due_at") WHERE (due_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "findings_issue_id_resolution_id_idx" ON "findings"("issue_id", "resolution", "id");

-- CreateIndex
CREATE UNIQUE INDEX "findings_subject_id_check_id_key_key" ON "findings"("subject_id", "check_id", "key");

-- CreateIndex
CREATE UNIQUE INDEX "issues_group_key_key" ON "issues"("group_key");

-- CreateIndex
CREATE INDEX "issues_rank_id_idx" ON "issues"("rank", "id" DESC);

-- CreateIndex
CREATE INDEX "issues_ack_until_idx" ON "issues"("ack_until");

-- CreateIndex
CREATE INDEX "issue_events_issue_id_id_idx" ON "issue_events"("issue_id", "id");

-- CreateIndex
CREATE INDEX "issue_events_change_idx" ON "issue_events"("change");

-- CreateIndex
CREATE INDEX "allowlist_entries_in_force_expires_at_idx" ON "allowlist_entries"("in_force", "expires_at");

-- CreateIndex
CREATE INDEX "audit_records_target_id_idx" ON "audit_records"("target", "id");

-- CreateIndex
CREATE UNIQUE INDEX "api_tokens_hash_key" ON "api_tokens"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "api_tokens_previous_hash_key" ON "api_tokens"("previous_hash");

-- AddForeignKey
ALTER TABLE "notification_threads" ADD CONSTRAINT "notification_threads_destination_id_fkey" FOREIGN KEY ("destination_id") REFERENCES "notification_destinations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "notification_deliveries" ADD CONSTRAINT "notification_deliveries_destination_id_fkey" FOREIGN KEY ("destination_id") REFERENCES "notification_destinations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "reset_links" ADD CONSTRAINT "reset_links_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "subjects" ADD CONSTRAINT "subjects_region_id_fkey" FOREIGN KEY ("region_id") REFERENCES "regions"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "snapshots" ADD CONSTRAINT "snapshots_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memories" ADD CONSTRAINT "memories_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "scan_checks" ADD CONSTRAINT "scan_checks_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "findings" ADD CONSTRAINT "findings_subject_id_fkey" FOREIGN KEY ("subject_id") REFERENCES "subjects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "findings" ADD CONSTRAINT "findings_issue_id_fkey" FOREIGN KEY ("issue_id") REFERENCES "issues"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "issue_events" ADD CONSTRAINT "issue_events_issue_id_fkey" FOREIGN KEY ("issue_id") REFERENCES "issues"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "region_periods" ADD CONSTRAINT "region_periods_region_id_fkey" FOREIGN KEY ("region_id") REFERENCES "regions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "cohorts" ADD CONSTRAINT "cohorts_region_id_fkey" FOREIGN KEY ("region_id") REFERENCES "regions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Every report rewrites its subject's row. With room on the same page, that touches no index and leaves no bloat.
ALTER TABLE subjects SET (fillfactor = 90);

-- One allowlist entry can rewrite every finding on a page at once, so a page keeps room for a second copy of each.
ALTER TABLE findings SET (fillfactor = 50);

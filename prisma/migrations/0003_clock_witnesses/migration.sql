-- AlterTable
ALTER TABLE "heartbeat" ADD COLUMN     "boot_id" TEXT,
ADD COLUMN     "booted_at" BIGINT,
ADD COLUMN     "database_ahead" BIGINT,
ADD COLUMN     "setbacks" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "vouched_at" TIMESTAMPTZ(3);

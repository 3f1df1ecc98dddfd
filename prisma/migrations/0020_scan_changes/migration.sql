ALTER TABLE "scan_checks" ADD COLUMN "changes_after_ms" INTEGER NOT NULL DEFAULT 0;

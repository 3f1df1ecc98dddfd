-- AlterTable
ALTER TABLE "api_tokens" ADD COLUMN     "paused" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "notification_destinations" ADD COLUMN     "restored" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "users" ADD COLUMN     "refused" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "token_makers" (
    "id" SERIAL NOT NULL,
    "token_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "user_id" TEXT,
    "parent_id" TEXT,

    CONSTRAINT "token_makers_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "pending_restore" (
    "id" INTEGER NOT NULL,
    "backup_at" TIMESTAMPTZ(3) NOT NULL,
    "restored_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "pending_restore_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "token_makers_token_id_idx" ON "token_makers"("token_id");

-- AddForeignKey
ALTER TABLE "token_makers" ADD CONSTRAINT "token_makers_token_id_fkey" FOREIGN KEY ("token_id") REFERENCES "api_tokens"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "token_makers" ADD CONSTRAINT "token_makers_parent_id_fkey" FOREIGN KEY ("parent_id") REFERENCES "api_tokens"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "token_makers" ADD CONSTRAINT "token_makers_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- The makers of the tokens that exist, from the audit log. It names a token only by its name, so every admin token
-- that had the name at the time counts.
WITH RECURSIVE acts AS (
  SELECT a.id AS seq, a.target AS token_id, a.actor, parent.target AS parent_id
  FROM audit_records a
  LEFT JOIN audit_records parent ON parent.action = 'token.create' AND parent.id < a.id
    AND parent.after ->> 'role' = 'admin' AND a.actor = 'token:' || (parent.after ->> 'name')
    AND NOT EXISTS (SELECT FROM audit_records r WHERE r.target = parent.target AND r.action = 'token.revoke' AND r.id < a.id)
  WHERE a.action IN ('token.create', 'token.rotate')
), lineage AS (
  SELECT * FROM acts
  UNION
  SELECT earlier.seq, lineage.token_id, earlier.actor, earlier.parent_id
  FROM lineage JOIN acts earlier ON earlier.token_id = lineage.parent_id AND earlier.seq < lineage.seq
)
INSERT INTO token_makers (token_id, name, user_id, parent_id)
SELECT t.id, actor, u.id, p.id
FROM lineage JOIN api_tokens t ON t.id = token_id
LEFT JOIN users u ON u.email = actor LEFT JOIN api_tokens p ON p.id = parent_id
WHERE actor <> 'BOOTWATCH_ADMIN_TOKEN' AND parent_id IS DISTINCT FROM t.id
GROUP BY t.id, actor, u.id, p.id ORDER BY min(seq);

-- A link that a token made ends with that token's rights.
CREATE TEMPORARY TABLE admin_tokens AS
SELECT 'token:' || t.name AS actor FROM api_tokens t WHERE t.role = 'admin' AND NOT EXISTS (
  SELECT FROM token_makers m LEFT JOIN users u ON u.id = m.user_id
  WHERE m.token_id = t.id AND m.parent_id IS NULL AND (u.id IS NULL OR u.disabled OR u.role <> 'admin'));
DELETE FROM invitations WHERE created_by LIKE 'token:%' AND created_by NOT IN (SELECT actor FROM admin_tokens);
DELETE FROM reset_links WHERE created_by LIKE 'token:%' AND created_by NOT IN (SELECT actor FROM admin_tokens);
DROP TABLE admin_tokens;

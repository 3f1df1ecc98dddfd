-- CreateTable
CREATE TABLE "agent_files" (
    "sha256" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "agent_files_pkey" PRIMARY KEY ("sha256")
);

-- On their own, since a transaction cannot use the values that it adds.
ALTER TYPE "issue_resolution" ADD VALUE 'superseded';
ALTER TYPE "issue_resolution" ADD VALUE 'stopped';
ALTER TYPE "issue_resolution" ADD VALUE 'unreported';
ALTER TYPE "resolution" ADD VALUE 'superseded';
ALTER TYPE "resolution" ADD VALUE 'stopped';
ALTER TYPE "resolution" ADD VALUE 'unreported';

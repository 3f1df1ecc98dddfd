import { Conflict } from '@/lib/contract/versions';
import type { Tx } from './client';

/** What has a version, and the audit log's names for the changes that raise it. */
const VERSIONED = {
  entry: ['allowlist.update', 'allowlist.undelete'],
  'deleted entry': ['allowlist.delete'],
  ack: ['issue.ack', 'issue.unack'],
  assignee: ['issue.assign', 'issue.unassign'],
  destination: ['destination.update'],
  account: ['user.change-role', 'user.disable', 'user.enable', 'user.create-reset-link'],
  invitation: ['invitation.create'],
  token: ['token.rotate', 'token.take-over', 'token.end-overlap'],
};

type Kind = keyof typeof VERSIONED;

/** The refusal of a change that came second. It names whoever came first. */
export async function conflictOver(tx: Tx, kind: Kind, id: string, current: unknown, what = `this ${kind}`) {
  const where = { target: id, action: { in: VERSIONED[kind] } };
  const actor = (await tx.auditRecord.findFirst({ where, orderBy: { id: 'desc' } }))?.actor ?? null;
  return new Conflict(`${actor ?? 'Someone'} has changed ${what} in the meantime.`, current, actor);
}

/** Call it with the row locked. A caller that names no version replaces whatever is there. */
export async function requireVersion(tx: Tx, kind: Kind, current: { id: string; version: number }, seen?: number) {
  if (seen !== undefined && seen !== current.version) throw await conflictOver(tx, kind, current.id, current);
}

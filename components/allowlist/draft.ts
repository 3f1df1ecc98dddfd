import type { EditedKind } from '@/components/conflicts/edit-conflict';
import { hoursFromNow, toLocalInput } from '@/components/ui/deadline-field';
import { exactTime } from '@/components/ui/time';
import type { Entry, Match } from '@/lib/contract/allowlist';
import { toConditions } from './conditions';

export const EXPIRY_SHORTCUTS = { '1 week': 7 * 24, '30 days': 30 * 24, '90 days': 90 * 24, Never: null };

/** An entry as the form holds it. */
export const draftOf = (match: Match, entry?: Entry) => ({
  conditions: toConditions(match),
  reason: entry?.reason ?? '',
  owner: entry?.owner ?? '',
  link: entry?.link ?? '',
  expiresAt: entry ? toLocalInput(entry.expiresAt) : hoursFromNow(EXPIRY_SHORTCUTS['30 days']),
});

export type Draft = ReturnType<typeof draftOf>;

export const ENTRY: EditedKind = {
  noun: 'entry',
  action: 'allowlist.update',
  fields: {
    reason: { label: 'Reason', isProse: true },
    owner: { label: 'Owner' },
    link: { label: 'Link' },
    expiresAt: { label: 'Expiry', show: (value) => (value ? exactTime(value) : 'Never') },
  },
};

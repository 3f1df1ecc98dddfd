export interface Key {
  /** As `KeyboardEvent.key` gives it: a capital is with Shift. */
  key: string;
  does: string;
  group: 'Anywhere' | 'In the issue stream' | 'Triage' | 'On an issue';
  /** Whether holding it down repeats it. */
  repeats?: boolean;
}

export const KEYS = {
  search: { key: '/', does: 'Search', group: 'Anywhere' },
  help: { key: '?', does: 'Show the keyboard shortcuts', group: 'Anywhere' },
  next: { key: 'j', does: 'Next issue', group: 'In the issue stream', repeats: true },
  previous: { key: 'k', does: 'Previous issue', group: 'In the issue stream', repeats: true },
  open: { key: 'Enter', does: 'Open the issue', group: 'In the issue stream' },
  select: { key: 'x', does: 'Select', group: 'In the issue stream' },
  selectAll: { key: 'X', does: 'Select the whole page', group: 'In the issue stream' },
  clear: { key: 'Escape', does: 'Clear the selection, then the cursor', group: 'In the issue stream' },
  refresh: { key: 'n', does: 'Show what is new', group: 'In the issue stream' },
  acknowledge: { key: 'a', does: 'Acknowledge', group: 'Triage' },
  note: { key: 'A', does: 'Acknowledge with a note or an end', group: 'Triage' },
  unacknowledge: { key: 'u', does: 'Un-acknowledge', group: 'Triage' },
  allowlist: { key: 'l', does: 'Allowlist', group: 'Triage' },
  acknowledgeFault: { key: 'e', does: 'Acknowledge the fault in every region', group: 'Triage' },
  noteFault: { key: 'E', does: 'Acknowledge every region with a note or an end', group: 'Triage' },
  allowlistFault: { key: 'L', does: 'Allowlist the fault in every region', group: 'Triage' },
  take: { key: 'i', does: 'Assign to me', group: 'Triage' },
  assign: { key: 'I', does: 'Assign to someone, or nobody', group: 'Triage' },
  undo: { key: 'z', does: 'Undo your last action', group: 'Triage' },
  comment: { key: 'c', does: 'Comment', group: 'On an issue' },
  back: { key: 'b', does: 'Back to the stream', group: 'On an issue' },
} satisfies Record<string, Key>;

export const isCapital = (key: string) => /^[A-Z]$/.test(key);

/** A key as `aria-keyshortcuts` spells it. */
export const spell = ({ key }: Key) => (isCapital(key) ? `Shift+${key}` : key);

// The tab's last action, which is the only one that Undo can reverse.
import { toast } from 'sonner';
import { createStore } from '@/components/ui/store';

export interface Undo {
  /** What it reverses, such as "the ack of 3 issues". */
  what: string;
  /** It must name the version that the action left, so that it overwrites nobody's later change. */
  run: () => Promise<unknown>;
}

export interface Action {
  /** Known once the server has answered. */
  undo: Promise<Undo | undefined>;
  toast?: string | number;
}

/** Null if the last action cannot be undone. */
export const lastAction = createStore<Action | null>(null);

let hasActedSinceClick = false;

/** Every change calls this, so that Undo never reaches past it to an earlier one. */
export function beginAction(action: Action | null = null) {
  const earlier = lastAction.get()?.toast;
  if (earlier !== undefined) toast.dismiss(earlier);
  lastAction.set(action);
  hasActedSinceClick = true;
}

/** By the second half of a double click, the first may have put another row or button under the pointer. */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2) hasActedSinceClick = false;
  else if (hasActedSinceClick) {
    event.preventDefault();
    event.stopPropagation();
  }
}

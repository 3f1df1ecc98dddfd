import { useState } from 'react';
import { useMe } from '@/components/api/account';
import { keep, readKept } from './tab-storage';

export interface KeptDraft {
  /** The form opened with what was typed into it earlier. */
  isRestored: boolean;
  discard: () => void;
}

/**
 * What someone types into a form, kept until it is saved or discarded. Esc, another page, a reload and an ended session
 * all leave it for when the same person opens the form again. It must hold no secret.
 */
export function useDraft<Value>(form: string, initial: () => Value) {
  const name = `draft of ${useMe().data?.name}: ${form}`;
  const [kept] = useState(() => readKept<Value>(name));
  const [value, setValue] = useState(() => kept ?? initial());
  return {
    value,
    isRestored: kept !== undefined,
    set(next: Value) {
      keep(name, next);
      setValue(next);
    },
    discard() {
      keep(name, undefined);
      setValue(initial());
    },
  };
}

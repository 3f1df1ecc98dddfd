'use client';

// A secret that the server gives only once is shown above every page, so that Back, or a refresh that removes the row
// that asked for it, cannot lose it.
import { Fragment, useEffect, type ReactNode } from 'react';
import { useIsSaving } from '@/components/api/idempotency';
import { createStore } from '@/components/ui/store';

const waiting = createStore<{ key: number; dialog: ReactNode }[]>([]);

let count = 0;

/** Closes the form and shows the answer, even if the form has gone by then. A refusal is left for the form to show. */
export function showSecret<Answer>(
  change: Promise<Answer>,
  closeForm: () => void,
  dialogOf: (answer: Answer, close: () => void) => ReactNode,
) {
  const key = count++;
  const close = () => waiting.set(waiting.get().filter((secret) => secret.key !== key));
  function show(answer: Answer) {
    closeForm();
    waiting.set([...waiting.get(), { key, dialog: dialogOf(answer, close) }]);
  }
  change.then(show, () => {});
}

/** Also has the browser ask before a reload would lose a secret, or the answer to a change that is under way. */
export function Secrets() {
  const [secret] = waiting.useValue();
  const wouldLose = useIsSaving(0) || secret !== undefined;
  useEffect(() => {
    if (!wouldLose) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [wouldLose]);
  return secret && <Fragment key={secret.key}>{secret.dialog}</Fragment>;
}

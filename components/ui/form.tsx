import { useEffect, useRef, type ReactNode } from 'react';
import { awaitedAnswers } from '@/components/api/idempotency';
import { sayFailed } from '@/components/api/say-failed';

export interface FormProps {
  className?: string;
  onSubmit: (form: HTMLFormElement) => void;
  children?: ReactNode;
}

/** A form that the browser validates, but does not send. */
export function Form({ className = 'flex flex-col gap-4', onSubmit, children }: FormProps) {
  const submittedAt = useRef(Infinity);
  useEffect(() => {
    // After Back, no form is left to show a refusal.
    return () => {
      for (const answer of awaitedAnswers(submittedAt.current)) answer.catch(sayFailed('Your change was not saved.'));
    };
  }, []);
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        submittedAt.current = Math.min(submittedAt.current, performance.now());
        onSubmit(event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export const formText = (form: HTMLFormElement, name: string) => String(new FormData(form).get(name) ?? '');

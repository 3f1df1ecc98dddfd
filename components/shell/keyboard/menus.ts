// A `select` keeps the focus after a choice, and would take the shortcuts' letters as the start of another choice. It
// gets them only in a form, or from someone who has come to it with Tab and has not yet pressed Enter or Escape.
import { useEffect } from 'react';

let tabbedTo: EventTarget | null = null;

export const isIdleMenu = (target: EventTarget | null) =>
  target instanceof HTMLSelectElement && target !== tabbedTo && !target.form;

export function useIdleMenus() {
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    function onKeyUp({ key, target }: KeyboardEvent) {
      if (key === 'Tab') tabbedTo = target;
      if (key === 'Enter' || key === 'Escape') tabbedTo = null;
    }
    // A shortcut that does not apply at the moment must not change the filter either.
    function onKeyPress(event: KeyboardEvent) {
      if (isIdleMenu(event.target) && /^\S$/.test(event.key)) event.preventDefault();
    }
    addEventListener('keyup', onKeyUp, options);
    addEventListener('keypress', onKeyPress, options);
    addEventListener('pointerdown', () => (tabbedTo = null), options);
    return () => listening.abort();
  }, []);
}

import { toast } from 'sonner';
import { failureOf } from './http';

export const TOAST_MS = 10_000;

/** So that a refusal which is told twice shows once. */
const toasts = new WeakMap<Error, string | number>();

/** `notDone` is a sentence, such as "The entry was not deleted." */
export const sayFailed = (notDone: string) => (error: Error) =>
  void toasts.set(error, toast.error(failureOf(notDone, error), { id: toasts.get(error), duration: TOAST_MS }));

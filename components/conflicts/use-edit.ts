import { useDraft } from '@/components/ui/use-draft';
import type { FormValues } from './merge';

/**
 * The form of something that others may change too. Its draft keeps the version that the typing began from, which is
 * the one that a save names.
 */
export function useEdit<Thing, Values extends FormValues>(
  form: string,
  opened: Thing | undefined,
  valuesOf: (thing?: Thing) => Values,
) {
  const draft = useDraft(form, () => ({ base: opened, values: valuesOf(opened) }));
  const { base, values } = draft.value;
  return {
    draft,
    base,
    values,
    valuesOf,
    change: (changes: Partial<Values>) => draft.set({ base, values: { ...values, ...changes } }),
    continueFrom: (theirs: Thing, next: Values) => draft.set({ base: theirs, values: next }),
  };
}

export type Edit<Thing, Values extends FormValues> = ReturnType<typeof useEdit<Thing, Values>>;

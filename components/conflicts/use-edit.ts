import type { UseQueryResult } from '@tanstack/react-query';
import { hasStatus } from '@/components/api/http';
import { useDraft } from '@/components/ui/use-draft';
import type { FormValues } from './merge';

/**
 * The form of something that others may change too. Its draft keeps the version that the typing began from, which is
 * the one that a save names. `latest` is polled, so that another's edit or deletion shows while the form is open.
 */
export function useEdit<Thing extends { version: number }, Values extends FormValues>(
  form: string,
  { opened, latest }: { opened: Thing | undefined; latest: UseQueryResult<Thing> },
  valuesOf: (thing?: Thing) => Values,
) {
  const draft = useDraft(form, () => ({ base: opened, values: valuesOf(opened) }));
  const { base, values } = draft.value;
  const isDeleted = hasStatus(latest.error, 404);
  return {
    draft,
    /** Undefined if a save makes a new one. */
    base: isDeleted ? undefined : base,
    isDeleted,
    newer: !isDeleted && base && latest.data && latest.data.version > base.version ? latest.data : undefined,
    values,
    valuesOf,
    change: (changes: Partial<Values>) => draft.set({ base, values: { ...values, ...changes } }),
    continueFrom: (theirs: Thing, next: Values) => draft.set({ base: theirs, values: next }),
  };
}

export type Edit<Thing extends { version: number }, Values extends FormValues> = ReturnType<
  typeof useEdit<Thing, Values>
>;

import { useId, useState } from 'react';
import { useAudit } from '@/components/api/audit';
import { conflictOf, hasStatus } from '@/components/api/http';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import {
  isSame,
  MATCH_PREFIX,
  mergeFields,
  toFormValues,
  type FormValues,
  type MergedField,
  type Value,
} from './merge';
import { Sides } from './sides';
import type { Edit } from './use-edit';

/** How to show something's form beside another version of it. */
export interface EditedKind {
  noun: string;
  /** The audit log's name for an edit. */
  action: string;
  fields: Record<string, { label: string; show?: (value: string) => string; isProse?: boolean }>;
}

/** What a form says of its refused save. */
export function problemOfEdit(error: Error | null) {
  if (conflictOf(error)) return 'Not saved: first choose what to do about their change.';
  return hasStatus(error, 404) ? 'Not saved, since it was deleted.' : error?.message;
}

interface Versioned {
  id: string;
  version: number;
}

interface EditConflictProps<Thing extends Versioned, Values extends FormValues> {
  kind: EditedKind;
  edit: Edit<Thing, Values>;
  /** While it saves, a newer version may be the form's own. */
  isSaving: boolean;
  /** Called when the form goes on from their version. */
  onResolved: () => void;
  onOverwrite: (theirs: Thing, form: HTMLFormElement) => void;
}

/** What someone else has done to the thing since its form was opened, if anything. */
export function EditConflict<Thing extends Versioned, Values extends FormValues>(
  props: EditConflictProps<Thing, Values>,
) {
  const { kind, edit, isSaving } = props;
  if (!edit.isDeleted)
    return edit.newer && !isSaving && <TwoEdits key={edit.newer.version} {...props} theirs={edit.newer} />;
  return (
    <Notice tone="warning">
      <span className="font-medium">Someone else deleted this {kind.noun} while you were editing.</span> Saving makes a
      new one from what is here.
    </Notice>
  );
}

function TwoEdits<Thing extends Versioned, Values extends FormValues>({
  kind,
  edit,
  theirs,
  onResolved,
  onOverwrite,
}: EditConflictProps<Thing, Values> & { theirs: Thing }) {
  const id = useId();
  const [chosen, setChosen] = useState<Record<string, 'theirs' | 'mine'>>({});
  const actor = useAudit({ target: theirs.id, action: kind.action, limit: 1 }).query.data?.items[0]?.actor;
  const prose = Object.keys(kind.fields).filter((name) => kind.fields[name]?.isProse);
  const forms = { base: edit.valuesOf(edit.base), theirs: edit.valuesOf(theirs), mine: edit.values };
  const fields = mergeFields(forms, prose);
  const isUndecided = fields.some(({ name, merged }) => merged === null && !chosen[name]);

  function cellOf(field: MergedField, side: 'theirs' | 'mine') {
    const { name, merged } = field;
    const show = kind.fields[name]?.show ?? ((value: string) => value);
    const isOfMatch = name.startsWith(MATCH_PREFIX);
    const text =
      [field[side] ?? []]
        .flat()
        .map(show)
        .join(isOfMatch ? ' or ' : ', ') || (isOfMatch ? 'Any' : 'None');
    if (merged !== null) return text;
    const choose = () => setChosen({ ...chosen, [name]: side });
    return (
      <label className="inline-flex items-baseline gap-2">
        <input type="radio" name={`${id}${name}`} checked={chosen[name] === side} onChange={choose} />
        {text}
      </label>
    );
  }
  const sides = fields
    .filter(({ base, theirs, mine }) => !isSame(theirs, base) || !isSame(mine, base))
    .map((field) => ({
      name: kind.fields[field.name]?.label ?? `Match on ${field.name.slice(MATCH_PREFIX.length)}`,
      theirs: cellOf(field, 'theirs'),
      mine: cellOf(field, 'mine'),
    }));

  function continueWith(values: Values) {
    edit.continueFrom(theirs, values);
    onResolved();
  }
  const valueOf = (field: MergedField): Value =>
    field.merged === null ? field[chosen[field.name] ?? 'mine'] : field.merged;
  const combine = () => continueWith(toFormValues(fields.map((field) => [field.name, valueOf(field)])));
  return (
    <Notice tone="warning">
      <div className="flex flex-col gap-3">
        <p>
          <span className="font-medium">
            <bdi>{actor ?? 'Someone else'}</bdi> changed this {kind.noun} while you were editing.
          </span>{' '}
          What you typed is still here, and not saved yet.
        </p>
        {fields.every(({ base, theirs }) => isSame(theirs, base)) && (
          <p>Their change is to something that this form does not show. The audit log has it.</p>
        )}
        {sides.length > 0 && <Sides sides={sides} />}
        {isUndecided && <p>To combine them, first choose a side for each field that cannot hold both.</p>}
        <div className="flex flex-wrap gap-2">
          <Button small disabled={isUndecided} onClick={combine}>
            Combine with mine
          </Button>
          <Button small onClick={() => continueWith(forms.theirs)}>
            Edit theirs instead
          </Button>
          <Button small onClick={({ currentTarget: { form } }) => form && onOverwrite(theirs, form)}>
            Replace theirs with mine
          </Button>
        </div>
      </div>
    </Notice>
  );
}

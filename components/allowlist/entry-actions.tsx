import { addDays, max } from 'date-fns';
import { CalendarPlus, Pencil, Trash2 } from 'lucide-react';
import { sayFailed } from '@/components/api/say-failed';
import { IconButton } from '@/components/ui/button';
import type { Entry } from '@/lib/contract/allowlist';
import { useEntryChanges } from './entry-changes';
import { useEntryEditor } from './entry-editor';

const EXTEND_BY_DAYS = 30;

export function EntryActions({ entry }: { entry: Entry }) {
  const editor = useEntryEditor();
  const changes = useEntryChanges();
  const { expiresAt } = entry;
  function extend(from: string) {
    const until = addDays(max([from, new Date()]), EXTEND_BY_DAYS).toISOString();
    changes.extend(entry, until).catch(sayFailed('The entry was not extended.'));
  }
  const remove = () => changes.remove(entry).catch(sayFailed('The entry was not deleted.'));
  return (
    <div className="flex justify-end gap-0.5 max-sm:flex-col">
      {expiresAt && (
        <IconButton
          icon={CalendarPlus}
          label={`Extend by ${EXTEND_BY_DAYS} days`}
          disabled={changes.isPending}
          onClick={() => extend(expiresAt)}
        />
      )}
      <IconButton icon={Pencil} label="Edit" onClick={() => editor.edit(entry)} />
      <IconButton icon={Trash2} label="Delete" disabled={changes.isPending} onClick={remove} />
    </div>
  );
}

import { useMutation } from '@tanstack/react-query';
import { Eraser } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { send } from '@/components/api/http';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Select } from '@/components/ui/field';
import type { Erased, Finding } from '@/lib/contract/findings';
import { plural } from '@/lib/text/wording';

function EraseDialog({ finding, onClose }: { finding: Finding; onClose: () => void }) {
  const own = `/findings/${finding.id}/evidence`;
  const [path, setPath] = useState(own);
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => send<Erased>('DELETE', path),
    onSuccess({ findings }) {
      toast(`Erased the evidence of ${plural(findings, 'finding')}.`);
      onClose();
    },
  });
  return (
    <Dialog
      title="Erase this evidence?"
      description="For a secret that the filter missed. What the tool or node said is removed for good. The finding keeps its state and its history."
      onClose={onClose}
    >
      <DialogForm
        danger
        action="Erase evidence"
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate()}
      >
        <Field label="Erase it from">
          {(control) => (
            <Select {...control} value={path} onChange={({ target }) => setPath(target.value)}>
              <option value={own}>This finding</option>
              <option value={`/issues/${finding.issueId}/evidence`}>Every finding of its issue</option>
            </Select>
          )}
        </Field>
        {finding.check.startsWith('drift.') && (
          <p className="text-muted">
            A resolved finding also loses its key and its own labels. An open one needs them, so if the secret is there,
            retire it first: on the Drift page with its check, or alone through the API.
          </p>
        )}
        <p className="text-muted">
          Change the secret too: earlier backups still hold it, and a new report can bring it back.
        </p>
      </DialogForm>
    </Dialog>
  );
}

export function EraseButton({ finding }: { finding: Finding }) {
  const [isOpen, setOpen] = useState(false);
  if (!useMay('administer')) return null;
  return (
    <>
      <Button small icon={Eraser} onClick={() => setOpen(true)}>
        Erase evidence
      </Button>
      {isOpen && <EraseDialog finding={finding} onClose={() => setOpen(false)} />}
    </>
  );
}

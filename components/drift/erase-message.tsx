import { useMutation } from '@tanstack/react-query';
import { Eraser } from 'lucide-react';
import { useState } from 'react';
import { eraseMessage } from '@/components/api/scans';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import type { Scan } from '@/lib/contract/scans';

function EraseDialog({ scan, onClose }: { scan: Scan; onClose: () => void }) {
  const { mutate, error, isPending } = useMutation({ mutationFn: () => eraseMessage(scan), onSuccess: onClose });
  return (
    <Dialog
      title="Erase this message?"
      description="For a secret that the filter missed. The message is removed for good, also from this check’s runs with other labels. Each run keeps its state."
      onClose={onClose}
    >
      <DialogForm
        danger
        action="Erase message"
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate()}
      >
        <p className="text-muted">
          Change the secret too: earlier backups still hold it, and a new scan can bring it back.
        </p>
      </DialogForm>
    </Dialog>
  );
}

export function EraseMessageButton({ scan }: { scan: Scan }) {
  const [isOpen, setOpen] = useState(false);
  if (!useMay('administer') || !scan.message) return null;
  return (
    <>
      <Button small icon={Eraser} onClick={() => setOpen(true)}>
        Erase message
      </Button>
      {isOpen && <EraseDialog scan={scan} onClose={() => setOpen(false)} />}
    </>
  );
}

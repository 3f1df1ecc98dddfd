import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';
import { retire } from '@/components/api/nodes';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Fact, Facts } from '@/components/ui/facts';
import { Notice } from '@/components/ui/notice';
import { plural } from '@/lib/text/wording';

/** Without a `check`, the whole repository. */
export interface ToRetire {
  subject: string;
  check?: string;
}

export function RetireDialog({ subject, check, onClose }: ToRetire & { onClose: () => void }) {
  const thing = check ? 'check' : 'repository';
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => retire(check ? { subject, check } : { subject }),
    onSuccess({ findings }) {
      toast(`The ${thing} is retired, with ${plural(findings, 'open finding')}.`);
      onClose();
    },
  });
  return (
    <Dialog
      title={`Retire this ${thing}?`}
      description={`For a ${thing} that will never report again. Its open findings close as retired, not as fixed, and their history stays. A new scan brings it back.`}
      onClose={onClose}
    >
      <Facts>
        <Fact name="Repository">{subject}</Fact>
        <Fact name="Check">{check ?? 'All of them'}</Fact>
      </Facts>
      {check && <p className="text-muted">The repository still owes any scan that it has promised.</p>}
      {[subject, check].some((name) => name?.includes('*')) && (
        <Notice tone="warning">The * in this name stands for any text: everything that fits it is retired too.</Notice>
      )}
      <DialogForm
        danger
        action={`Retire ${thing}`}
        isPending={isPending}
        problem={error?.message}
        onSubmit={() => mutate()}
      />
    </Dialog>
  );
}

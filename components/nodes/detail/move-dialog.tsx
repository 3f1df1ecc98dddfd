import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { toast } from 'sonner';
import { fieldError } from '@/components/api/http';
import { useLabelSuggestions } from '@/components/api/labels';
import { useMove, useRetirePreview } from '@/components/api/nodes';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field } from '@/components/ui/field';
import { SuggestInput } from '@/components/ui/suggest-input';
import type { FleetNode } from '@/lib/contract/nodes';
import { nodeHref } from '../links';
import { matchOfNode } from '../retire-dialogs';

const MEANING =
  'The node takes its open findings along. A sender that names the old scope, or whose token is bound to it, would ' +
  'make a new node there, so change that too.';

export function MoveDialog({ node, onClose }: { node: FleetNode; onClose: () => void }) {
  const router = useRouter();
  const [typed, setTyped] = useState('');
  const suggestions = useLabelSuggestions('scope', typed);
  const match = matchOfNode(node);
  const matched = useRetirePreview(match).data?.subjects;
  const { mutate, error, isPending } = useMove();
  const to = typed.trim();
  const toError = fieldError(error, 'to');
  const problem =
    (toError ? 'The node was not moved.' : error?.message) ??
    ((matched ?? 0) > 1 && 'The * in this id also matches others, which would move too.');

  function onSuccess() {
    toast(`Moved to the scope ${to}.`);
    router.replace(nodeHref(node.subject, to));
    onClose();
  }
  return (
    <Dialog title="Move this node to another scope" description={MEANING} onClose={onClose}>
      <DialogForm
        action="Move"
        isPending={!to || to === match.scope || matched !== 1 || isPending}
        problem={problem || undefined}
        onSubmit={() => mutate({ match, to }, { onSuccess })}
      >
        <Field label="New scope" error={toError}>
          {(control) => <SuggestInput {...control} value={typed} suggestions={suggestions} onChange={setTyped} />}
        </Field>
      </DialogForm>
    </Dialog>
  );
}

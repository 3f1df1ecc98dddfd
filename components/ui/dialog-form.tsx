import { Button } from './button';
import { DialogActions } from './dialog';
import { Form, type FormProps } from './form';
import { Notice } from './notice';
import type { KeptDraft } from './use-draft';

interface DialogFormProps extends Pick<FormProps, 'onSubmit' | 'children'> {
  /** The words on the button. */
  action: string;
  danger?: boolean;
  isPending?: boolean;
  /** Why the last attempt was refused. */
  problem?: string;
  /** Cancel discards it. Any other way of closing the dialog keeps it. */
  draft?: KeptDraft;
}

export const RestoredNotice = ({ draft }: { draft?: KeptDraft }) =>
  draft?.isRestored && <Notice>This is what you typed earlier and did not save. Cancel discards it.</Notice>;

/** The body of a dialog that does one thing: its fields, if any, then a refusal and the buttons. */
export const DialogForm = ({ action, danger, isPending, problem, draft, onSubmit, children }: DialogFormProps) => (
  <Form onSubmit={(form) => isPending || onSubmit(form)}>
    <RestoredNotice draft={draft} />
    {children}
    {problem !== undefined && <Notice tone="critical">{problem}</Notice>}
    <DialogActions onDismiss={draft?.discard}>
      <Button type="submit" variant={danger ? 'danger' : 'primary'} disabled={isPending}>
        {action}
      </Button>
    </DialogActions>
  </Form>
);

import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import { createContext, use, useState, type ReactNode } from 'react';
import { useIsSaving } from '@/components/api/idempotency';
import { Button, IconButton } from './button';

interface DialogProps {
  title: string;
  description: ReactNode;
  wide?: boolean;
  /** It shows a secret for the only time, so a stray Esc does not close it. */
  showsSecret?: boolean;
  onClose: () => void;
  children: ReactNode;
}

const IsSaving = createContext(false);

let lastOpenerOnPage: Element | null = null;

/** Where focus returns, best first. A dialog that follows another, as a new secret's does, has no opener left. */
function openersNow() {
  const focused = document.activeElement;
  if (focused === document.body) return [lastOpenerOnPage];
  if (!focused?.closest('[role=dialog]')) lastOpenerOnPage = focused;
  return [focused, lastOpenerOnPage];
}

/**
 * Open for as long as it is rendered. A click outside does not close it. Nothing does while its change is under way,
 * since closing would not stop the change, and would lose the answer.
 */
export function Dialog({ title, description, wide, showsSecret, onClose, children }: DialogProps) {
  const [openers] = useState(openersNow);
  const [openedAt] = useState(() => performance.now());
  const isSaving = useIsSaving(openedAt);
  return (
    <Primitive.Root open onOpenChange={() => isSaving || onClose()}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 overflow-y-auto bg-scrim p-2 sm:py-[8vh]">
          <Primitive.Content
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => showsSecret && event.preventDefault()}
            onCloseAutoFocus={() => (openers.find((opener) => opener?.isConnected) as HTMLElement | undefined)?.focus()}
            className={clsx(
              'relative mx-auto flex flex-col gap-4 rounded-xl border bg-surface p-4 shadow-2xl sm:p-5',
              wide ? 'max-w-3xl' : 'max-w-lg',
            )}
          >
            <div className="pr-8">
              <Primitive.Title className="text-base font-semibold">{title}</Primitive.Title>
              <Primitive.Description className="mt-0.5 text-muted">{description}</Primitive.Description>
            </div>
            <IsSaving value={isSaving}>{children}</IsSaving>
            <Primitive.Close asChild>
              <IconButton icon={X} label="Close" disabled={isSaving} className="absolute top-3.5 right-3.5" />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface DialogActionsProps {
  dismiss?: string;
  /** Called for that button alone, and not for Esc. */
  onDismiss?: () => void;
  children?: ReactNode;
}

export function DialogActions({ dismiss = 'Cancel', onDismiss, children }: DialogActionsProps) {
  return (
    <div className="flex flex-wrap justify-end gap-2">
      <Primitive.Close asChild>
        <Button disabled={use(IsSaving)} onClick={onDismiss}>
          {dismiss}
        </Button>
      </Primitive.Close>
      {children}
    </div>
  );
}

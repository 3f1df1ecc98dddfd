import { useState } from 'react';
import { useDependents, useRotateToken } from '@/components/api/tokens';
import { fromLocalInput, hoursFromNow } from '@/components/ui/deadline-field';
import { Dialog } from '@/components/ui/dialog';
import { DialogForm } from '@/components/ui/dialog-form';
import { Field, Select } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { DAY_SECONDS, HOUR_MS } from '@/lib/base/time';
import type { Token } from '@/lib/contract/access';
import { showToken } from './token-dialogs';
import { EffectsOnTokens } from './token-effects';
import { ExpiryField } from './token-fields';

const OVERLAPS = [
  { label: 'Now', seconds: 0 },
  { label: 'In 1 hour', seconds: 3600 },
  { label: 'In 1 day', seconds: DAY_SECONDS },
  { label: 'In 7 days', seconds: 7 * DAY_SECONDS },
  { label: 'In 30 days', seconds: 30 * DAY_SECONDS },
];

const sameLifetimeAgain = ({ expiresAt, rotatedAt, createdAt }: Token) =>
  expiresAt ? hoursFromNow(Math.ceil((Date.parse(expiresAt) - Date.parse(rotatedAt ?? createdAt)) / HOUR_MS)) : '';

interface RotateTokenDialogProps {
  token: Token;
  isOverlapping: boolean;
  onClose: () => void;
}

export function RotateTokenDialog({ onClose, ...opened }: RotateTokenDialogProps) {
  // A retry after a lost answer must be the same request, though the token may by then show that rotation.
  const [{ token, isOverlapping }] = useState(opened);
  const [expiry, setExpiry] = useState(() => sameLifetimeAgain(token));
  const { mutateAsync, error, isPending } = useRotateToken(token);
  const [chosen, setChosen] = useState(7 * DAY_SECONDS);
  const preview = useDependents(token.id);
  const stopsNow = isOverlapping || token.suspension !== null;
  const overlapSeconds = stopsNow ? 0 : chosen;
  const description = (
    <>
      <bdi className="font-medium text-ink">{token.name}</bdi> gets a new secret, and keeps its role and binding.
    </>
  );
  return (
    <Dialog title="Rotate this token" description={description} onClose={onClose}>
      <DialogForm
        action="Rotate token"
        danger={isOverlapping}
        isPending={isPending || (overlapSeconds === 0 && preview.isPending)}
        problem={error?.message}
        onSubmit={() => showToken(mutateAsync({ overlapSeconds, expiresAt: fromLocalInput(expiry) }), onClose)}
      >
        {isOverlapping && (
          <Notice tone="warning">
            The last rotation’s old secret still works. Rotating now stops both it and the current one at once. For
            another overlap, stop the old secret first.
          </Notice>
        )}
        <Field label="The current secret stops" hint="Or at its own expiry, if that comes first.">
          {(control) => (
            <Select {...control} value={overlapSeconds} onChange={({ target }) => setChosen(Number(target.value))}>
              {OVERLAPS.slice(0, stopsNow ? 1 : undefined).map(({ label, seconds }) => (
                <option key={label} value={seconds}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        {overlapSeconds === 0 && (
          <>
            <Notice>The new secret works at once, and you become the token’s only maker.</Notice>
            <EffectsOnTokens preview={preview} />
          </>
        )}
        <ExpiryField value={expiry} error={error} onChange={setExpiry} />
      </DialogForm>
    </Dialog>
  );
}

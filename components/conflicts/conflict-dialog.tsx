'use client';

import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { questions } from './change-seen';
import { Sides } from './sides';

export function ConflictDialog() {
  const [question] = questions.useValue();
  if (!question) return null;
  const { message, sides, choices, answer } = question;
  return (
    <Dialog
      title="Someone else changed this first"
      description={<span className="wrap-anywhere">{message} Your change is not saved yet.</span>}
      onClose={() => answer()}
    >
      <Sides sides={sides} />
      <DialogActions dismiss="Keep theirs">
        {choices.map(({ label }, index) => (
          <Button key={label} onClick={() => answer(index)}>
            {label}
          </Button>
        ))}
      </DialogActions>
    </Dialog>
  );
}

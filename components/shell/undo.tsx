'use client';

import { Undo2 } from 'lucide-react';
import { useEffect } from 'react';
import { toast } from 'sonner';
import { mayBeSaved } from '@/components/api/http';
import { beginAction, ignoreSecondClick, lastAction, type Action, type Undo } from '@/components/api/last-action';
import { sayFailed, TOAST_MS } from '@/components/api/say-failed';
import { Hotkey, type Command } from './keyboard/commands';
import { KEYS } from './keyboard/keys';

async function undoLastAction() {
  const action = lastAction.get();
  beginAction();
  const undo = await action?.undo;
  if (!undo) return void toast('There is nothing to undo.');
  try {
    await undo.run();
    toast(`Undone: ${undo.what}.`, { duration: TOAST_MS });
  } catch (error) {
    if (mayBeSaved(error)) beginAction(lastAction.get() ?? action);
    sayFailed(`Not undone: ${undo.what}.`)(error as Error);
  }
}

interface Outcome {
  done: string;
  description?: string | null;
  undo?: Undo;
}

/** Makes a change the last action at once, and announces it when the server has answered. */
export function withUndo<Answer>(change: Promise<Answer>, outcomeOf: (answer: Answer) => Outcome) {
  const outcome = change.then(outcomeOf, () => undefined);
  const action: Action = { undo: outcome.then((known) => known?.undo) };
  beginAction(action);
  void outcome.then((known) => {
    if (lastAction.get() !== action) return;
    if (!known?.undo) lastAction.set(null);
    if (!known) return;
    const button = known.undo && { label: 'Undo', onClick: () => lastAction.get() === action && undoLastAction() };
    action.toast = toast(known.done, { description: known.description, action: button, duration: TOAST_MS });
  });
  return change;
}

export const useUndoCommand = (): Command => ({
  key: KEYS.undo,
  label: 'Undo',
  icon: Undo2,
  disabled: lastAction.useValue() === null,
  run: () => void undoLastAction(),
});

/** The key also answers when there is nothing to undo, but then the palette does not offer it. */
export function UndoKey() {
  const { disabled, icon, ...command } = useUndoCommand();
  useEffect(() => {
    window.addEventListener('click', ignoreSecondClick, true);
    return () => window.removeEventListener('click', ignoreSecondClick, true);
  }, []);
  return <Hotkey command={{ ...command, icon: disabled ? undefined : icon }} />;
}

import { useRef, useState, type DragEvent } from 'react';
import { isAway } from '@/components/api/away';
import { Remedy } from '@/components/issues/evidence/remedy';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, FileInput, TextArea } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { explain, type Explanation } from '@/lib/checks/boot/explain';

const MAX_MIB = 50;
const TONES = { booted: 'ok', failed: 'critical', running: 'warning' } as const;

async function explainLog(log: Blob, platform: string | undefined): Promise<Explanation | string> {
  if (log.size > MAX_MIB * 2 ** 20) return `The log is over ${MAX_MIB} MiB. Use \`bootwatch explain\` for it.`;
  try {
    const { readConsoleLog } = await import('@/lib/formats/boot/console-log');
    return explain(readConsoleLog(new Uint8Array(await log.arrayBuffer())), platform);
  } catch (error) {
    if (isAway(error)) return 'The server did not answer. Try again when it is back.';
    return error instanceof Error ? error.message : String(error);
  }
}

function Diagnosis({ outcome, title, chain, notes, remedy }: Explanation) {
  return (
    <section aria-label="Diagnosis" className="flex flex-col gap-3">
      <Notice tone={TONES[outcome]}>
        <h3 className="font-semibold">{title}</h3>
      </Notice>
      {[...chain, ...notes].length > 0 && (
        <ul className="flex flex-col gap-1 wrap-anywhere">
          {[...chain, ...notes].map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      )}
      {remedy && <Remedy text={remedy} />}
    </section>
  );
}

export function ExplainDialog({ platform, onClose }: { platform?: string; onClose: () => void }) {
  const [text, setText] = useState('');
  const [answer, setAnswer] = useState<{ name?: string; told: Explanation | string }>();
  const latest = useRef<Blob>(undefined);

  async function read(log: Blob | undefined, name?: string) {
    latest.current = log;
    const told = log && (await explainLog(log, platform));
    if (latest.current === log) setAnswer(told ? { name, told } : undefined);
  }

  function readFile(file: File | undefined) {
    if (!file) return;
    setText('');
    void read(file, file.name);
  }

  function drop(event: DragEvent) {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    readFile(event.dataTransfer.files[0]);
  }

  return (
    <Dialog
      wide
      title="Explain a console log"
      description="The log is read in this browser. Nothing is sent or stored."
      onClose={onClose}
    >
      <div className="flex flex-col gap-4" onDragOver={(event) => event.preventDefault()} onDrop={drop}>
        <Field label="Paste the log, or drop a file here">
          {(control) => (
            <TextArea
              {...control}
              rows={6}
              wrap="off"
              // A browser's spelling check may send the text to its maker.
              spellCheck={false}
              value={text}
              onChange={({ target: { value } }) => (setText(value), void read(value ? new Blob([value]) : undefined))}
            />
          )}
        </Field>
        <Field label="Or choose a file">
          {(control) => <FileInput key={Number(text === '')} {...control} onChoose={readFile} />}
        </Field>
        {answer?.name && <p className="text-muted wrap-anywhere">From {answer.name}:</p>}
        {typeof answer?.told === 'string' ? (
          <Notice tone="critical">{answer.told}</Notice>
        ) : (
          answer && <Diagnosis {...answer.told} />
        )}
      </div>
      <DialogActions dismiss="Done" />
    </Dialog>
  );
}

import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { useId, type ComponentProps, type ReactNode } from 'react';

// Phones zoom in on a control whose text is under 16 pixels.
const CONTROL =
  'min-w-0 rounded-md border border-edge bg-surface px-2.5 placeholder:text-muted disabled:bg-subtle disabled:text-muted aria-invalid:border-critical pointer-coarse:text-base';

export const Input = ({ className, ...props }: ComponentProps<'input'>) => (
  <input className={clsx(CONTROL, 'h-8', className)} {...props} />
);

export const TextArea = (props: ComponentProps<'textarea'>) => (
  <textarea rows={2} dir="auto" className={clsx(CONTROL, 'py-1.5')} {...props} />
);

type FileInputProps = ComponentProps<'input'> & { onChoose: (file: File | undefined) => void };

export const FileInput = ({ onChoose, ...props }: FileInputProps) => (
  <input
    {...props}
    type="file"
    className="min-w-0 text-muted file:mr-3 file:h-8 file:rounded-md file:border file:border-edge file:px-3 file:font-medium file:text-ink"
    // A browser is silent when the same file is chosen again, as it is after fixing an error.
    onClick={({ currentTarget }) => {
      currentTarget.value = '';
      onChoose(undefined);
    }}
    onChange={({ target }) => onChoose(target.files?.[0])}
  />
);

export const Select = ({ className, ...props }: ComponentProps<'select'>) => (
  <span className={clsx('relative flex', className)}>
    <select className={clsx(CONTROL, 'h-8 w-full appearance-none truncate pr-7')} {...props} />
    <ChevronDown size={14} className="pointer-events-none absolute top-2.25 right-2 text-muted" />
  </span>
);

interface ControlProps {
  id: string;
  'aria-describedby'?: string;
  'aria-invalid': boolean;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** As the API words it, to follow the field's name: "must not be blank". */
  error?: string;
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error ? `${label} ${error}.` : hint;
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) })}
      {note && (
        <p id={`${id}-note`} className={clsx('text-xs', error ? 'text-critical' : 'text-muted')}>
          {note}
        </p>
      )}
    </div>
  );
}

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Select } from './field';

export const FilterBar = ({ children }: { children: ReactNode }) => (
  <div className="flex flex-wrap items-center gap-2">{children}</div>
);

interface FilterSelectProps {
  name: string;
  value: string | null;
  options: Iterable<string>;
  labelOf?: (value: string) => string;
  onChange: (value: string | null) => void;
}

/** A value from the URL that is not among the options is shown all the same, so that no filter is hidden. */
export function FilterSelect({ name, value, options, labelOf = String, onChange }: FilterSelectProps) {
  return (
    <Select
      aria-label={name}
      value={value ?? ''}
      onChange={(event) => onChange(event.target.value || null)}
      className="max-w-44 max-sm:max-w-full max-sm:grow max-sm:basis-2/5"
    >
      <option value="">Any {name.toLowerCase()}</option>
      {[...new Set([...options, ...(value ? [value] : [])])].map((option) => (
        <option key={option} value={option}>
          {labelOf(option)}
        </option>
      ))}
    </Select>
  );
}

interface FilterChipsProps {
  filters: Record<string, string | null>;
  onRemove: (name: string) => void;
}

/** The filters in force that have no control of their own. */
export function FilterChips({ filters, onRemove }: FilterChipsProps) {
  return Object.entries(filters).map(
    ([name, value]) =>
      value && (
        <button
          key={name}
          type="button"
          title="Remove this filter"
          onClick={() => onRemove(name)}
          className="flex h-7 max-w-full items-center gap-1.5 rounded-md bg-accent/10 px-2 text-xs hover:bg-accent/15"
        >
          <span className="text-muted">{name}</span> <bdi className="truncate font-medium">{value}</bdi>
          <X size={12} />
        </button>
      ),
  );
}

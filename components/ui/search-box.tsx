import { Search } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Input } from './field';

interface SearchBoxProps extends Omit<ComponentProps<typeof Input>, 'value' | 'onChange'> {
  value: string | null;
  onSearch: (changes: { q: string | null }, options: { history: 'push' | 'replace' }) => unknown;
}

/** A search adds one entry to the browser's history, however many keystrokes it took. */
export const SearchBox = ({ value, onSearch, className, children, ...input }: SearchBoxProps) => (
  <div className={`relative ${className}`}>
    <Search size={14} className="absolute top-2.25 left-2.5 text-muted" />
    <Input
      type="search"
      maxLength={600}
      className="w-full pl-8"
      value={value ?? ''}
      onChange={({ target }) => void onSearch({ q: target.value || null }, { history: value ? 'replace' : 'push' })}
      {...input}
    />
    {children}
  </div>
);

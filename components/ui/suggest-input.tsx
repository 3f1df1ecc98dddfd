import clsx from 'clsx';
import { useCombobox } from 'downshift';
import { useEffect, type ChangeEvent, type ComponentProps } from 'react';
import { Input } from './field';

interface SuggestInputProps extends Omit<ComponentProps<'input'>, 'value' | 'onChange' | 'onSelect' | 'ref'> {
  value: string;
  /** Those that contain `value` are offered. */
  suggestions: string[];
  /** Called both on typing and on choosing a suggestion. */
  onChange: (value: string) => void;
  /** After `onChange`, when a suggestion was chosen. */
  onChoose?: (value: string) => void;
}

/** A dialog gets Escape before the input does. Marking the key as handled first keeps the dialog open. */
function useEscapeFirst(isActive: boolean) {
  useEffect(() => {
    if (!isActive) return;
    const claim = (event: KeyboardEvent) => event.key === 'Escape' && event.preventDefault();
    addEventListener('keydown', claim, { capture: true });
    return () => removeEventListener('keydown', claim, { capture: true });
  }, [isActive]);
}

/** A text input that offers suggestions and takes any text. Name it with `aria-label`, or a `Field`. */
export function SuggestInput({ value, suggestions, onChange, onChoose, className, ...props }: SuggestInputProps) {
  const typed = value.trim().toLowerCase();
  const items = [...new Set(suggestions)].filter((item) => item !== value && item.toLowerCase().includes(typed));
  const { isOpen, highlightedIndex, getInputProps, getMenuProps, getItemProps } = useCombobox({
    items,
    inputId: props.id,
    inputValue: value,
    selectedItem: null,
    // Leaving the input keeps what was typed, whatever the pointer happens to rest on.
    stateReducer: (_state, { type, changes }) =>
      type === useCombobox.stateChangeTypes.InputBlur ? { ...changes, selectedItem: null } : changes,
    onSelectedItemChange({ selectedItem }) {
      if (!selectedItem) return;
      onChange(selectedItem);
      onChoose?.(selectedItem);
    },
  });
  const isShown = isOpen && items.length > 0;
  useEscapeFirst(isShown);

  const inputProps = getInputProps({
    ...props,
    'aria-labelledby': props['aria-labelledby'],
    'aria-expanded': isShown,
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => onChange(target.value),
    onKeyDown(event) {
      // With no suggestion highlighted, Enter goes to the form.
      const isChoosing = isShown && highlightedIndex >= 0;
      if (event.key === 'Enter' && !isChoosing) Object.assign(event.nativeEvent, { preventDownshiftDefault: true });
      if (event.key !== 'Enter' || !isChoosing) props.onKeyDown?.(event);
    },
  });
  return (
    <div className={clsx('relative flex min-w-0', className)}>
      <Input autoCapitalize="off" spellCheck={false} {...inputProps} className="w-full" />
      <ul
        {...getMenuProps({ 'aria-label': 'Suggestions', 'aria-labelledby': undefined })}
        hidden={!isShown}
        className="absolute top-full z-30 mt-1 max-h-56 w-full min-w-44 overflow-y-auto rounded-md border bg-surface p-1 shadow-lg"
      >
        {isShown &&
          items.map((item, index) => (
            <li
              key={item}
              {...getItemProps({ item, index })}
              className={clsx(
                'cursor-default rounded px-1.5 py-1 wrap-anywhere',
                index === highlightedIndex && 'bg-line',
              )}
            >
              <bdi>{item}</bdi>
            </li>
          ))}
      </ul>
    </div>
  );
}

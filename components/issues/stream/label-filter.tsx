import { useState } from 'react';
import { LABEL_PREFIX, useLabelSuggestions } from '@/components/api/labels';
import { changeUrl } from '@/components/ui/change-url';
import { SuggestInput } from '@/components/ui/suggest-input';
import { splitLabels } from '@/lib/base/text/label-pairs';

/** Names not to suggest here: they are not labels, or have a control of their own. */
const OWN_PARAMETER = ['check', 'cause', 'subject', 'scope', 'platform', 'region'];

function split(text: string) {
  const [name = '', ...value] = text.split('=');
  return { name: name.trim(), value: value.length > 0 ? value.join('=').trim() : null };
}

const parameterOf = (name: string) => (OWN_PARAMETER.includes(name) ? name : LABEL_PREFIX + name);

/** Takes one `name=value` or several. For the last, it suggests first the names and then that name's values. */
export function LabelFilter() {
  const [text, setText] = useState('');
  const [isFocused, setFocused] = useState(false);
  const typed = splitLabels(text);
  const last = typed.at(-1) ?? '';
  const earlier = text.slice(0, text.lastIndexOf(last));
  const { name, value } = split(last);
  const found = useLabelSuggestions(value === null ? null : name, value ?? name, isFocused);
  const suggestions =
    value === null
      ? found.filter((each) => each !== 'key').map((each) => `${each}=`)
      : found.map((each) => `${earlier}${name}=${each}`);
  // Choosing a name closes the suggestions. A click opens them again, for its values.
  function offerValues() {
    const input = document.activeElement;
    setTimeout(() => input instanceof HTMLInputElement && input.click());
  }
  function apply(conditions: string[]) {
    const labels = conditions.map(split);
    if (labels.some(({ name, value }) => !name || !value)) return;
    changeUrl(Object.fromEntries(labels.map(({ name, value }) => [parameterOf(name), value])));
    setText('');
    // Leave the field, so that the list's shortcuts work again.
    (document.activeElement as HTMLElement | null)?.blur();
  }
  return (
    <SuggestInput
      aria-label="Filter by label"
      placeholder="label=value"
      maxLength={385}
      className="w-52 max-sm:grow"
      value={text}
      suggestions={suggestions}
      onChange={setText}
      onChoose={(choice) => (value === null ? offerValues() : apply(typed.with(-1, choice.slice(earlier.length))))}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
      onKeyDown={({ key, currentTarget }) => {
        if (key === 'Enter') apply(typed);
        if (key === 'Escape' && !text) currentTarget.blur();
      }}
    />
  );
}

import { MessageSquare } from 'lucide-react';
import { useId } from 'react';
import { failureOf } from '@/components/api/http';
import { useComment } from '@/components/api/issues';
import { Hotkey } from '@/components/shell/keyboard/commands';
import { KEYS } from '@/components/shell/keyboard/keys';
import { Button } from '@/components/ui/button';
import { TextArea } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { useDraft } from '@/components/ui/use-draft';

export function CommentForm({ issueId }: { issueId: string }) {
  const id = useId();
  const { value: text, set: write, discard } = useDraft(`comment ${issueId}`, () => '');
  const { mutateAsync, error, isPending } = useComment(issueId);
  function submit() {
    if (isPending || !text.trim()) return;
    // A refusal shows below, and the text stays.
    mutateAsync(text).then(discard, () => undefined);
  }
  const focus = () => document.getElementById(id)?.focus();
  return (
    <Form className="flex flex-col gap-2 border-b p-3" onSubmit={submit}>
      <Hotkey command={{ key: KEYS.comment, label: 'Comment', icon: MessageSquare, run: focus }} />
      <TextArea
        id={id}
        aria-label="Comment"
        aria-keyshortcuts="c"
        placeholder="What you found, or what you did"
        maxLength={5000}
        readOnly={isPending}
        value={text}
        onChange={({ target }) => write(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey)) submit();
          if (key === 'Escape') currentTarget.blur();
        }}
      />
      {error && <Notice tone="critical">{failureOf('The comment was not added.', error)}</Notice>}
      <div className="flex items-center justify-end gap-3">
        <span className="text-xs text-muted max-lg:hidden">Ctrl or ⌘ with Enter sends</span>
        <Button small type="submit" disabled={!text.trim()}>
          Add comment
        </Button>
      </div>
    </Form>
  );
}

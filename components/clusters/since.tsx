import { exactTime, useNow } from '@/components/ui/time';
import { formatDuration } from '@/lib/base/text/wording';
import { MINUTE_MS } from '@/lib/base/time';

/** "for 17 days", with the start on hover. */
export function Since({ at }: { at: string }) {
  const ms = useNow() - Date.parse(at);
  return (
    <time dateTime={at} title={`At least since ${exactTime(at)}`} className="whitespace-nowrap">
      {' '}
      {ms < 2 * MINUTE_MS ? 'just now' : `for ${formatDuration(ms)}`}
    </time>
  );
}

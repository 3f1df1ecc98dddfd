import { useRejections } from '@/components/api/rejections';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { plural } from '@/lib/base/text/wording';

const RECENT = { withinSeconds: 3600, limit: 50 };
const POLL_MS = 15_000;

export function RejectedReports() {
  const { items = [], total = 0 } = useRejections(RECENT, POLL_MS).query.data ?? {};
  // Anyone can cause a rejection without a token, so prefer one from a known sender.
  const shown = items.find(({ sender }) => sender !== null) ?? items[0];
  if (!shown) return null;
  const action = (
    <Link href="/rejections" className="link font-medium">
      {total > 1 ? `See all ${plural(total, 'cause')}` : 'See the details'}
    </Link>
  );
  return (
    <Notice tone="warning" action={action}>
      <p className="line-clamp-3">
        <strong className="font-semibold">Reports were rejected in the last hour.</strong> From{' '}
        <bdi>{shown.sender ?? 'a sender with no known token'}</bdi>: <bdi>{shown.cause}</bdi>
      </p>
    </Notice>
  );
}

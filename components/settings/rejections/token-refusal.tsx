import type { ReactNode } from 'react';
import { useLatestRejection } from '@/components/api/rejections';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { RelativeTime } from '@/components/ui/time';
import { describeAddresses, explain } from './advice';

interface TokenRefusalProps {
  tokenId: string;
  /** When a report of the token's was first accepted. Refusals from before that are over. */
  acceptedAt?: string | null;
  /** Shown while nothing is refused. */
  children?: ReactNode;
}

export function TokenRefusal({ tokenId, acceptedAt, children }: TokenRefusalProps) {
  const group = useLatestRejection(tokenId).data;
  if (!group || (acceptedAt && group.lastAt < acceptedAt)) return children;
  // In another tab, since leaving this page would lose the token.
  const action = (
    <Link href="/rejections" target="_blank" className="link font-medium">
      Rejected reports
    </Link>
  );
  return (
    <Notice tone="critical" action={action}>
      <span className="font-medium">Reports with this token are being refused.</span> They came{' '}
      {describeAddresses(group)}, the latest <RelativeTime at={group.lastAt} />: <bdi>{group.cause}</bdi>{' '}
      {explain(group).advice}
    </Notice>
  );
}

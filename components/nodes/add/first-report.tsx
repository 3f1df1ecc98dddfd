import { CircleCheck, LoaderCircle } from 'lucide-react';
import { hasStatus } from '@/components/api/http';
import { useFirstReport } from '@/components/api/nodes';
import { TokenRefusal } from '@/components/settings/rejections/token-refusal';
import { ButtonLink } from '@/components/ui/button';
import { Code } from '@/components/ui/code';
import { Notice } from '@/components/ui/notice';
import { RelativeTime } from '@/components/ui/time';
import { nodeHref } from '../links';

export function FirstReport({ tokenId, scope }: { tokenId: string; scope?: string }) {
  const { data, error } = useFirstReport(tokenId);
  if (data?.at && data.subject) {
    const open = (
      <ButtonLink small href={nodeHref(data.subject, scope)}>
        Open the node
      </ButtonLink>
    );
    return (
      <>
        <Notice tone="ok" action={open}>
          <CircleCheck size={15} className="mr-1.5 inline align-[-3px] text-ok" />
          <span className="font-medium">The first report arrived</span> <RelativeTime at={data.at} />, from{' '}
          <Code>{data.subject}</Code>. The same snippet serves any number of nodes.
        </Notice>
        <TokenRefusal tokenId={tokenId} acceptedAt={data.at} />
      </>
    );
  }
  if (hasStatus(error, 404)) return <Notice tone="critical">This token was revoked. Make another one above.</Notice>;
  if (error) return <Notice tone="critical">Bootwatch cannot tell whether a report has come. {error.message}</Notice>;
  return (
    <TokenRefusal tokenId={tokenId}>
      <Notice>
        <LoaderCircle size={15} className="mr-1.5 inline align-[-3px] text-muted motion-safe:animate-spin" />
        <span className="font-medium">Waiting for the first report with this token.</span> If none comes, run{' '}
        <Code>journalctl -u &apos;bootwatch-*&apos;</Code> on the node.
      </Notice>
    </TokenRefusal>
  );
}

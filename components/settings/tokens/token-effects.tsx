import type { UseQueryResult } from '@tanstack/react-query';
import { useTakeOverToken } from '@/components/api/tokens';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { plural } from '@/lib/base/text/wording';
import type { Token, TokenEffects } from '@/lib/contract/access';
import { LastUse } from './token-times';

function Tokens({ label, tokens, onKeep }: { label: string; tokens: Token[]; onKeep?: (token: Token) => void }) {
  return (
    <ul aria-label={label} className="mt-2 flex flex-col gap-2">
      {tokens.map((token) => (
        <li key={token.id} className="flex items-center justify-between gap-3">
          <div className="min-w-0">
            <bdi className="mr-1 font-medium">{token.name}</bdi> <Badge>{token.role}</Badge>
            <p className="text-xs">
              Last used: <LastUse token={token} />
            </p>
          </div>
          {onKeep && (
            <Button small onClick={() => onKeep(token)}>
              Take over
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}

/** What a change that has yet to be confirmed would do to tokens and links. */
export function EffectsOnTokens({ preview }: { preview: UseQueryResult<TokenEffects> }) {
  const takeOver = useTakeOverToken();
  const { suspendedTokens = [], resumedTokens = [], withdrawnLinks = [] } = preview.data ?? {};
  const error = takeOver.error ?? preview.error;
  return (
    <>
      {suspendedTokens.length > 0 && (
        <Notice tone="warning">
          <strong className="font-semibold">This suspends {plural(suspendedTokens.length, 'token')}.</strong>{' '}
          {suspendedTokens.some(({ role }) => role === 'ingest') && 'Senders that use one can no longer report. '}
          To keep one working, take it over now, and rotate it soon: its maker may still have the secret.
          <Tokens label="Tokens that will be suspended" tokens={suspendedTokens} onKeep={takeOver.mutate} />
        </Notice>
      )}
      {withdrawnLinks.length > 0 && (
        <Notice tone="warning">
          <strong className="font-semibold">This withdraws {plural(withdrawnLinks.length, 'unused link')}.</strong>{' '}
          {suspendedTokens.some(({ role }) => role === 'admin') && 'Taking over a token withdraws its links too.'}
          <ul aria-label="Links that will be withdrawn" className="mt-2 wrap-anywhere">
            {withdrawnLinks.map(({ type, email, createdBy }) => (
              <li key={`${type} ${email}`}>
                {type === 'reset' ? 'Password reset' : 'Invitation'} for <bdi className="font-medium">{email}</bdi>, by{' '}
                <bdi>{createdBy}</bdi>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {resumedTokens.length > 0 && (
        <Notice>
          <strong className="font-semibold">This resumes {plural(resumedTokens.length, 'suspended token')}.</strong>
          <Tokens label="Tokens that will work again" tokens={resumedTokens} />
        </Notice>
      )}
      {error && <Notice tone="critical">{error.message}</Notice>}
    </>
  );
}

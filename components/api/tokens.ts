import { useState } from 'react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { changeSeen, comparing, type Described } from '@/components/conflicts/change-seen';
import { href } from '@/components/ui/href';
import { exactTime } from '@/components/ui/time';
import { clip } from '@/lib/base/text/wording';
import type { CreatedToken, RotationInput, Token, TokenEffects, TokenInput } from '@/lib/contract/access';
import { MAX_PAGE_SIZE, type Page } from '@/lib/contract/page';
import { NAME_IS_TAKEN } from '@/lib/contract/names';
import { fieldError, get, send } from './http';
import { usePagedQuery } from './paging';

const tokenPath = (id: string) => `/tokens/${encodeURIComponent(id)}`;

export const useTokens = () => usePagedQuery<Page<Token>>('/tokens');

export const useExpiringTokens = () =>
  useQuery({
    queryKey: ['/tokens', 'expiring'],
    queryFn: () => get<Page<Token>>('/tokens', { expiring: 'true', limit: MAX_PAGE_SIZE }),
    refetchInterval: 60_000,
  });

export const useSuspendedTokens = () =>
  useQuery({
    queryKey: ['/tokens', 'suspended'],
    queryFn: () => get<Page<Token>>('/tokens', { suspended: 'true', limit: MAX_PAGE_SIZE }),
    refetchInterval: 60_000,
  });

export const useDependents = (id: string) =>
  useQuery({
    queryKey: ['/tokens', id, 'dependents'],
    queryFn: () => get<TokenEffects>(`${tokenPath(id)}/dependents`),
    gcTime: 0,
  });

export const createToken = (input: TokenInput) => send<CreatedToken>('POST', '/tokens', input);

/** For a name that the page has made up: `agent-prod` gives way to `agent-prod-2` if it is taken. */
async function createNumberedToken(input: TokenInput): Promise<CreatedToken> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? input.name : `${clip(input.name, 95)}-${number}`;
    try {
      return await createToken({ ...input, name });
    } catch (error) {
      if (fieldError(error, 'name') !== NAME_IS_TAKEN) throw error;
    }
  }
}

/** The answer holds the secret, so it is dropped from the cache when its page closes. */
export const useCreateToken = () => useMutation({ mutationFn: createNumberedToken, gcTime: 0 });

const describeToken = ({ hint, previousSecret: old, makers }: Token) => ({
  Secret: `Ends in ${hint}`,
  'Old secret': old ? `Ends in ${old.hint}, and stops on ${exactTime(old.expiresAt)}` : 'None',
  Makers: makers.join(', ') || 'Nobody',
});

const versionedPath = ({ id, version }: Token, action = '') => href(tokenPath(id) + action, { version });

/** For a dialog. It changes the token as it was when the dialog opened. */
function useTokenChange<Answer, Input = void>(
  token: Token,
  change: (over: Token, input: Input) => Promise<Answer>,
  ...wording: [mine: Described | string, anyway: string]
) {
  const [seen] = useState(token);
  return useMutation({
    mutationFn: (input: Input) => changeSeen(seen, (over) => change(over, input), comparing(describeToken, ...wording)),
    gcTime: 0,
  });
}

export const useRevokeToken = (token: Token) =>
  useTokenChange(token, (over) => send('DELETE', versionedPath(over)), 'Revoked', 'Revoke it anyway');

export const useRotateToken = (token: Token) =>
  useTokenChange(
    token,
    ({ id, version }, input: RotationInput) =>
      send<CreatedToken>('POST', `${tokenPath(id)}/rotate`, { ...input, version }),
    { Secret: 'A new one', 'Old secret': 'The one that they were given' },
    'Rotate it anyway',
  );

export const useEndOverlap = (token: Token) =>
  useTokenChange(
    token,
    (over) => send('DELETE', versionedPath(over, '/previous-secret')),
    { 'Old secret': 'Stops now' },
    'Stop it anyway',
  );

export const useTakeOverToken = () =>
  useMutation({
    mutationFn: (seen: Token) =>
      changeSeen(
        seen,
        (over) => send('POST', versionedPath(over, '/take-over')),
        comparing(describeToken, { Makers: 'You' }, 'Take it over anyway'),
      ),
  });

import { useMutation, useQuery } from '@tanstack/react-query';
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

export const useTakeOverToken = () =>
  useMutation({ mutationFn: (id: string) => send<Token>('POST', `${tokenPath(id)}/take-over`) });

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

export const useRevokeToken = () => useMutation({ mutationFn: (id: string) => send('DELETE', tokenPath(id)) });

export const useRotateToken = (id: string) =>
  useMutation({
    mutationFn: (input: RotationInput) => send<CreatedToken>('POST', `${tokenPath(id)}/rotate`, input),
    gcTime: 0,
  });

export const useEndOverlap = () =>
  useMutation({ mutationFn: (id: string) => send('DELETE', `${tokenPath(id)}/previous-secret`) });

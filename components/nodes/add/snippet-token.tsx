// What the snippet needs besides the URL. It stays in this tab's memory, so that Back finds it and nothing else does.
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { useCreateToken } from '@/components/api/tokens';
import { Button } from '@/components/ui/button';
import type { CreatedToken, TokenInput } from '@/lib/contract/access';

const made = new Map<string, CreatedToken>();

/** The URL's parameter `name` holds the token's id, and never its secret. */
export function useSnippetToken(name: string) {
  const [id, setId] = useQueryState(name, { history: 'replace' });
  const { mutate, error, isPending } = useCreateToken();
  function onSuccess(token: CreatedToken) {
    made.set(token.id, token);
    void setId(token.id);
  }
  const created = made.get(id ?? '');
  return {
    created,
    /** The page was reloaded, or its link was opened elsewhere. */
    isLost: id !== null && !created,
    error,
    isPending,
    create: (input: TokenInput) => created ?? mutate(input, { onSuccess }),
    startAgain: () => void setId(null, { history: 'push' }),
  };
}

type Props = { token: ReturnType<typeof useSnippetToken> };

export const AnotherToken = ({ token }: Props) => (
  <Button small onClick={token.startAgain}>
    Make another token
  </Button>
);

export const NoSnippet = ({ token }: Props) => (
  <p className="text-muted">
    {token.isLost
      ? 'A token is shown only in the tab that made it, and only until a reload. A snippet that you copied still works. For a new one, make another token.'
      : 'The snippet shows here, once there are an address and a token.'}
  </p>
);

let typedAddress: string | undefined;

/** Not in the URL, or a link could make the nodes send their token to any address. */
export function useAddress() {
  const [address, setAddress] = useState(() => typedAddress ?? location.origin);
  return [address, (typed: string) => setAddress(keepAddress(typed))] as const;
}

const keepAddress = (typed: string) => (typedAddress = typed);

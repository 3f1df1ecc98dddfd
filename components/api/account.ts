import { useQuery } from '@tanstack/react-query';
import { forgetAllKept } from '@/components/ui/tab-storage';
import type { Caller } from '@/lib/contract/access';
import type { SetupState } from '@/lib/contract/people';
import { get, request } from './http';
import { beginAction } from './last-action';
import { POLL_MS } from './query-client';

export const useMe = () =>
  useQuery({
    queryKey: ['/me'],
    queryFn: () => get<Caller>('/me'),
    refetchInterval: ({ state }) => (state.data ? 60_000 : POLL_MS),
  });

export const useSetupState = () =>
  useQuery({
    queryKey: ['setup'],
    queryFn: () => request<SetupState>('GET', '/api/auth/setup'),
  });

export const createFirstAccount = (account: { token: string; name: string; email: string; password: string }) =>
  request('POST', '/api/auth/setup', account);

export type LinkKind = 'join' | 'reset-password';

/** Whom a one-time link is for. Fetched only once: each request is rate-limited, and a used link no longer answers. */
export const useLink = (kind: LinkKind, token: string) =>
  useQuery({
    queryKey: [kind, token],
    queryFn: () => request<{ email: string; role?: string }>('POST', `/api/auth/${kind}/read`, { token }),
    staleTime: 'static',
    refetchInterval: false,
  });

export const acceptLink = (kind: LinkKind, fields: { token: string; name: string; password: string }) =>
  request('POST', `/api/auth/${kind}`, fields);

/** False for a token, and for someone who uses single sign-on alone. */
export const useHasPassword = ({ kind }: Caller) =>
  useQuery({
    queryKey: ['password'],
    queryFn: () => request<{ isSet: boolean }>('GET', '/api/auth/password'),
    enabled: kind === 'user',
    staleTime: 'static',
    refetchInterval: ({ state }) => (state.data ? false : POLL_MS),
  }).data?.isSet ?? false;

export function changePassword(passwords: { currentPassword: string; newPassword: string }) {
  beginAction();
  return request('POST', '/api/auth/password', passwords);
}

export const signInToDemo = () => request('POST', '/api/auth/demo', {});

// Loaded on demand: of all the pages, only signing in and out need it.
const loadAuth = () => import('better-auth/client');

const REFUSALS = new Map([
  [401, 'The e-mail address or the password is wrong.'],
  [429, 'There have been too many attempts. Wait a minute and try again.'],
]);

function throwRefusal({ error }: { error: { status: number; message?: string } | null }) {
  if (error) throw new Error(REFUSALS.get(error.status) ?? error.message ?? `The server answered ${error.status}.`);
}

export async function signIn(credentials: { email: string; password: string }) {
  const { createAuthClient } = await loadAuth();
  throwRefusal(await createAuthClient().signIn.email(credentials));
}

export async function signOut() {
  const { createAuthClient } = await loadAuth();
  throwRefusal(await createAuthClient().signOut());
  forgetAllKept();
}

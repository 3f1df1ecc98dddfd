import { useQuery } from '@tanstack/react-query';
import { forgetAllKept } from '@/components/ui/tab-storage';
import type { Caller } from '@/lib/contract/access';
import type { SetupState } from '@/lib/contract/people';
import { type ApiError, get, request } from './http';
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

const REFUSALS = new Map([
  [401, 'The e-mail address or the password is wrong.'],
  [429, 'There have been too many attempts. Wait a minute and try again.'],
]);

export const signIn = (credentials: { email: string; password: string }) =>
  request('POST', '/api/auth/sign-in/email', credentials).catch((error: ApiError) => {
    throw new Error(REFUSALS.get(error.status) ?? error.message);
  });

export async function signOut() {
  await request('POST', '/api/auth/sign-out', {});
  forgetAllKept();
}

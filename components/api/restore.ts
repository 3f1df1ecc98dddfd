import { useMutation, useQuery } from '@tanstack/react-query';
import type { Token } from '@/lib/contract/access';
import type { Destination } from '@/lib/contract/notifications';
import { MAX_PAGE_SIZE, type Page } from '@/lib/contract/page';
import type { User } from '@/lib/contract/people';
import type { RestoreState } from '@/lib/contract/restore';
import { get, send } from './http';

export const useRestoreState = () =>
  useQuery({ queryKey: ['/restore'], queryFn: () => get<RestoreState>('/restore'), refetchInterval: 60_000 });

/** Who and what has access once the restore is confirmed. */
export const useRestoredAccess = () =>
  useQuery({
    queryKey: ['/restore', 'access'],
    async queryFn() {
      const query = { limit: MAX_PAGE_SIZE };
      const [people, tokens, destinations] = await Promise.all([
        get<Page<User>>('/users', query),
        get<Page<Token>>('/tokens', query),
        get<Page<Destination>>('/notifications/destinations', query),
      ]);
      return { people, tokens, destinations };
    },
  });

export const useConfirmRestore = () => useMutation({ mutationFn: () => send('POST', '/restore/confirm') });

import { useState } from 'react';
import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { changeSeen, comparing } from '@/components/conflicts/change-seen';
import { describeDestination } from '@/components/settings/notifications/wording';
import { href } from '@/components/ui/href';
import type {
  Delivery,
  Destination,
  DestinationInput,
  DestinationPatch,
  NotificationHealth,
} from '@/lib/contract/notifications';
import type { Page } from '@/lib/contract/page';
import { get, send } from './http';
import { usePagedQuery } from './paging';

const DESTINATIONS = '/notifications/destinations';

export const useDestinations = () => usePagedQuery<Page<Destination>>(DESTINATIONS);

export const useDestination = (id: string | undefined) =>
  useQuery({
    queryKey: [`${DESTINATIONS}/{id}`, id],
    queryFn: id === undefined ? skipToken : () => get<Destination>(`${DESTINATIONS}/${id}`),
  });

export const useDeliveries = (state?: string) =>
  usePagedQuery<Page<Delivery>>('/notifications/deliveries', { state, limit: 20 });

export const useNotificationHealth = () =>
  useQuery({ queryKey: ['/notifications/health'], queryFn: () => get<NotificationHealth>('/notifications/health') });

/**
 * Updates a destination, or creates one if there is no `id`. The body holds secrets, so it is dropped from the cache
 * when the form closes.
 */
export const useSaveDestination = (id?: string) =>
  useMutation({
    mutationFn: (body: DestinationInput | DestinationPatch) =>
      id ? send('PATCH', `${DESTINATIONS}/${id}`, body) : send('POST', DESTINATIONS, body),
    gcTime: 0,
  });

export const usePauseDestination = (seen: Destination) =>
  useMutation({
    mutationFn: (paused: boolean) =>
      changeSeen(
        seen,
        ({ id, version }) => send('PATCH', `${DESTINATIONS}/${id}`, { paused, version }),
        comparing(
          describeDestination,
          { State: describeDestination({ ...seen, paused }).State },
          `${paused ? 'Pause' : 'Resume'} it anyway`,
        ),
      ),
  });

/** For a dialog. It deletes the destination as it was when the dialog opened. */
export function useDeleteDestination(destination: Destination) {
  const [seen] = useState(destination);
  const remove = ({ id, version }: Destination) => send('DELETE', href(`${DESTINATIONS}/${id}`, { version }));
  return useMutation({
    mutationFn: () => changeSeen(seen, remove, comparing(describeDestination, 'Deleted', 'Delete it anyway')),
  });
}

export const useTestDestination = (id: string) =>
  useMutation({ mutationFn: () => send<Delivery>('POST', `${DESTINATIONS}/${id}/test`) });

export const useRetryDestination = (id: string) =>
  useMutation({ mutationFn: () => send('POST', `${DESTINATIONS}/${id}/retry`) });

import { z } from 'zod';
import {
  deliveriesQuery,
  delivery,
  destination,
  destinationInput,
  destinationPatch,
  notificationHealth,
} from '@/lib/contract/notifications';
import { pageOf, pageQuery } from '@/lib/contract/page';
import { versionQuery } from '@/lib/contract/versions';
import {
  createDestination,
  deleteDestination,
  findDestination,
  retryDestination,
  updateDestination,
} from '@/lib/notify/destinations';
import { getHealth, listDeliveries, listDestinations, toDestination } from '@/lib/notify/lists';
import { sendTest } from '@/lib/notify/send-test';
import { withdrawingAlerts } from '@/lib/notify/withdraw';
import { route } from '../route';

export const notificationRoutes = [
  route({
    method: 'get',
    path: '/notifications/destinations',
    summary: 'List destinations, oldest first',
    permission: 'administer',
    query: z.object(pageQuery),
    response: pageOf(destination),
    handle: ({ services, installation, query }) => listDestinations(services.db, query, installation),
  }),
  route({
    method: 'post',
    path: '/notifications/destinations',
    summary: 'Add a destination',
    permission: 'administer',
    body: destinationInput,
    status: 201,
    response: destination,
    handle: ({ services, installation, body }) => createDestination({ ...services, installation }, body),
  }),
  route({
    method: 'get',
    path: '/notifications/destinations/{id}',
    summary: 'Read a destination',
    permission: 'administer',
    response: destination,
    handle: async ({ services: { db }, installation, id }) =>
      toDestination(db, await findDestination(db, id), installation),
  }),
  route({
    method: 'patch',
    path: '/notifications/destinations/{id}',
    summary: 'Edit, pause or resume a destination',
    permission: 'administer',
    body: destinationPatch,
    response: destination,
    handle({ services, installation, id, body }) {
      const update = () => updateDestination({ ...services, installation }, id, body);
      return body.paused ? withdrawingAlerts({ ...services, installation }, id, update) : update();
    },
  }),
  route({
    method: 'delete',
    path: '/notifications/destinations/{id}',
    summary: 'Delete a destination, with its deliveries',
    permission: 'administer',
    query: versionQuery,
    refusesEmpty: true,
    handle({ services, installation, id, query }) {
      const admin = { ...services, installation };
      return withdrawingAlerts(admin, id, () => deleteDestination(admin, id, query.version));
    },
  }),
  route({
    method: 'post',
    path: '/notifications/destinations/{id}/test',
    summary: 'Send a test, and wait for the outcome',
    permission: 'administer',
    response: delivery,
    handle: ({ services, installation, id }) => sendTest({ ...services, installation }, id),
  }),
  route({
    method: 'post',
    path: '/notifications/destinations/{id}/retry',
    summary: "Try a destination's failing and failed deliveries again now",
    permission: 'administer',
    handle: ({ services, installation, id }) => retryDestination({ ...services, installation }, id),
  }),
  route({
    method: 'get',
    path: '/notifications/deliveries',
    summary: 'List recent deliveries, newest first',
    permission: 'administer',
    query: deliveriesQuery,
    response: pageOf(delivery),
    handle: ({ services, query }) => listDeliveries(services.db, query),
  }),
  route({
    method: 'get',
    path: '/notifications/health',
    summary: 'Count the notifications that have not got through',
    permission: 'read',
    response: notificationHealth,
    handle: ({ services, installation }) => getHealth(services.db, installation),
  }),
];

import {
  cluster,
  clusterField,
  clusterFilters,
  clustersQuery,
  clusterSummary,
  ownFieldsQuery,
} from '@/lib/contract/clusters';
import { pageOf } from '@/lib/contract/page';
import { listClusters, listFields, listFieldsOf, summariseClusters } from '@/lib/fleet/clusters/list';
import { route } from '../route';

export const clusterRoutes = [
  route({
    method: 'get',
    path: '/clusters',
    summary: 'List the clusters, the worst first. A filter on fields picks the clusters that have such a field',
    permission: 'read',
    query: clustersQuery,
    response: pageOf(cluster),
    handle: ({ services, query }) => listClusters(services, query),
  }),
  route({
    method: 'get',
    path: '/clusters/summary',
    summary: 'Count the clusters and their fields by state',
    permission: 'read',
    query: clusterFilters,
    response: clusterSummary,
    handle: ({ services, query }) => summariseClusters(services, query),
  }),
  route({
    method: 'get',
    path: '/clusters/fields',
    summary: "List every cluster's boot images, other fields that have a target, and fields in a fight",
    permission: 'read',
    query: clustersQuery,
    response: pageOf(clusterField),
    handle: ({ services, query }) => listFields(services, query),
  }),
  route({
    method: 'get',
    path: '/clusters/{id}/fields',
    summary: "List one cluster's fields",
    permission: 'read',
    query: ownFieldsQuery,
    response: pageOf(clusterField),
    handle: ({ services, id, query }) => listFieldsOf(services, id, query),
  }),
];

import { bootHealth, nodeDetail, nodePage, nodeQuery, nodesQuery, retirePreview } from '@/lib/contract/nodes';
import { pageOf } from '@/lib/contract/page';
import { regionsQuery } from '@/lib/contract/regions';
import { retireInput } from '@/lib/contract/subjects';
import { listBootHealth } from '@/lib/queries/boot-health';
import { getNode, listNodes } from '@/lib/queries/nodes';
import { previewRetirement } from '@/lib/queries/nodes-to-retire';
import { markSilent } from '@/lib/queries/silent-nodes';
import { route } from '../route';

export const nodeRoutes = [
  route({
    method: 'get',
    path: '/nodes',
    summary: 'List nodes, newest first',
    permission: 'read',
    query: nodesQuery,
    extraQuery: 'labels',
    response: nodePage,
    async handle({ services, query, labels }) {
      const page = await listNodes(services, query, labels);
      return { ...page, items: await markSilent(services, page.items) };
    },
  }),
  route({
    method: 'get',
    path: '/nodes/{id}',
    summary: 'Get a node by its URL-encoded subject, with its newest reports',
    permission: 'read',
    query: nodeQuery,
    response: nodeDetail,
    async handle({ services, id, query }) {
      const node = await getNode(services.db, query.subject ?? id, query.scope);
      const [marked = node] = await markSilent(services, [node]);
      return marked;
    },
  }),
  route({
    method: 'get',
    path: '/regions/boots',
    summary: 'List boot health by region, worst first',
    permission: 'read',
    query: regionsQuery,
    response: pageOf(bootHealth),
    handle: ({ services, query }) => listBootHealth(services.db, query),
  }),
  route({
    method: 'post',
    path: '/subjects/retire/preview',
    summary: 'See what a match would retire',
    permission: 'read',
    body: retireInput,
    response: retirePreview,
    handle: ({ services, body }) => previewRetirement(services.db, body.match),
  }),
];

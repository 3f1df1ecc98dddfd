import { z } from 'zod';
import { faults, faultsQuery } from '@/lib/contract/faults';
import { issue, issueEvent, issuePage, issuesQuery } from '@/lib/contract/issues';
import { pageOf, pageQuery } from '@/lib/contract/page';
import { summary } from '@/lib/contract/summary';
import { countFaultRegions, getFaults } from '@/lib/triage/stream/faults';
import { getIssue, listIssueEvents, listIssues } from '@/lib/triage/stream/list';
import { getSummary } from '@/lib/triage/stream/summary';
import { route } from '../route';

export const issueRoutes = [
  route({
    method: 'get',
    path: '/summary',
    summary: 'Count the issues and nodes',
    permission: 'read',
    response: summary,
    handle: ({ services }) => getSummary(services),
  }),
  route({
    method: 'get',
    path: '/faults',
    summary: 'List the worst faults that need a decision, each with its regions',
    permission: 'read',
    query: faultsQuery,
    response: faults,
    handle: ({ services, query }) => getFaults(services.db, query),
  }),
  route({
    method: 'get',
    path: '/issues',
    summary: 'List issues, by default by status, then severity, then size',
    permission: 'read',
    query: issuesQuery,
    extraQuery: 'labels',
    response: issuePage,
    async handle({ services, query, labels }) {
      const page = await listIssues(services.db, query, { labels, me: services.actor });
      return { ...page, faultRegions: await countFaultRegions(services.db, page.items) };
    },
  }),
  route({
    method: 'get',
    path: '/issues/{id}',
    summary: 'Read an issue',
    permission: 'read',
    response: issue,
    handle: ({ services, id }) => getIssue(services.db, id),
  }),
  route({
    method: 'get',
    path: '/issues/{id}/events',
    summary: "List an issue's timeline, newest first",
    permission: 'read',
    query: z.object(pageQuery),
    response: pageOf(issueEvent),
    handle: ({ services, id, query }) => listIssueEvents(services.db, id, query),
  }),
];

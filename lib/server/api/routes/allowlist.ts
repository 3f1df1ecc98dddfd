import { createEntry, deleteEntry, undeleteEntry, updateEntry } from '@/lib/allowlist/entries';
import { findEntry, listEntries, previewMatch, toEntry } from '@/lib/allowlist/list';
import { entriesQuery, entry, entryInput, entryPatch, preview, previewInput } from '@/lib/contract/allowlist';
import { pageOf } from '@/lib/contract/page';
import { versionQuery } from '@/lib/contract/versions';
import { route } from '../route';

export const allowlistRoutes = [
  route({
    method: 'get',
    path: '/allowlist',
    summary: 'List allowlist entries, newest first',
    permission: 'read',
    query: entriesQuery,
    response: pageOf(entry),
    handle: ({ services, query }) => listEntries(services, query),
  }),
  route({
    method: 'post',
    path: '/allowlist',
    summary: 'Add an entry',
    permission: 'triage',
    body: entryInput,
    status: 201,
    response: entry,
    handle: ({ services, body }) => createEntry(services, body),
  }),
  route({
    method: 'post',
    path: '/allowlist/preview',
    summary: 'See the open findings that a match would cover',
    permission: 'read',
    body: previewInput,
    response: preview,
    handle: ({ services, body }) => previewMatch(services.db, body.match),
  }),
  route({
    method: 'get',
    path: '/allowlist/{id}',
    summary: 'Read an entry',
    permission: 'read',
    response: entry,
    handle: async ({ services, id }) => toEntry(await findEntry(services.db, id), services),
  }),
  route({
    method: 'patch',
    path: '/allowlist/{id}',
    summary: 'Edit an entry',
    permission: 'triage',
    body: entryPatch,
    response: entry,
    handle: ({ services, id, body }) => updateEntry(services, id, body),
  }),
  route({
    method: 'delete',
    path: '/allowlist/{id}',
    summary: 'Delete an entry',
    permission: 'triage',
    query: versionQuery,
    refusesEmpty: true,
    handle: ({ services, id, query }) => deleteEntry(services, id, query.version),
  }),
  route({
    method: 'post',
    path: '/allowlist/{id}/undelete',
    summary: 'Bring back a deleted entry, as it was',
    permission: 'triage',
    query: versionQuery,
    refusesEmpty: true,
    response: entry,
    handle: ({ services, id, query }) => undeleteEntry(services, id, query.version),
  }),
];

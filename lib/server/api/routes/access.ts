import { listAudit } from '@/lib/auth/audit-log';
import { askedBy } from '@/lib/auth/callers';
import { takeOverToken } from '@/lib/auth/token-makers';
import { endOverlap, rotateToken } from '@/lib/auth/token-rotation';
import { createToken, listTokens, previewDisowning, revokeToken } from '@/lib/auth/tokens';
import {
  caller,
  createdToken,
  rotationInput,
  token,
  tokenEffects,
  tokenInput,
  tokensQuery,
} from '@/lib/contract/access';
import { auditItem, auditQuery } from '@/lib/contract/audit';
import { pageOf } from '@/lib/contract/page';
import { versionQuery } from '@/lib/contract/versions';
import { route } from '../route';

export const accessRoutes = [
  route({
    method: 'get',
    path: '/me',
    summary: 'Tell who is calling',
    permission: 'identify',
    response: caller,
    handle: async (call) => call.caller,
  }),
  route({
    method: 'get',
    path: '/tokens',
    summary: 'List tokens, newest first',
    permission: 'administer',
    query: tokensQuery,
    response: pageOf(token),
    handle: ({ services, query }) => listTokens(services, query),
  }),
  route({
    method: 'post',
    path: '/tokens',
    summary: 'Make a token',
    permission: 'administer',
    body: tokenInput,
    status: 201,
    response: createdToken,
    handle: (call) => createToken(askedBy(call), call.body),
  }),
  route({
    method: 'post',
    path: '/tokens/{id}/rotate',
    summary: 'Give a token a new secret. With no overlap, also suspend the tokens that it made and withdraw its links',
    permission: 'administer',
    body: rotationInput,
    response: createdToken,
    handle: (call) => rotateToken(askedBy(call), call.id, call.body),
  }),
  route({
    method: 'post',
    path: '/tokens/{id}/take-over',
    summary: "Become a token's only maker, which ends its suspension and withdraws its links",
    permission: 'administer',
    query: versionQuery,
    refusesEmpty: true,
    response: token,
    handle: (call) => takeOverToken(askedBy(call), call.id, call.query.version),
  }),
  route({
    method: 'get',
    path: '/tokens/{id}/dependents',
    summary: 'See which tokens and links would stop if this one were revoked, or rotated with no overlap',
    permission: 'administer',
    response: tokenEffects,
    handle: ({ services, id }) => previewDisowning(services.db, id),
  }),
  route({
    method: 'delete',
    path: '/tokens/{id}/previous-secret',
    summary: "End a rotation's overlap now",
    permission: 'administer',
    query: versionQuery,
    refusesEmpty: true,
    handle: (call) => endOverlap(askedBy(call), call.id, call.query.version),
  }),
  route({
    method: 'delete',
    path: '/tokens/{id}',
    summary: 'Revoke a token, and suspend those that it made',
    permission: 'administer',
    query: versionQuery,
    refusesEmpty: true,
    handle: (call) => revokeToken(askedBy(call), call.id, call.query.version),
  }),
  route({
    method: 'get',
    path: '/audit',
    summary: 'List the changes that people and tokens made, newest first',
    permission: 'read',
    query: auditQuery,
    response: pageOf(auditItem),
    handle: ({ services, query }) => listAudit(services.db, query),
  }),
];

import { z } from 'zod';
import { askedBy } from '@/lib/auth/callers';
import { invite, listInvitations, withdrawInvitation } from '@/lib/auth/invitations';
import { createResetLink } from '@/lib/auth/passwords';
import { changeUser, listUsers, previewChange } from '@/lib/auth/people';
import { tokenEffects } from '@/lib/contract/access';
import { pageOf, pageQuery } from '@/lib/contract/page';
import {
  changedUser,
  createdInvitation,
  invitation,
  invitationInput,
  oneTimeLink,
  user,
  userChange,
} from '@/lib/contract/people';
import { versionQuery } from '@/lib/contract/versions';
import { route } from '../route';

export const peopleRoutes = [
  route({
    method: 'get',
    path: '/users',
    summary: 'List people, by e-mail address',
    permission: 'administer',
    query: z.object(pageQuery),
    response: pageOf(user),
    handle: ({ services, query }) => listUsers(services.db, query),
  }),
  route({
    method: 'patch',
    path: '/users/{id}',
    summary: "Change someone's role, or disable or enable them",
    permission: 'administer',
    body: userChange,
    response: changedUser,
    handle: (call) => changeUser(askedBy(call), call.id, call.body),
  }),
  route({
    method: 'post',
    path: '/users/{id}/preview',
    summary: 'See which tokens a change to someone would suspend or resume',
    permission: 'administer',
    body: userChange,
    response: tokenEffects,
    handle: ({ services, id, body }) => previewChange(services.db, id, body),
  }),
  route({
    method: 'post',
    path: '/users/{id}/reset-link',
    summary: 'Make a one-time link with which someone sets a new password',
    permission: 'administer',
    query: versionQuery,
    refusesEmpty: true,
    status: 201,
    response: oneTimeLink,
    handle: (call) => createResetLink(askedBy(call), call.installation.url, call.id, call.query.version),
  }),
  route({
    method: 'get',
    path: '/invitations',
    summary: 'List the invitations that nobody has accepted, by e-mail address',
    permission: 'administer',
    query: z.object(pageQuery),
    response: pageOf(invitation),
    handle: ({ services, query }) => listInvitations(services.db, query),
  }),
  route({
    method: 'post',
    path: '/invitations',
    summary: 'Make a one-time link that creates an account',
    permission: 'administer',
    body: invitationInput,
    status: 201,
    response: createdInvitation,
    handle: (call) => invite(askedBy(call), call.installation.url, call.body),
  }),
  route({
    method: 'delete',
    path: '/invitations/{id}',
    summary: 'Withdraw an invitation',
    permission: 'administer',
    handle: (call) => withdrawInvitation(askedBy(call), call.id),
  }),
];

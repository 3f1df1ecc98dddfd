import { issue, issueEvent, type Issue } from '@/lib/contract/issues';
import { pageOf } from '@/lib/contract/page';
import {
  assignee,
  assigneeInput,
  assigneesQuery,
  bulkAckInput,
  bulkAssigneeInput,
  chosenIssues,
  commentInput,
  oneAckInput,
  triaged,
  undoInput,
  type Triaged,
  type Versions,
} from '@/lib/contract/triage';
import { Conflict, versionQuery } from '@/lib/contract/versions';
import { acknowledge, unacknowledge } from '@/lib/triage/acks';
import { assign, listAssignees } from '@/lib/triage/assignees';
import { undoChange } from '@/lib/triage/changes';
import { addComment } from '@/lib/triage/comments';
import { route } from '../route';

/** Runs a decision for many issues on one, and answers with that issue in place of a list. */
async function forOne(id: string, version: number | undefined, decide: (versions: Versions) => Promise<Triaged>) {
  try {
    const { items } = await decide(version === undefined ? {} : { [id]: version });
    return items[0] as Issue;
  } catch (error) {
    throw error instanceof Conflict
      ? new Conflict(error.message, (error.current as Issue[])[0], error.changedBy)
      : error;
  }
}

export const triageRoutes = [
  route({
    method: 'post',
    path: '/issues/ack',
    summary: 'Acknowledge many issues: all of them, or none',
    permission: 'triage',
    body: bulkAckInput,
    response: triaged,
    handle: ({ services, body }) => acknowledge(services, body.ids, body, body.versions),
  }),
  route({
    method: 'post',
    path: '/issues/unack',
    summary: 'Take back the acks of many issues',
    permission: 'triage',
    body: chosenIssues,
    response: triaged,
    handle: ({ services, body }) => unacknowledge(services, body.ids, body.versions),
  }),
  route({
    method: 'post',
    path: '/issues/assign',
    summary: 'Assign many issues, or with null leave them to nobody',
    permission: 'triage',
    body: bulkAssigneeInput,
    response: triaged,
    handle: ({ services, body }) => assign(services, body.ids, body.assignee, body.versions),
  }),
  route({
    method: 'post',
    path: '/issues/undo',
    summary: 'Undo a change of your own, unless one of its issues has changed since',
    permission: 'triage',
    body: undoInput,
    response: triaged,
    handle: ({ services, body }) => undoChange(services, body.change),
  }),
  route({
    method: 'put',
    path: '/issues/{id}/ack',
    summary: 'Acknowledge an issue',
    permission: 'triage',
    body: oneAckInput,
    response: issue,
    handle: ({ services, id, body }) =>
      forOne(id, body.version, (versions) => acknowledge(services, [id], body, versions)),
  }),
  route({
    method: 'delete',
    path: '/issues/{id}/ack',
    summary: 'Take an ack back',
    permission: 'triage',
    query: versionQuery,
    refusesEmpty: true,
    response: issue,
    handle: ({ services, id, query }) =>
      forOne(id, query.version, (versions) => unacknowledge(services, [id], versions)),
  }),
  route({
    method: 'put',
    path: '/issues/{id}/assignee',
    summary: 'Assign an issue',
    permission: 'triage',
    body: assigneeInput,
    response: issue,
    handle: ({ services, id, body }) =>
      forOne(id, body.version, (versions) => assign(services, [id], body.assignee, versions)),
  }),
  route({
    method: 'delete',
    path: '/issues/{id}/assignee',
    summary: 'Leave an issue to nobody',
    permission: 'triage',
    query: versionQuery,
    refusesEmpty: true,
    response: issue,
    handle: ({ services, id, query }) =>
      forOne(id, query.version, (versions) => assign(services, [id], null, versions)),
  }),
  route({
    method: 'post',
    path: '/issues/{id}/comments',
    summary: "Add a comment to an issue's timeline",
    permission: 'triage',
    body: commentInput,
    status: 201,
    response: issueEvent,
    handle: ({ services, id, body }) => addComment(services, id, body.text),
  }),
  route({
    method: 'get',
    path: '/assignees',
    summary: 'List the people who can be assigned an issue',
    permission: 'triage',
    query: assigneesQuery,
    response: pageOf(assignee),
    handle: ({ services, query }) => listAssignees(services.db, query),
  }),
];

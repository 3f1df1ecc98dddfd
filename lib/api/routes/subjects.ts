import { moveInput, reach, retireInput } from '@/lib/contract/subjects';
import { moveMatching } from '@/lib/triage/move';
import { retireMatching } from '@/lib/triage/retire';
import { route } from '../route';

export const subjectRoutes = [
  route({
    method: 'post',
    path: '/subjects/retire',
    summary: 'Retire subjects, or some of their findings',
    permission: 'triage',
    body: retireInput,
    response: reach,
    handle: ({ services, body }) => retireMatching(services, body.match),
  }),
  route({
    method: 'post',
    path: '/subjects/move',
    summary: 'Move subjects to another scope',
    permission: 'triage',
    body: moveInput,
    response: reach,
    handle: ({ services, body }) => moveMatching(services, body),
  }),
];

import { ADMINS } from './roles';

export default {
  'GET /users': ADMINS,
  'PATCH /users/{id}': ADMINS,
  'POST /users/{id}/preview': ADMINS,
  'POST /users/{id}/reset-link': ADMINS,
  'GET /invitations': ADMINS,
  'POST /invitations': ADMINS,
  'DELETE /invitations/{id}': ADMINS,
};

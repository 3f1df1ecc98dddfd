import { ADMINS, EVERYONE, READERS } from './roles';

export default {
  'GET /me': EVERYONE,
  'GET /tokens/{id}/first-report': ADMINS,
  'GET /audit': READERS,
  'GET /tokens': ADMINS,
  'POST /tokens': ADMINS,
  'POST /tokens/{id}/rotate': ADMINS,
  'POST /tokens/{id}/take-over': ADMINS,
  'GET /tokens/{id}/dependents': ADMINS,
  'DELETE /tokens/{id}/previous-secret': ADMINS,
  'DELETE /tokens/{id}': ADMINS,
};

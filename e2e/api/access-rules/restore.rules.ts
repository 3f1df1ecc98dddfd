import { ADMINS, READERS } from './roles';

export default {
  'GET /restore': READERS,
  'POST /restore/confirm': ADMINS,
};

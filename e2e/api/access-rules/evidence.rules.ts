import { ADMINS } from './roles';

export default {
  'DELETE /findings/{id}/evidence': ADMINS,
  'DELETE /issues/{id}/evidence': ADMINS,
  'DELETE /scans/message': ADMINS,
};

import { ADMINS, READERS } from './roles';

export default {
  'GET /notifications/destinations': ADMINS,
  'POST /notifications/destinations': ADMINS,
  'GET /notifications/destinations/{id}': ADMINS,
  'PATCH /notifications/destinations/{id}': ADMINS,
  'DELETE /notifications/destinations/{id}': ADMINS,
  'POST /notifications/destinations/{id}/test': ADMINS,
  'POST /notifications/destinations/{id}/retry': ADMINS,
  'GET /notifications/deliveries': ADMINS,
  'GET /notifications/health': READERS,
};

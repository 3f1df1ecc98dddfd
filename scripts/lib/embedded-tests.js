// The API tests of what differs on the embedded database. CI runs the whole suite on PostgreSQL too.
const files = (...names) => names.map((name) => `e2e/api/${name}.test.ts`);

/** For `npm test`. */
export const QUICK_EMBEDDED_TESTS = files(
  // It has one connection, which every route, the notifier, the jobs and a backup must share.
  'access',
  'notifications-server',
  'jobs',
  'backup',
  // It recovers in the server's process.
  'survival/kill',
  'survival/full-disk',
);

/** For `npm run test:embedded`. */
export const SLOW_EMBEDDED_TESTS = files(
  // The data folder, its lock, and the commands that open it themselves.
  'startup',
  'startup-demo',
  'released-data',
  'people',
  // It has no clock of its own, and its memory is the server's.
  'clock-server',
  'survival/overload',
  // Slices take turns with others for its one connection.
  'slices',
  // A repeated request waits for that connection, and not for a row's lock.
  'idempotency',
);

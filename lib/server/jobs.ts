import { serverNow } from '@/lib/db/clock';
import { startRecurring } from '@/lib/jobs/recurring';
import { runRetention } from '@/lib/retention/pass';
import type { Running } from './running';

export const startJobs = ({ db, pool, log, settings: { thresholds, retention } }: Running) =>
  startRecurring(pool, log, {
    name: 'retention',
    everySeconds: 3600,
    run: (signal) => runRetention({ db, thresholds, now: serverNow(), signal }, retention),
  });

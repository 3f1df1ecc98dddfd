import { expect, test } from 'vitest';
import { createIdentify } from '@/lib/auth/callers';
import { hashToken, listTokens } from '@/lib/auth/tokens';
import { migrate, readMigrations } from '@/lib/db/migrate';
import { listRejections } from '@/lib/ingest/rejections/store';
import { listDestinations } from '@/lib/notify/lists';
import { useStore } from '../support/store';

const store = useStore();

test("the release's tokens and destinations may share names, and keep what was known of them", async () => {
  const [db, pool] = [store.db(), store.pool()];
  await pool.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  await migrate(pool, readMigrations().slice(0, 1));
  await pool.query(`
    INSERT INTO api_tokens (id, name, role, hash, hint, created_by) VALUES
      (gen_random_uuid(), 'twin', 'ingest', '${hashToken('one')}', '', 'BOOTWATCH_ADMIN_TOKEN'),
      (gen_random_uuid(), 'twin', 'viewer', '${hashToken('other')}', '', 'BOOTWATCH_ADMIN_TOKEN');
    INSERT INTO notification_destinations
      (name, type, target, sealed, match, min_severity, events, paused, review_at, created_at, last_sent_at)
    SELECT 'twin', 'slack', '', '', '{}', 'info', '{}', false, now(), now(), now() - n * interval '2 hours'
    FROM generate_series(0, 1) n;
    INSERT INTO notification_deliveries (message_id, destination_id, event, title, state, error, created_at, last_attempt_at)
    SELECT id, id, 'test', '', 'failed', 'Refused.', now(), now() - interval '1 hour' FROM notification_destinations;
    INSERT INTO notification_threads (destination_id, issue_id, status, following) VALUES (1, 1, 'open', true), (1, 2, 'open', false);
    INSERT INTO rejections (id, route, status, cause, unit, count, address, first_at, last_at)
    VALUES ('a', '/reports', 401, 'Unknown.', 'request', 5, '192.0.2.1', now(), now())`);
  await migrate(pool);

  const services = store.at(Date.now());
  expect((await listTokens(services, { limit: 5 })).items.map(({ name }) => name)).toEqual(['twin', 'twin']);
  const identify = createIdentify({ db, pool }, undefined, undefined);
  const callers = await Promise.all(['one', 'other'].map((token) => identify(undefined, `Bearer ${token}`)));
  expect(callers.map(({ role }) => role)).toEqual(['ingest', 'viewer']);

  expect((await listDestinations(db, { limit: 5 }, { secret: 'any' })).items).toMatchObject([
    { name: 'twin', error: null },
    { name: 'twin', error: 'Refused.' },
  ]);
  expect(await db.notificationThread.findMany({ where: { heard: true } })).toMatchObject([{ issueId: 1 }]);
  const [{ addresses, lastAt }] = (await listRejections(services, { withinSeconds: 60, limit: 5 })).items;
  expect(addresses).toEqual([{ address: '192.0.2.1', count: 1, lastAt }]);
});

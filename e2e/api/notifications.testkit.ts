// The real store and sender, with a clock that the test moves.
import { pino } from 'pino';
import { beforeEach, onTestFinished } from 'vitest';
import { destinationInput } from '@/lib/contract/notifications';
import { aMetadataReport, aScanReport, WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { createDestination } from '@/lib/notify/destinations';
import { claimDestinations } from '@/lib/notify/lease';
import { listDeliveries } from '@/lib/notify/lists';
import { serveDestination } from '@/lib/notify/sender';
import { readNotificationTiming } from '@/lib/server/settings/notifications';
import { applyDue } from '@/lib/upkeep/due';
import { unique } from '../support/api';
import { aSigningSecret, startReceiver } from '../support/receiver';
import { useStore } from '../support/store';

export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

export function useNotifier() {
  const store = useStore();
  const installation = { url: 'https://bootwatch.test', secret: 'the secret of this installation' };
  const log = pino({ level: 'silent' });
  const notifier = () => ({ db: store.db(), installation, timing: readNotificationTiming({}), clock: () => kit.now });
  const stamped = (labels) => ({
    observedAt: new Date(++kit.now).toISOString(),
    labels: { scope: kit.scope, ...labels },
  });

  const kit = {
    store,
    notifier,
    now: 0,
    scope: '',
    services: () => ({ ...store.at(kit.now), installation }),
    send: (...reports) => store.send(kit.now, ...reports),
    node: (name, { isWrong = true, ...labels } = {}) =>
      aMetadataReport({
        subject: `${kit.scope}-${name}`,
        ip: isWrong ? WRONG_IP : undefined,
        ...stamped({ platform: 'azure', region: 'westus2', ...labels }),
      }),
    /** Makes one issue as severe as this, or fixes it. */
    scan: (severity?, finding = {}) =>
      kit.send(
        aScanReport({
          subject: kit.scope,
          findings: severity
            ? [{ check: 'release_pin_orphan', key: 'a', summary: 'Unread', severity, ...finding }]
            : [],
          ...stamped({}),
        }),
      ),
    issue: async () => (await store.issues({ scope: kit.scope }))[0],
    deliveries: async () => (await listDeliveries(store.db(), { limit: 500 })).items.reverse(),

    add: (input) =>
      createDestination(
        kit.services(),
        destinationInput.parse({ name: unique('to'), match: { scope: kit.scope }, ...input }),
      ),
    async receiver({ type = 'webhook', ...input } = {}) {
      const receiver = await startReceiver();
      onTestFinished(receiver.close);
      const signingSecret = type === 'webhook' ? aSigningSecret() : undefined;
      const { id } = await kit.add({ type, url: receiver.url, signingSecret, ...input });
      return Object.assign(receiver, { id, signingSecret });
    },

    serve: (lease, changes = {}) => serveDestination({ ...notifier(), ...changes }, lease, log),
    /** One turn of the server's loop. */
    async poll(changes = {}) {
      await applyDue(store.at(kit.now));
      await Promise.all((await claimDestinations(notifier())).map((lease) => kit.serve(lease, changes)));
    },
    /** A turn, then this long, then another. By default, just over the gathering wait. */
    async wait(seconds = 31) {
      await kit.poll();
      kit.now += seconds * 1000;
      await kit.poll();
    },
  };

  beforeEach(async () => {
    Object.assign(kit, { now: Date.now(), scope: unique('s') });
    await store.db().destination.deleteMany();
    await store.db().queuedChange.deleteMany();
  });
  return kit;
}

import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createEntry, deleteEntry, updateEntry } from '@/lib/allowlist/entries';
import { sql } from '@/lib/db/sql';
import { inTransaction } from '@/lib/db/transaction';
import { changeIssues } from '@/lib/issues/store';
import { retryDestination, updateDestination } from '@/lib/notify/destinations';
import { countDeliveries } from '@/lib/notify/health';
import { claimDestinations } from '@/lib/notify/lease';
import { getHealth, listDestinations } from '@/lib/notify/lists';
import { sendTest } from '@/lib/notify/send-test';
import { withdrawingAlerts } from '@/lib/notify/withdraw';
import { acknowledge, unacknowledge } from '@/lib/triage/acks';
import { retireMatching } from '@/lib/triage/retire';
import { startAlertmanager } from '../support/alertmanager';
import { alertmanagerProgram, lackOf } from '../support/prometheus';
import { aSigningSecret, startReceiver } from '../support/receiver';
import { DAY, HOUR, MINUTE, useNotifier } from './notifications.testkit';

const kit = useNotifier();
const { node, send, scan, wait, poll, services } = kit;
const db = () => kit.store.db();
const after = (seconds) => new Date(kit.now + seconds * 1000).toISOString();
const ack = async (input = {}) => acknowledge(services(), [(await kit.issue()).id], input);
const allow = (rest = {}) =>
  createEntry(services(), { match: { check: '*', scope: kit.scope }, reason: 'known', ...rest });
const destination = async () => (await listDestinations(db(), { limit: 1 }, services().installation)).items[0];
const lastOf = ({ requests }) => requests.at(-1).body.data;

async function become(...severities) {
  for (const severity of severities) {
    await scan(severity);
    await wait();
  }
}

describe('what is told', () => {
  test('4,000 nodes failing over many commits make one signed message, with the count when it is sent', async () => {
    const hook = await kit.receiver();
    for (const size of [1, 1, 1, 997, 1000, 1000, 1000]) {
      await send(Array.from({ length: size }, () => node(kit.now)));
      await wait(2);
    }
    expect(hook.requests).toEqual([]);
    await wait(20);
    for (const name of ['late', 'later']) {
      await send(node(name));
      await wait(HOUR);
    }

    expect(hook.requests).toHaveLength(1);
    const [{ raw, headers }] = hook.requests;
    const { id, type, data } = new Webhook(hook.signingSecret).verify(raw, headers);
    const issue = await kit.issue();
    expect([id, type]).toEqual([headers['webhook-id'], 'issue.opened']);
    expect(data).toMatchObject({
      summary: `Opened as critical: ${issue.title} (${kit.scope} / azure / westus2)`,
      remediation: expect.stringMatching(/\w+/),
      url: `https://bootwatch.test/issues/${issue.id}`,
      issue: { id: issue.id, openFindings: 4000 },
    });
    expect(data.details[0]).toMatch(/^4,000 nodes, since \d{4}-.* UTC\.$/);
    expect(data.details.at(-1)).toMatch('10.10.10.10');
    expect(() => new Webhook(aSigningSecret()).verify(raw, headers)).toThrow('signature');
    await retireMatching(services(), { scope: kit.scope });
  });

  test('an issue opens, escalates, eases, resolves and comes back', async () => {
    const hook = await kit.receiver();
    await become('warning', 'critical', 'warning', undefined);
    await wait(HOUR);
    await become('info');
    expect(hook.types()).toEqual(
      ['opened', 'escalated', 'deescalated', 'resolved', 'reopened'].map((turn) => `issue.${turn}`),
    );
    expect(hook.requests[3].body.data.summary).toMatch(/^Fixed: /);
  });

  test('a change is queued with its transaction, and a change that is no news runs no statement for it', async () => {
    await scan('warning');
    await kit.receiver();
    const where = sql`scope = ${kit.scope}`;
    const rolledBack = inTransaction(services(), async ({ tx }) => {
      await changeIssues(tx, where, ([issue]) => (issue.severity = 'critical'));
      throw new Error(`queued ${await tx.queuedChange.count()}`);
    });
    await expect(rolledBack).rejects.toThrow('queued 1');
    expect(await db().queuedChange.count()).toBe(0);

    const statements = [];
    await inTransaction(services(), ({ tx }) => {
      const spy = { $queryRaw: (...args) => tx.$queryRaw(...args), $executeRaw: (each) => statements.push(each.sql) };
      return changeIssues(spy, where, ([issue]) => issue.events.push({ at: kit.now, type: 'grew', detail: {} }));
    });
    expect(statements.join()).toMatch('issue_events');
    expect(statements.join()).not.toMatch('notification');
  });

  test('a flapping issue makes three messages, speaks when it gets worse, and ends on the truth', async () => {
    const hook = await kit.receiver();
    for (let round = 0; round < 8; round++) await become('warning', undefined);
    expect(hook.types()).toEqual(['issue.opened', 'issue.resolved', 'issue.reopened']);
    expect(lastOf(hook).flapping).toBe(true);
    await become('critical', undefined);
    expect(hook.types().slice(3)).toEqual(['issue.escalated']);
    await wait(15 * MINUTE);
    expect(hook.types().slice(4)).toEqual(['issue.resolved']);
  });

  test('an acknowledged issue is quiet until its ack lapses, or is taken back', async () => {
    const hook = await kit.receiver();
    await scan('warning');
    await ack({ until: after(HOUR) });
    await become('warning', undefined, 'warning');
    expect(hook.requests).toEqual([]);
    await wait(HOUR);
    await wait();
    expect(hook.types()).toEqual(['issue.ack-lapsed']);
    expect(lastOf(hook).details).toContain('The ack by test lapsed, because its time was up.');

    await ack();
    await wait();
    await unacknowledge(services(), [(await kit.issue()).id]);
    await wait();
    expect(lastOf(hook).details).toContain('Its ack was taken back.');
    await ack();
    await become('critical');
    expect(lastOf(hook).summary).toMatch('Ack lapsed, still critical');
    expect(hook.requests).toHaveLength(3);
  });

  test('an allowlisted issue is quiet until it is uncovered', async () => {
    const hook = await kit.receiver();
    const entry = await allow();
    await become('warning', 'critical', undefined, 'critical');
    expect(hook.requests).toEqual([]);
    await deleteEntry(services(), entry.id);
    await wait();
    expect(hook.types()).toEqual(['issue.uncovered']);
  });

  test('a retired or expired node is not called fixed', async () => {
    const hook = await kit.receiver();
    await send(node('a'), { ...node('b', { region: 'eastus' }), ttlSeconds: HOUR });
    await wait();
    await retireMatching(services(), { subject: `${kit.scope}-a` });
    await wait(HOUR);
    await wait();
    const endings = hook.requests.slice(2).map(({ body }) => body.data);
    expect(endings.map(({ issue }) => issue.resolution)).toEqual(['retired', 'expired']);
    for (const { summary, details } of endings) expect(`${summary} ${details}`).not.toMatch(/fixed/i);
  });

  test('entries that expire together make one warning, once for each expiry', async () => {
    const [hook, elsewhere] = [await kit.receiver(), await kit.receiver({ match: { scope: 'other' } })];
    const entries = [await allow({ expiresAt: after(30 * DAY) }), await allow({ expiresAt: after(30 * DAY) })];
    await scan('warning');
    await wait(22 * DAY);
    expect(hook.requests).toEqual([]);
    await wait(2 * DAY);
    await wait(DAY);
    expect(hook.types()).toEqual(['allowlist.expiring']);
    expect(lastOf(hook).entries.map(({ id }) => id)).toEqual(entries.map(({ id }) => id));

    await updateEntry(services(), entries[0].id, { expiresAt: after(4 * DAY) });
    await wait(DAY);
    expect(hook.requests).toHaveLength(1);
    await wait(2 * DAY);
    expect(lastOf(hook).summary).toBe('1 allowlist entry expires soon');
    expect(elsewhere.requests).toEqual([]);
  });
});

describe('routing', () => {
  test('by scope, severity and event', async () => {
    const other = await kit.receiver({ match: { scope: 'other' } });
    const critical = await kit.receiver({ minSeverity: 'critical' });
    const endings = await kit.receiver({ events: ['issue.resolved'] });
    await become('warning', 'critical', 'warning', undefined);
    expect(other.types()).toEqual([]);
    expect(critical.types()).toEqual(['issue.escalated', 'issue.deescalated', 'issue.resolved']);
    expect(endings.types()).toEqual(['issue.resolved']);
  });

  test('by the label of any finding, also one that joins later, but not an allowlisted one', async () => {
    const [web, data, ml] = await Promise.all(['web', 'data*', 'ml'].map((team) => kit.receiver({ match: { team } })));
    await allow({ match: { check: '*', team: 'ml' } });
    await send(node('a', { team: 'web' }), node('c', { team: 'ml' }));
    await wait();
    expect([web.types(), data.types()]).toEqual([['issue.opened'], []]);
    await send(node('b', { team: 'database' }));
    await wait(MINUTE);
    await wait();
    expect([web.types(), data.types(), ml.types()]).toEqual([['issue.opened'], ['issue.opened'], []]);
    expect(lastOf(data).details.at(-1)).toMatch(`${kit.scope}-b`);
  });

  test('a new or wider route does not announce what is open already, nor its end, unless it got worse', async () => {
    const widened = await kit.receiver({ minSeverity: 'critical' });
    await become('warning');
    const added = await kit.receiver();
    await updateDestination(services(), widened.id, { minSeverity: 'info' });
    await wait(HOUR);
    await become('warning', 'info', undefined);
    expect([added.types(), widened.types()]).toEqual([[], []]);

    await wait(HOUR);
    await become('warning');
    const later = await kit.receiver();
    await become('critical', undefined);
    expect(later.types()).toEqual(['issue.escalated', 'issue.resolved']);
  });

  test('no two destinations get one name, and two that had one stay usable', async () => {
    const add = (name) => kit.add({ name, type: 'slack', url: 'http://127.0.0.1:4399', paused: true });
    const outcomes = await Promise.allSettled([add('on_call'), add('On_Call')]);
    expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
      'name is already in use: choose another.',
    ]);
    const { id } = await add('on-call');
    await expect(updateDestination(services(), id, { name: 'on_call' })).rejects.toThrow('already in use');

    await db().destination.updateMany({ data: { name: 'same' } });
    expect(await updateDestination(services(), id, { name: 'same', minSeverity: 'critical' })).toMatchObject({ id });
    expect(await updateDestination(services(), id, { name: 'other' })).toMatchObject({ name: 'other' });
  });

  test('a paused destination gets only the difference when it is resumed', async () => {
    const hook = await kit.receiver({ paused: true });
    await become('info', undefined, 'warning', 'critical');
    expect([hook.requests, await db().queuedChange.count()]).toEqual([[], 0]);
    await updateDestination(services(), hook.id, { paused: false });
    await poll();
    expect(hook.requests.map(({ body }) => body.data.issue.severity)).toEqual(['critical']);
  });
});

describe('failures', () => {
  test('a message is retried with back-off under one id, given up on, and sent by a retry', async () => {
    const hook = await kit.receiver();
    hook.answerWith(503);
    await become('warning');
    const attempts = [];
    for (const seconds of [4, 1, 9, 1, 19, 1]) {
      await wait(seconds);
      attempts.push(hook.requests.length);
    }
    expect(attempts).toEqual([1, 2, 2, 3, 3, 4]);
    expect(await countDeliveries(db())).toEqual({ waiting: 1, failing: 1 });

    await wait(3 * DAY);
    await wait(DAY);
    expect(await kit.deliveries()).toMatchObject([
      { state: 'failed', attempts: 5, error: expect.stringMatching('503') },
    ]);
    expect(await countDeliveries(db())).toEqual({ waiting: 0, failing: 1 });
    hook.answerWith(204);
    await retryDestination(services(), hook.id);
    await poll();
    expect(await kit.deliveries()).toMatchObject([{ state: 'sent', error: null }]);
    expect(new Set(hook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  });

  test('a message that stopped being true is replaced under a new id, or dropped if its issue is unknown there', async () => {
    const [unsure, cut, refusing] = [await kit.receiver(), await kit.receiver(), await kit.receiver()];
    unsure.answerWith(504);
    cut.answer = (response) => response.destroy();
    refusing.answerWith(500);
    await become('warning');
    await scan(undefined);
    for (const hook of [unsure, cut, refusing]) hook.answerWith(200);
    await wait(5);
    await wait(HOUR);
    for (const hook of [unsure, cut]) expect(hook.types()).toEqual(['issue.opened', 'issue.resolved']);
    expect(unsure.requests[0].body.id).not.toBe(unsure.requests[1].body.id);
    expect(refusing.types()).toEqual(['issue.opened']);
    const deliveries = await kit.deliveries();
    const statesOf = ({ id }) => deliveries.flatMap(({ destinationId, state }) => (destinationId === id ? state : []));
    expect([statesOf(unsure), statesOf(refusing)]).toEqual([['superseded', 'sent'], ['superseded']]);
  });

  test('a destination stands as its latest attempt went, a test included, and a new URL is untried', async () => {
    const hook = await kit.receiver();
    await become('warning');
    expect(await destination()).toMatchObject({ error: null, lastSentAt: expect.any(String) });
    hook.answerWith(404);
    await sendTest(services(), hook.id);
    expect(await destination()).toMatchObject({ error: expect.stringMatching('404'), failing: 0 });
    hook.answerWith(200);
    await become('critical');
    expect((await destination()).error).toBeNull();

    // The old receiver's answer comes after the edit.
    const asked = new Promise((resolve) => (hook.answer = resolve));
    const testing = sendTest(services(), hook.id);
    const response = await asked;
    await updateDestination(services(), hook.id, { url: `${hook.url}/new` });
    response.writeHead(410).end();
    await testing;
    expect(await destination()).toMatchObject({ error: null, lastSentAt: null, paused: false });
  });

  test.each([{ paused: false }, { url: true }])('a 410 stops a destination, visibly, until %j', async (patch) => {
    const hook = await kit.receiver();
    hook.answerWith(410);
    await send(node('a', { region: 'eastus' }), node('b'));
    await wait();
    await wait(DAY);
    expect(hook.requests).toHaveLength(1);
    expect(await destination()).toMatchObject({ paused: true, pausedByReceiver: true });
    expect(await getHealth(db(), services().installation)).toMatchObject({ failing: 1, pausedByReceiver: 1 });
    expect(await db().auditRecord.count({ where: { actor: 'bootwatch', target: hook.id } })).toBe(1);

    hook.answerWith(200);
    await updateDestination(services(), hook.id, patch.url ? { url: hook.url } : patch);
    await poll();
    expect(await destination()).toMatchObject({ paused: false, pausedByReceiver: false, error: null, waiting: 0 });
    expect((await kit.deliveries()).map(({ state }) => state)).toEqual(['sent', 'sent']);
  });

  test('an Alertmanager that refused an alert is not sent its end', async () => {
    const alertmanager = await kit.receiver({ type: 'alertmanager' });
    alertmanager.answerWith(503);
    await become('warning');
    await scan(undefined);
    alertmanager.answerWith(200);
    await wait(HOUR);
    await wait(HOUR);
    expect(alertmanager.requests.slice(1).flatMap(({ body }) => body)).toEqual([]);
    expect(await countDeliveries(db())).toEqual({ waiting: 0, failing: 0 });
  });

  test('a 410 from in front of an Alertmanager is only a failure', async () => {
    const front = await kit.receiver({ type: 'alertmanager' });
    front.answerWith(410);
    await become('warning');
    expect(await destination()).toMatchObject({ paused: false, error: expect.stringMatching('410') });
  });

  test('Retry-After is obeyed for an hour at most', async () => {
    const hook = await kit.receiver();
    hook.answerWith(429, { 'retry-after': '999999999' });
    await send(node('a'));
    await wait();
    await wait(HOUR - 1);
    expect(hook.requests).toHaveLength(1);
    await wait(1);
    expect(hook.requests).toHaveLength(2);
  });

  test("Slack's Retry-After holds back every message, and users' text stays text", async () => {
    const slack = await kit.receiver({ type: 'slack' });
    slack.answerWith(429, { 'retry-after': '600' });
    await send(node('a', { region: '<!channel>' }), node('b'));
    await wait();
    slack.answerWith(200);
    await wait(599);
    expect(slack.requests).toHaveLength(1);
    await wait(1);
    expect(slack.requests).toHaveLength(3);
    const sent = slack.requests.map(({ raw }) => raw).join();
    expect(sent).toMatch('&lt;!channel&gt;');
    expect(sent).not.toMatch('<!');
    expect(sent).toMatch(`<https://bootwatch.test/issues/${(await kit.issue()).id}|`);
  });

  test('a message that is rejected holds up no other', async () => {
    const hook = await kit.receiver();
    hook.answer = (response) => response.writeHead(hook.requests.length === 1 ? 400 : 200).end();
    await send(node('a', { region: 'eastus' }), node('b'));
    await wait();
    expect((await kit.deliveries()).map(({ state }) => state)).toEqual(['failing', 'sent']);
  });

  test('after a crash between sending and recording, the message comes again under its id', async () => {
    const hook = await kit.receiver();
    await scan('warning');
    await poll();
    kit.now += 31_000;
    const stuck = new Promise((resolve) => (hook.answer = resolve));
    const crashed = poll();
    const response = await stuck;
    hook.answerWith(200);
    expect(await claimDestinations(kit.notifier())).toEqual([]);

    await db().destination.updateMany({ data: { leasedUntil: new Date(0) } });
    await poll();
    // The first sender has lost its lease, so what it learns late changes nothing.
    response.writeHead(500).end();
    await crashed;
    const [{ messageId, state }] = await kit.deliveries();
    expect([state, ...hook.requests.map(({ body }) => body.id)]).toEqual(['sent', messageId, messageId]);
  });

  test('a changed server secret is a visible failure, which entering the URL again repairs', async () => {
    const slack = await kit.receiver({ type: 'slack' });
    const installation = { url: 'https://bootwatch.test', secret: 'another' };
    await scan('warning');
    await poll();
    kit.now += 31_000;
    await poll({ installation });
    expect(await getHealth(db(), installation)).toMatchObject({ waiting: 1, failing: 1, unreadable: 1 });
    expect((await kit.deliveries())[0].error).toMatch('BOOTWATCH_AUTH_SECRET');

    await updateDestination({ ...services(), installation }, slack.id, { url: slack.url });
    await poll({ installation });
    expect(slack.requests).toHaveLength(1);
  });

  test('the tables stay bounded', async () => {
    await become('info', undefined);
    expect(await db().queuedChange.count()).toBe(0);
    const hook = await kit.receiver();
    await become('warning', undefined);
    const old = {
      destinationId: Number(hook.id),
      event: 'issue.opened',
      title: '',
      state: 'sent',
      createdAt: after(0),
    };
    await db().delivery.createMany({ data: Array(1100).fill(old) });
    await wait(HOUR);
    expect(await db().delivery.count()).toBe(1000);
    expect(await db().notificationThread.count({ where: { status: 'resolved' } })).toBe(0);
    await wait(30 * DAY);
    expect(await db().delivery.count()).toBe(0);
  });
});

describe('a real Alertmanager', () => {
  async function alerting({ skip }, input = {}, config = undefined) {
    if (!alertmanagerProgram && !process.env.CI) skip(lackOf('Alertmanager'));
    const alertmanager = await startAlertmanager({ config });
    onTestFinished(alertmanager.stop);
    // The test's clock runs fast, and must stay behind the Alertmanager's.
    kit.now -= 12 * MINUTE * 1000;
    const { id } = await kit.add({ type: 'alertmanager', url: alertmanager.url, ...input });
    const severities = async () => (await alertmanager.alerts()).map(({ labels }) => labels.severity);
    return { ...alertmanager, id, severities };
  }

  test('has one alert while an issue is open, at its severity', async (context) => {
    const { severities } = await alerting(context);
    await become('warning');
    expect(await severities()).toEqual(['warning']);
    await become('critical');
    expect(await severities()).toEqual(['critical']);
    await ack();
    await wait();
    expect(await severities()).toEqual([]);
    await unacknowledge(services(), [(await kit.issue()).id]);
    await wait();
    expect(await severities()).toEqual(['critical']);
    await become(undefined);
    expect(await severities()).toEqual([]);
    expect(await countDeliveries(db())).toEqual({ waiting: 0, failing: 0 });
  });

  test('pages with the title while an alert fires, and with why it ended once it has', async (context) => {
    const pager = await startReceiver();
    onTestFinished(pager.close);
    const config = {
      route: { receiver: 'pager', group_by: ['...'], group_wait: '0s', group_interval: '100ms' },
      receivers: [{ name: 'pager', webhook_configs: [{ url: pager.url, send_resolved: true }] }],
    };
    const { alerts } = await alerting(context, {}, config);
    const pages = () =>
      pager.requests
        .splice(0)
        .flatMap(({ body }) => body.alerts)
        .map(({ status, labels, annotations }) => `${status} ${labels.severity}: ${annotations.summary}`);
    async function expectPages(...expected) {
      await expect.poll(() => pager.requests.length, { timeout: 30_000 }).toBeGreaterThanOrEqual(expected.length);
      expect(pages().sort()).toEqual(expected);
    }
    const annotations = async () => (await alerts()).map(({ annotations }) => annotations);

    await become('warning');
    const title = `${(await kit.issue()).title} (${kit.scope} / ${kit.scope})`;
    await expectPages(`firing warning: ${title}`);
    await become('critical');
    await expectPages(`firing critical: ${title}`, `resolved warning: Now critical, in another alert: ${title}`);
    await become(undefined);
    await expectPages(`resolved critical: Fixed: ${title}`);

    // It flaps, so its next end is held back, and the alert is sent again meanwhile.
    await become('critical');
    await expectPages(`firing critical: ${title}`);
    await become(undefined);
    await wait(MINUTE);
    expect(await annotations()).toEqual([
      { summary: title, description: expect.stringMatching(/^The issue closed at .*\nIt is flapping/) },
    ]);
    await become('critical');
    await wait(MINUTE);
    expect(await annotations()).toMatchObject([
      { summary: title, description: expect.stringMatching(/^1 finding, since/), remediation: expect.any(String) },
    ]);
    await ack();
    await wait();
    await expectPages(`resolved critical: Acknowledged: ${title}`);
  });

  test('keeps its labels, is sent again, also to a new Alertmanager, and ends with its route', async (context) => {
    const match = { scope: kit.scope, '9.example.com/team': '*' };
    const { alerts, id } = await alerting(context, { match });
    await send(node('a', { '9.example.com/team': 'web' }));
    await wait();
    const [first] = await alerts();
    const { id: issueId, cause } = await kit.issue();
    expect(first.generatorURL).toBe(`https://bootwatch.test/issues/${issueId}`);
    expect(first.labels).toEqual({
      ...{ alertname: 'BootwatchIssue', issue_id: issueId, check: 'metadata.private-ip', cause, severity: 'critical' },
      ...{ scope: kit.scope, platform: 'azure', region: 'westus2', _9_example_com_team: 'web' },
    });

    await send(node('a', { '9.example.com/team': 'data' }), node('b'));
    await wait(MINUTE);
    const [again, ...others] = await alerts();
    expect([again.fingerprint, others]).toEqual([first.fingerprint, []]);
    expect(Date.parse(again.endsAt)).toBeGreaterThan(Date.parse(first.endsAt));
    expect(again.annotations.description).toMatch(/^2 nodes/);

    const restarted = await startAlertmanager();
    onTestFinished(restarted.stop);
    await updateDestination(services(), id, { url: `${restarted.url}/api/v2/alerts/` });
    await poll();
    expect(await restarted.alerts()).toMatchObject([{ fingerprint: first.fingerprint }]);
    await updateDestination(services(), id, { match: { scope: 'other' } });
    await wait();
    expect(await restarted.alerts()).toEqual([]);
  });

  test('outlasts an outage of Bootwatch, ends when its destination is paused, and resumes with it', async (context) => {
    const { alerts, id } = await alerting(context);
    await send(node('a'));
    await wait();
    const [{ endsAt }] = await alerts();
    expect(Date.parse(endsAt) - kit.now).toBeGreaterThan(23 * HOUR * 1000);

    await withdrawingAlerts(services(), id, () => updateDestination(services(), id, { paused: true }));
    expect(await alerts()).toEqual([]);
    await updateDestination(services(), id, { paused: false });
    await poll();
    expect(await alerts()).toHaveLength(1);
  });

  test('gets what was open before it was added, a coming expiry and a test', async (context) => {
    await send(node('a'));
    const { alerts, id } = await alerting(context);
    await allow({ match: { check: 'drift.*', scope: kit.scope }, expiresAt: after(5 * MINUTE) });
    await scan('warning');
    await wait(3 * MINUTE);
    expect((await sendTest(services(), id)).state).toBe('sent');
    const names = (await alerts()).map(({ labels }) => labels.alertname);
    expect(names.sort()).toEqual(['BootwatchAllowlistExpiring', 'BootwatchIssue', 'BootwatchTest']);
  });
});

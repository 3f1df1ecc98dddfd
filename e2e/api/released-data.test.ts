// Each fixture was written by a release, with `npm run db:fixture` in its checkout: 0001_initial by commit d6c0634.
// Never change one. If a migration is meant to change what the API says of old data, say so in CHANGES.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { packagePath } from '@/lib/package';
import { RETENTION_VARIABLES } from '@/lib/server/settings/retention';
import { apiOf } from '../support/api';
import { allOf, upload } from '../support/busy-installation';
import { bootwatch } from '../support/cli';
import { asWholeRun, FORMAT_1, without } from '../support/format-1';
import { signIn } from '../support/installation';
import { emptyStorage, serverOn } from '../support/restored';
import { onEmbedded } from '../support/skips';

const releases = packagePath('e2e/api/fixtures/releases');

// A fixture grows old, and retention would then take what the test looks for.
const KEEP_ALL = Object.fromEntries(RETENTION_VARIABLES.map((name) => [name, '36500']));

/** By list, the fields that the passing of time or the test's own calls change. */
const UNSTEADY = {
  '/issues': ['trend'],
  '/nodes?retired=any': ['regionIsSilent'],
  '/regions': ['silent'],
  '/scans': ['overdueSince', 'isOld'],
  '/users': ['resetLink'],
  '/allowlist': ['state'],
};

// These judge the latest boots, so they are judged again and expire as a fixture grows old.
const isOfLatestBoots = ({ check }) => ['boot.failure-rate', 'boot.rollout'].includes(check);
const steadyPartOf = (path, item) =>
  isOfLatestBoots(item) ? { check: item.check, firstSeen: item.firstSeen } : without(item, UNSTEADY[path]);

const UNCHANGED = {
  isReplaced: () => false,
  asToday: (_path, item) => item,
  asFix: (fix) => fix,
  expectMigrated: async () => {},
  log: /is ready/,
};
const CHANGES = { '0001_initial': FORMAT_1 };

const keyOf = ({ id, subject, bootId, check, scope, platform, region }) =>
  id ?? [subject, bootId, check, region && scope, platform, region].join();

async function expectLists(server, { lists, changes }) {
  const growing = ['/audit', ...lists['/issues'].filter(isOfLatestBoots).map(({ id }) => `/issues/${id}/events`)];
  for (const [path, old] of Object.entries(lists)) {
    if (path === '/invitations') continue;
    const isKept = (item) => !changes.isReplaced(path, item, lists);
    if (old.length > 0 && !old.some(isKept)) continue;
    const isPaged = path !== '/notifications/destinations';
    const items = isPaged ? await allOf(server, path) : (await apiOf(server).get(path)).items;
    const found = new Map(items.map((item) => [keyOf(item), item]));
    for (const item of old.filter(isKept)) {
      const expected = steadyPartOf(path, changes.asToday(path, item, lists));
      expect(found.get(keyOf(item)), `${path}: ${keyOf(item)}`).toMatchObject(expected);
    }
    if (!growing.includes(path)) expect(items.filter(isKept).length, path).toBe(old.filter(isKept).length);
  }
}

/** The same fault again is the same finding, and the fix closes it. */
async function expectFindingsToGoOn(server, { faults, lists, changes }) {
  const statesOf = (findings) => findings.map(({ id, resolution }) => `${id} ${resolution}`).sort();
  for (const [subject, { fault, fix }] of Object.entries(faults)) {
    const old = lists['/findings'].filter((finding) => finding.subject === subject);
    expect(old).not.toEqual([]);
    await upload(server, fault);
    expect(statesOf(await allOf(server, `/findings?subject=${subject}`)), subject).toEqual(statesOf(old));
    await upload(server, changes.asFix(fix));
    const fixed = old.map(({ id }) => ({ id, resolution: 'fixed' }));
    expect(statesOf(await allOf(server, `/findings?subject=${subject}`)), subject).toEqual(statesOf(fixed));
  }
}

/** Their names say who made them. Those of a maker who had lost the right are suspended. */
async function expectTokensToFollowTheirMakers(server, { tokens }) {
  const refused = [];
  for (const [name, token] of Object.entries(tokens)) {
    if ((await apiOf(server).call('GET', '/me', { token })).status !== 200) refused.push(name);
  }
  const isLost = (name) => /disabled|demoted|revoked/.test(name) && name !== 'operator of demoted';
  expect(refused).toEqual(Object.keys(tokens).filter(isLost));
}

/** After a migration, the addresses are indexed by a job. */
async function expectNodesToBeFound(server) {
  const api = apiOf(server);
  const [{ subject, labels }] = await api.items('/nodes', { verdict: 'wrong', limit: 1 });
  const { metadata } = await api.get('/nodes/-', { subject, scope: labels.scope });
  const found = async (q) => (await api.items('/nodes', { q })).map((node) => node.subject);
  expect(await found(subject.slice(1).toUpperCase())).toContain(subject);
  await expect.poll(() => found(metadata.host.interfaces.at(-1).addresses[0]), { timeout: 20_000 }).toContain(subject);
}

/** Before any new report. */
async function expectClustersToBeListed(server) {
  const fields = await apiOf(server).items('/clusters/fields');
  expect(fields.map(({ subject, state }) => `${subject} ${state}`)).toEqual(
    expect.arrayContaining(['prod-east fighting', 'staging-east opted-out']),
  );
  expect(fields.find(({ state }) => state === 'opted-out')).toMatchObject({
    version: expect.stringMatching(/^4\.\d+\.\d+$/),
    value: expect.stringMatching(/^ami-/),
    since: expect.any(String),
  });
}

async function expectWhole(server, expected) {
  const api = apiOf(server);
  expect(await api.get('/doctor')).toMatchObject({ ok: true, differences: [] });
  await expectLists(server, expected);
  const [path, query] = expected.history.path.split('?');
  expect((await api.get(path, new URLSearchParams(query))).items).toMatchObject(expected.history.items);
  await expected.changes.expectMigrated(server, expected);
  await expectNodesToBeFound(server);
  await expectClustersToBeListed(server);

  expect((await signIn(server)).status).toBe(200);
  await api.answer(200, 'GET', '/me', { token: expected.token });
  await expectTokensToFollowTheirMakers(server, expected);
  await expectFindingsToGoOn(server, expected);
  expect(await api.get('/doctor')).toMatchObject({ ok: true, differences: [] });
}

describe.each(readdirSync(releases))('the release with storage format %s', (format) => {
  const file = (name: string) => `${releases}/${format}/${name}`;
  const saved = JSON.parse(gunzipSync(readFileSync(file('expected.json.gz'))).toString());
  const expected = { ...saved, changes: CHANGES[format] ?? UNCHANGED };

  onEmbedded.test('its data folder opens whole', async () => {
    const storage = await emptyStorage({ embedded: true });
    execFileSync('tar', ['-xJf', file('data.tar.xz'), '--no-same-owner', '-C', storage.BOOTWATCH_DATA_DIR]);
    const server = await serverOn(storage, KEEP_ALL);
    await expectWhole(server, expected);
    // The other was made with the token of an admin who was then disabled.
    expect(await allOf(server, '/invitations')).toMatchObject([{ email: 'invited@example.com' }]);
    expect(server.output()).toMatch(expected.changes.log);
  });

  test('its backup is restored whole', async () => {
    const env = await emptyStorage();
    expect(await bootwatch(['restore', file('backup.gz')], { env })).toMatchObject({ code: 0, stderr: '' });
    const server = await serverOn(env, { ...KEEP_ALL, BOOTWATCH_AUTH_SECRET: expected.secret });
    await apiOf(server).answer(401, 'GET', '/me', { token: expected.tokens['admin of stays'] });
    await apiOf(server).answer(204, 'POST', '/restore/confirm');
    await expectWhole(server, expected);
  });
});

test('a finding of format 1, whose run is not known, is called fixed only if no run has had a label', async () => {
  const file = (name: string) => `${releases}/0001_initial/${name}`;
  const { faults } = JSON.parse(gunzipSync(readFileSync(file('expected.json.gz'))).toString());
  const env = await emptyStorage();
  await bootwatch(['restore', '--no-pause', file('backup.gz')], { env });
  const server = await serverOn(env, KEEP_ALL);
  const endings = {};
  for (const subject of ['lab-pins', 'lab-tests', 'lab-code']) {
    await upload(server, asWholeRun(faults[subject].fix));
    endings[subject] = [
      ...new Set((await allOf(server, `/findings?subject=${subject}`)).map((each) => each.resolution)),
    ];
  }
  expect(endings).toEqual({ 'lab-pins': ['fixed'], 'lab-tests': ['unreported'], 'lab-code': ['unreported'] });
});

// Each fixture was written by a release, with `npm run db:fixture` in its checkout: 0001_initial by commit d6c0634.
// Never change one. If a migration is meant to change what the API says of old data, say so here.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { packagePath } from '@/lib/package';
import { RETENTION_VARIABLES } from '@/lib/server/settings/retention';
import { apiOf } from '../support/api';
import { allOf, upload } from '../support/busy-installation';
import { bootwatch } from '../support/cli';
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
  '/scans': ['overdueSince'],
  '/allowlist': ['state'],
};

// The release had one issue for all of a region's failed units. Each unit now has its own.
const isOfUnits = ({ check }) => check === 'boot.units';

// The release took any SARIF run for a whole one. A run that names no files must now say so, or it fixes nothing.
const asWholeRun = (fix) => (fix.format === 'sarif' ? { ...fix, query: { ...fix.query, checks: 'Lint' } } : fix);

// The release left `openedAt` behind when an older report arrived, so an issue that had never ended seemed to be back.
const withoutFalseReturn = (issue, lists) =>
  lists[`/issues/${issue.id}/events`].some(({ type }) => type === 'reopened')
    ? issue
    : { ...issue, openedAt: issue.firstSeen };

// The release left a resolved fight saying that the wrong value was in place.
const asEnded = (finding) =>
  finding.check === 'controller.hot-loop' && finding.resolution
    ? {
        ...finding,
        summary: expect.stringContaining('is closed'),
        evidence: without(finding.evidence, ['value', 'gaveUp']),
      }
    : finding;

const keyOf = ({ id, subject, check, scope, platform, region }) =>
  id ?? [subject, check, region && scope, platform, region].join();
const without = (item, fields = []) =>
  Object.fromEntries(Object.entries(item).filter(([name]) => !fields.includes(name)));

async function expectLists(server, lists) {
  const unitIssues = lists['/issues'].filter(isOfUnits).map(({ id }) => `/issues/${id}/events`);
  for (const [path, old] of Object.entries(lists)) {
    if (path === '/invitations' || unitIssues.includes(path)) continue;
    const isPaged = path !== '/notifications/destinations';
    const items = isPaged ? await allOf(server, path) : (await apiOf(server).get(path)).items;
    const found = new Map(items.map((item) => [keyOf(item), item]));
    for (const item of old) {
      if (path === '/issues' && isOfUnits(item)) continue;
      const mended = path === '/issues' ? withoutFalseReturn(item, lists) : asEnded(item);
      const expected = without(mended, isOfUnits(item) ? ['issueId'] : UNSTEADY[path]);
      expect(found.get(keyOf(item)), `${path}: ${keyOf(item)}`).toMatchObject(expected);
    }
    const counted = (all) => all.filter((item) => path !== '/issues' || !isOfUnits(item)).length;
    if (path !== '/audit') expect(counted(items), path).toBe(counted(old));
  }
}

async function expectUnitsToKeepTheirTriage(server, lists) {
  const api = apiOf(server);
  const commentsIn = (events) => events.filter(({ type }) => type === 'commented').map((each) => without(each, ['id']));
  const now = new Map((await allOf(server, '/findings?check=boot.units')).map(({ id, issueId }) => [id, issueId]));
  const findings = lists['/findings'].filter(isOfUnits);
  expect(findings).not.toEqual([]);
  for (const { id, issueId } of findings) {
    const { status, ack, assignee } = lists['/issues'].find((issue) => issue.id === issueId);
    expect(await api.get(`/issues/${now.get(id)}`)).toMatchObject({ status, ack, assignee });
    const events = await allOf(server, `/issues/${now.get(id)}/events`);
    expect(commentsIn(events)).toMatchObject(commentsIn(lists[`/issues/${issueId}/events`]));
  }
}

/** The same fault again is the same finding, and the fix closes it. */
async function expectFindingsToGoOn(server, { faults, lists }) {
  const statesOf = (findings) => findings.map(({ id, resolution }) => `${id} ${resolution}`).sort();
  for (const [subject, { fault, fix }] of Object.entries(faults)) {
    const old = lists['/findings'].filter((finding) => finding.subject === subject);
    expect(old).not.toEqual([]);
    await upload(server, fault);
    expect(statesOf(await allOf(server, `/findings?subject=${subject}`)), subject).toEqual(statesOf(old));
    await upload(server, asWholeRun(fix));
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

/** The release kept no causes by day, and no record of fixes but its findings and timelines. */
async function expectHistoryToBeTold(server, { lists }) {
  const api = apiOf(server);
  const place = { scope: 'prod', platform: 'azure', region: 'eastus2' };
  const { id, firstSeen, lastSeen, openFindings } = lists['/issues'].find(
    ({ check, scope, region }) => check === 'metadata.private-ip' && scope === place.scope && region === place.region,
  );
  const period = { from: firstSeen, to: lastSeen };
  const { spells } = await api.only('/regions/heatmap', { ...place, ...period });
  expect(spells.map(({ state }) => state)).toEqual(['recovered', 'recovered', 'open']);
  expect(await api.only('/regions', { ...place, ...period })).toMatchObject({ wrong: openFindings });
  const { text } = await api.call('GET', `/issues/${id}/summary`);
  expect(text).toMatch(/wrong in 5 of 9 regions.* on and off since[^]*stored without their causes/);
}

/** The migration indexes the names, and a job that it makes due indexes the addresses. */
async function expectNodesToBeFound(server) {
  const api = apiOf(server);
  const [{ subject, labels }] = await api.items('/nodes', { verdict: 'wrong', limit: 1 });
  const { metadata } = await api.get('/nodes/-', { subject, scope: labels.scope });
  const found = async (q) => (await api.items('/nodes', { q })).map((node) => node.subject);
  expect(await found(subject.slice(1).toUpperCase())).toContain(subject);
  await expect.poll(() => found(metadata.host.interfaces.at(-1).addresses[0]), { timeout: 20_000 }).toContain(subject);
}

/** The migration lists them, before any new report. */
async function expectClustersToBeListed(server) {
  const fields = await apiOf(server).items('/clusters/fields');
  expect(fields.map(({ subject, state }) => `${subject} ${state}`)).toEqual(
    expect.arrayContaining(['prod-east fighting', 'staging-east opted-out']),
  );
  expect(fields.find(({ state }) => state === 'opted-out')).toMatchObject({
    version: '4.20.4',
    value: expect.stringMatching(/^ami-/),
    since: expect.any(String),
  });
}

async function expectWhole(server, expected) {
  const api = apiOf(server);
  expect(await api.get('/doctor')).toMatchObject({ ok: true, differences: [] });
  await expectLists(server, expected.lists);
  await expectUnitsToKeepTheirTriage(server, expected.lists);
  const [path, query] = expected.history.path.split('?');
  expect((await api.get(path, new URLSearchParams(query))).items).toMatchObject(expected.history.items);
  await expectHistoryToBeTold(server, expected);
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
  const expected = JSON.parse(gunzipSync(readFileSync(file('expected.json.gz'))).toString());

  onEmbedded.test('its data folder opens whole', async () => {
    const storage = await emptyStorage({ embedded: true });
    execFileSync('tar', ['-xJf', file('data.tar.xz'), '--no-same-owner', '-C', storage.BOOTWATCH_DATA_DIR]);
    const server = await serverOn(storage, KEEP_ALL);
    await expectWhole(server, expected);
    // The other was made with the token of an admin who was then disabled.
    expect(await allOf(server, '/invitations')).toMatchObject([{ email: 'invited@example.com' }]);
    expect(server.output()).toMatch(/"ingest of disabled".*some tokens are suspended/);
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

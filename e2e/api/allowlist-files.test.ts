import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { aScanReport } from '@/lib/contract/report/reports.testkit';
import { apiOf, inSeconds, unique } from '../support/api';
import { bootwatch } from '../support/cli';
import { folderForTest, serverForTest } from '../support/scoped';

const api = apiOf();

const yamlOf = (reasons) =>
  `allowlist:${
    Object.entries(reasons)
      .map(([key, reason]) => `\n  - match: { check: drift.pins, key: ${key} }\n    reason: ${reason}`)
      .join('') || ' []'
  }\n`;

async function aRepository(...keys) {
  const subject = unique('repo');
  await api.send(aScanReport({ subject, check: 'pins', keys }));
  const send = (action, body, query = {}) =>
    api.answer(200, 'POST', `/allowlist/${action}`, { body, query: { source: subject, subject, ...query } });
  return {
    subject,
    send,
    apply: async (reasons, query?) =>
      (await send('apply', yamlOf(reasons), query)).changes.map(
        ({ action, before, after }) => `${action} ${(after ?? before).match.key}`,
      ),
    covered: async () =>
      (await api.items('/findings', { subject }))
        .filter((each) => each.allowlistedBy)
        .map(({ key }) => key)
        .sort(),
  };
}

test('a diff changes nothing, applying twice changes nothing, and an edit keeps the entry and its history', async () => {
  const repo = await aRepository('a', 'b', 'c');
  expect((await repo.send('diff', yamlOf({ a: 'x', b: 'y' }))).changes).toMatchObject([
    { action: 'create', line: 2 },
    { action: 'create', line: 4 },
  ]);
  expect(await repo.covered()).toEqual([]);
  expect(await repo.apply({ a: 'x', b: 'y' })).toEqual(['create a', 'create b']);
  const before = await api.items('/allowlist', { source: repo.subject });
  expect(await repo.apply({ b: 'y', a: 'x' })).toEqual([]);
  expect(await api.items('/allowlist', { source: repo.subject })).toEqual(before);

  expect(await repo.apply({ b: 'better', c: 'z' })).toEqual(['update b', 'create c', 'delete a']);
  expect(await repo.covered()).toEqual(['b', 'c']);
  const history = await api.items('/audit', { target: before[0].id, action: 'allowlist.*' });
  expect(history.map(({ action, after }) => `${action} ${after.reason}`)).toEqual([
    'allowlist.update better',
    'allowlist.create y',
  ]);
});

test('a file covers and counts findings that several of its entries match', async () => {
  const keys = Array.from({ length: 14 }, (_, number) => `pin-${number}`);
  const { subject, apply, covered } = await aRepository(...keys, 'other');
  await apply(Object.fromEntries([...keys.slice(0, 12), 'pin-1*', 'gone'].map((key) => [key, 'Known'])));
  expect((await covered()).sort()).toEqual(keys.toSorted());
  expect(await api.only('/issues', { subject })).toMatchObject({ openFindings: 15, allowlistedFindings: 14 });
  const entries = (await api.items('/allowlist')).filter(({ match }) => match.subject === subject);
  const matches = Object.fromEntries(entries.map(({ match, matches }) => [match.key, matches]));
  expect(matches).toMatchObject({ 'pin-0': 1, 'pin-1': 1, 'pin-1*': 5, gone: 0 });
  await apply({});
  expect(await covered()).toEqual([]);
});

test('entries that differ in their labels, subjects and checks each cover what they would alone', async () => {
  const [one, other] = [unique('repo'), unique('repo')];
  const findings = ['a', 'b', 'c', '"{,}'].map((key, index) => ({
    check: 'pins',
    key,
    summary: 's',
    labels: { n: `${index % 2}` },
  }));
  await api.send([one, other].map((subject) => aScanReport({ subject, check: 'pins', findings })));
  const matches = [
    { check: 'drift.pins', subject: one, n: '1' },
    { check: 'drift.*', subject: [one, other], key: ['a', '"*'] },
    { check: 'drift.other', subject: other },
    { check: '*', subject: other, missing: '*' },
  ];
  const body = { allowlist: matches.map((match) => ({ match, reason: 'known' })) };
  await api.answer(200, 'POST', '/allowlist/apply', { body, query: { source: one } });
  expect((await api.items('/allowlist', { source: one })).map((entry) => entry.matches).reverse()).toEqual([
    2, 4, 0, 0,
  ]);
  expect(await api.only('/issues', { subject: one })).toMatchObject({ allowlistedFindings: 3 });
  expect(await api.only('/issues', { subject: other })).toMatchObject({ allowlistedFindings: 2 });
});

test('a file of several pages of entries, applied three times at once, is stored once and exported whole', async () => {
  const repo = await aRepository('k0', 'k600', 'other');
  const reasons = Object.fromEntries(Array.from({ length: 601 }, (_, index) => [`k${index}`, 'known']));
  const applied = await Promise.all([1, 2, 3].map(() => repo.apply(reasons)));
  expect(applied.map(({ length }) => length).sort()).toEqual([0, 0, 601]);
  expect(await repo.covered()).toEqual(['k0', 'k600']);
  const { text } = await api.call('GET', '/allowlist/export', { query: { source: repo.subject } });
  expect(await repo.send('diff', text)).toMatchObject({ changes: [], unchanged: 601 });
  expect(await repo.apply({})).toHaveLength(601);
  expect(await repo.covered()).toEqual([]);
});

test('a file that is too large is told the limit of allowlists, not that of uploads', async () => {
  const diff = (status, body) => api.answer(status, 'POST', '/allowlist/diff', { body, query: { source: 's' } });
  expect((await diff(400, '#'.repeat(5_000_000))).detail).toMatch(/at most 4 MiB .* has 5,000,000 bytes/);
  const input = gzipSync('#'.repeat(17_000_000));
  expect((await diff(413, input)).detail).toMatch(/at most 4 MiB .*unpacked/);
  expect(await bootwatch(['allowlist', 'diff', '-', '--source', 's'], { input })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/at most 4 MiB .* has 17,000,000 bytes/),
  });
});

test('a file prunes only its own entries, unless it is told to adopt hand-made ones', async () => {
  const repo = await aRepository('a', 'b');
  const other = { source: unique('other') };
  await api.allow({ key: 'a', subject: repo.subject, check: 'drift.pins' });
  await repo.apply({ b: 'known' }, other);
  expect(await repo.apply({ a: 'known', b: 'known' })).toEqual(['create b']);
  expect(await repo.apply({})).toEqual(['delete b']);
  expect(await repo.covered()).toEqual(['a', 'b']);
  expect(await repo.apply({ a: 'known' }, { adopt: true })).toEqual(['adopt a']);
  await repo.apply({});
  expect(await repo.covered()).toEqual(['b']);
});

test('one bad entry changes nothing, and the error gives its line', async () => {
  const repo = await aRepository('a', 'b');
  await repo.apply({ a: 'x' });
  const refusal = await api.answer(400, 'POST', '/allowlist/apply', {
    query: { source: repo.subject },
    body: yamlOf({ b: 'y', c: '""' }),
  });
  expect(refusal.detail).toMatch(/Line 5.*reason/);
  await api.answer(400, 'POST', '/allowlist/apply', { query: { source: repo.subject }, body: '' });
  expect(await repo.covered()).toEqual(['a']);
});

test("kola's denylist covers one test on one platform until its snooze ends", async () => {
  const { subject, send, covered } = await aRepository();
  const body = (platform) => ({ platform, tests: ['cl.disk', 'cl.net'].map((name) => ({ name, result: 'FAIL' })) });
  for (const platform of ['azure', 'aws'])
    await api.answer(200, 'POST', '/imports/kola', { query: { subject }, body: body(platform) });
  const entry = (name, snooze) =>
    `- pattern: ${name}\n  tracker: https://example.com/1\n  platforms: [azure]\n  snooze: ${snooze}\n`;
  const file = entry('cl.disk', inSeconds(30 * 86_400).slice(0, 10)) + entry('cl.net', '2020-01-01');
  expect((await send('apply', file)).format).toBe('kola');
  expect(await covered()).toEqual(['cl.disk@azure']);
  expect((await api.items('/allowlist', { source: subject })).map(({ state }) => state)).toEqual(['expired', 'active']);
  expect((await send('apply', file)).changes).toEqual([]);
});

test('export then apply, through the command line, moves every entry to another server', async () => {
  const repo = await aRepository();
  const file = join(folderForTest(), 'allowlist.yaml');
  const full = `allowlist:
  - match: { check: [drift.a, drift.b], key: "no", region: "*" }
    reason: "two\\nlines: #1"
    owner: team-storage
    link: https://example.com/2
    expiresAt: 2999-03-01T10:00:00.123Z
  - match: { check: drift.a }
    reason: long past
    expiresAt: 2020-01-01
`;
  await repo.send('apply', full);
  writeFileSync(file, (await bootwatch(['allowlist', 'export', '--source', repo.subject])).stdout);
  expect((await bootwatch(['allowlist', 'diff', file, '--source', repo.subject])).code).toBe(0);

  const other = await serverForTest();
  const env = { BOOTWATCH_URL: other.url, BOOTWATCH_TOKEN: other.adminToken };
  expect(await bootwatch(['allowlist', 'diff', file], { env })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('+ check=drift.a|drift.b'),
  });
  expect(await bootwatch(['allowlist', 'apply', file], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Applied ${repo.subject}: 2 added`),
  });
  const termsOf = (entries) =>
    entries.map(({ match, reason, owner, link, expiresAt, state }) => ({
      match,
      reason,
      owner,
      link,
      expiresAt,
      state,
    }));
  expect(termsOf(await apiOf(other).items('/allowlist'))).toEqual(
    termsOf(await api.items('/allowlist', { source: repo.subject })),
  );
});

describe("the command's name for a file", () => {
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, stdio: 'pipe' });
  function aCheckout(remote) {
    const folder = folderForTest();
    git(folder, 'init');
    git(folder, 'remote', 'add', 'origin', remote);
    return folder;
  }
  function run(action, { subject }, cwd, reasons, { file = 'allowlist.yaml', env = {} } = {}) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), yamlOf(reasons));
    return bootwatch(['allowlist', action, file, '--subject', subject], { cwd, env });
  }

  test('keeps files of one name apart, in folders and in checkouts', async () => {
    const repo = await aRepository('a', 'b', 'c', 'd', 'e');
    const [plain, checkout] = [folderForTest(), aCheckout('https://git.example/team/one')];
    await run('apply', repo, plain, { a: 'x' }, { file: 'repoA/allowlist.yaml' });
    await run('apply', repo, plain, { b: 'x' }, { file: 'repoB/allowlist.yaml' });
    await run('apply', repo, checkout, { c: 'x' });
    await run('apply', repo, checkout, { d: 'x' }, { file: 'prod/allowlist.yaml' });
    // A runner that gives its folder to the next repository.
    git(checkout, 'remote', 'set-url', 'origin', 'https://git.example/team/two');
    await run('apply', repo, checkout, { e: 'x' });
    expect(await repo.covered()).toEqual(['a', 'b', 'c', 'd', 'e']);
    await run('apply', repo, join(plain, 'repoA'), {});
    expect(await repo.covered()).toEqual(['b', 'c', 'd', 'e']);
  });

  test('is the same in every checkout of its repository, and holds no token', async () => {
    const repo = await aRepository('a', 'b', 'c');
    const env = { CI: 'true' };
    await run(
      'apply',
      repo,
      aCheckout('https://ci:FAKE@git.example:8443/Team/infra.git'),
      { a: 'x', b: 'x', c: 'x' },
      { env },
    );
    const clone = aCheckout('git@git.example:team/infra');
    await run('apply', repo, clone, { a: 'x', b: 'x' }, { env });
    const tree = join(folderForTest(), 'tree');
    git(clone, 'commit', '--allow-empty', '-m', 'Start');
    git(clone, 'worktree', 'add', tree);
    await run('apply', repo, tree, { a: 'x' });
    expect(await repo.covered()).toEqual(['a']);
    expect((await api.get('/allowlist/sources')).items.filter((name) => name.startsWith(repo.subject))).toEqual([
      `${repo.subject}:git.example/team/infra:allowlist.yaml`,
    ]);
  });

  test('must be given in CI, where a file has no repository', async () => {
    const result = await run('apply', await aRepository(), folderForTest(), { a: 'x' }, { env: { CI: 'true' } });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('Give --source') });
  });

  test("entries kept under a file's bare name go to the file that made them, and to no other", async () => {
    const repo = await aRepository('a', 'b', 'c', 'd');
    await repo.apply({ a: 'x', b: 'y', c: 'z' }, { source: `${repo.subject}:allowlist.yaml` });
    const [mine, other] = [folderForTest(), folderForTest()];
    expect((await run('diff', repo, mine, { a: 'x', b: 'y', c: 'z' })).code).toBe(0);
    expect((await run('apply', repo, other, { a: 'x', d: 'w' })).stderr).toContain('leaves 3 entries');
    expect(await repo.covered()).toEqual(['a', 'b', 'c', 'd']);

    expect(await run('apply', repo, mine, { a: 'x', b: 'y' })).toMatchObject({
      stdout: expect.stringContaining('0 added, 0 changed, 1 removed, 2 unchanged'),
      stderr: expect.stringContaining('takes over 3 entries'),
    });
    expect(await repo.covered()).toEqual(['a', 'b', 'd']);
    await run('apply', repo, mine, {});
    expect(await repo.covered()).toEqual(['a', 'd']);
  });
});

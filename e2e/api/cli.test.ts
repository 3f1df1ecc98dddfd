import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { startProxy } from '@/lib/base/proxy.testkit';
import { BANNER, HEALTHY, STUCK, ignition } from '@/lib/formats/boot/logs.testkit';
import { inSeconds, minutesAgo, unique } from '../support/api';
import { bootwatch } from '../support/cli';
import { folderForTest } from '../support/scoped';
import { causes, openFindings } from './imports.testkit';

function folderWith(files) {
  const cwd = folderForTest();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return { cwd };
}

/** Stands in for the server, to show what is sent. `answer` gets the requests so far. */
async function recorder(answer = () => undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = gunzipSync(await buffer(request)).toString();
    const reports = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    requests.push({ url: request.url, text, reports });
    const [status, body] = answer(requests) ?? [200, { accepted: reports.length, stale: 0, rejected: [] }];
    response.writeHead(status).end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { requests, env: { BOOTWATCH_URL: `http://127.0.0.1:${server.address().port}` } };
}

const failedBoot = (subject, ago = 1) => ({ kind: 'boot', subject, observedAt: minutesAgo(ago), outcome: 'failed' });
const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

describe('bootwatch import', () => {
  test('names each node after its file, and a log that says nothing costs only itself', async () => {
    const [scope, hung, fine] = [unique('scope'), unique('web.example'), unique('vm')];
    const files = { [`${hung}.log.gz`]: gzipSync(STUCK), [`${fine}.txt`]: HEALTHY, 'quiet.log': BANNER };
    const result = await bootwatch(
      ['import', 'console-log', ...Object.keys(files), '--label', `scope=${scope}`],
      folderWith(files),
    );
    expect(result).toEqual({
      code: 1,
      stdout: '2 accepted, 0 stale, 1 rejected\n',
      stderr: expect.stringMatching(/^quiet\.log: .*no known line/),
    });
    expect(await causes({ scope })).toEqual([`${hung} stuck-after-404`]);
  });

  test('sends a report, never the file', async () => {
    const { requests, env } = await recorder();
    const input = STUCK + ignition(901, 'Ignition failed: useradd --password hunter2');
    expect((await bootwatch(['import', 'console-log', '--subject', 'vm'], { env, input })).code).toBe(0);
    expect(requests).toMatchObject([{ url: '/api/v1/reports', reports: [{ subject: 'vm', outcome: 'failed' }] }]);
    expect(requests[0].text).not.toMatch(/hunter2|flatcar/);
  });

  test('`explain` needs no server, and takes the same rules as `import`', async () => {
    const rules = 'rules:\n- { pattern: no quorum, cause: provisioning-failed, says: etcd is down, sample: no quorum }';
    const folder = folderWith({ 'a.log': 'no quorum\nweb-1 login: ', 'b.log': STUCK, 'rules.yaml': rules });
    const run = (command) => bootwatch(command.split(' '), { ...folder, env: { BOOTWATCH_URL: '' } });
    expect(await run('explain a.log')).toEqual({ code: 0, stdout: 'The node booted\n', stderr: '' });
    expect(await run('explain b.log --platform OpenStack')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/\(stuck-after-404\).*was 404.*What to do: .*--use-config-drive/s),
    });
    expect(await run('explain rules.yaml a.log')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^rules.yaml: /),
    });
    for (const command of ['explain --json', 'import console-log --print'])
      expect(JSON.parse((await run(`${command} a.log --rules rules.yaml`)).stdout).cause).toBe('provisioning-failed');
  });

  test('--print needs no server, and prints what `send` takes', async () => {
    const subject = unique('vm');
    const args = [
      'import',
      'console-log',
      '-',
      '--subject',
      subject,
      '--set',
      'name=a=b',
      '--observed-at',
      minutesAgo(3),
      '--print',
    ];
    const { stdout } = await bootwatch(args, { env: { BOOTWATCH_URL: '', BOOTWATCH_TOKEN: '' }, input: STUCK });
    expect(await causes({ subject })).toEqual([]);
    expect(await bootwatch(['send'], { input: stdout })).toMatchObject({ code: 0, stderr: '' });
    expect(await openFindings({ subject })).toMatchObject([{ cause: 'stuck-after-404', subjectName: 'a=b' }]);
  });

  test("the files of a complete inventory do not retire each other's nodes, even when one is unreadable", async () => {
    const [scope, a, b] = ['scope', 'a', 'b'].map(unique);
    const table = (id) => `id,createdAt\n${id},${minutesAgo(60)}\n`;
    const folder = folderWith({ 'a.csv': table(a), 'b.csv': table(b), 'broken.csv': '' });
    const args = [
      'import',
      'inventory-csv',
      '--subject',
      unique('list'),
      '--label',
      `scope=${scope}`,
      '--set',
      'complete=true',
    ];
    expect((await bootwatch([...args, 'a.csv', 'b.csv'], folder)).code).toBe(0);
    expect(await bootwatch([...args, 'a.csv', 'broken.csv'], folder)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^0 accepted/),
    });
    expect(await causes({ scope })).toEqual([`${a} never-reported`, `${b} never-reported`]);
  });

  test("the files of one scan do not resolve each other's findings", async () => {
    const subject = unique('repo');
    const sarif = (ruleId) =>
      JSON.stringify({
        version: '2.1.0',
        runs: [{ tool: { driver: { name: 'lint' } }, results: [{ ruleId, message: { text: ruleId } }] }],
      });
    await bootwatch(
      ['import', 'sarif', 'a', 'b', '--subject', subject],
      folderWith({ a: sarif('one'), b: sarif('two') }),
    );
    expect(await openFindings({ subject })).toHaveLength(2);
  });
});

describe('a scan', () => {
  const junit = (failure = '') => `<testsuite name="s"><testcase name="t">${failure}</testcase></testsuite>`;
  const twoMinutesSlow = `--import=data:text/javascript,${encodeURIComponent(`
    const Real = Date;
    globalThis.Date = class extends Real {
      static now = () => Real.now() - 120_000;
      constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
    };`)}`;

  test('from a runner whose clock is slow counts all the same', async () => {
    const subject = unique('repo');
    const args = ['import', 'junit', '--subject', subject];
    await bootwatch(args, { input: junit() });
    const slow = { input: junit('<failure/>'), env: { NODE_OPTIONS: twoMinutesSlow } };
    expect(JSON.parse((await bootwatch([...args, '--print'], slow)).stdout).observedAt < inSeconds(-119)).toBe(true);
    expect(await bootwatch(args, slow)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^1 accepted/) });
    expect((await bootwatch(['gate', '--subject', subject])).code).toBe(1);
  });

  test('that is stale fails the command, since a gate would judge another', async () => {
    const args = ['import', 'junit', '--subject', unique('repo')];
    await bootwatch(args, { input: junit() });
    expect(await bootwatch([...args, '--set', `observedAt=${minutesAgo(5)}`], { input: junit('<failure/>') })).toEqual({
      code: 1,
      stdout: '0 accepted, 1 stale, 0 rejected\n',
      stderr: expect.stringContaining('is dated before the one that is stored'),
    });
  });
});

test('a complete list says how many nodes it retired, and why it waits', async () => {
  const [subject, vm] = [unique('list'), unique('vm')];
  const list = (length) =>
    bootwatch(['import', 'inventory-csv', '--subject', subject, '--set', 'complete=true'], {
      input: ['id', ...Array.from({ length }, (_, index) => `${vm}-${index}`)].join('\n'),
    });
  await list(50);
  expect(await list(1)).toMatchObject({
    stdout: '1 accepted, 0 stale, 0 rejected; 0 nodes retired\n',
    stderr: expect.stringContaining('49 nodes will be retired only if the next list agrees'),
  });
  expect((await list(1)).stdout).toBe('1 accepted, 0 stale, 0 rejected; 49 nodes retired\n');
});

describe('bootwatch send', () => {
  test('stores the good reports, and names the file, line and field of the others', async () => {
    const [first, last] = [unique('vm'), unique('vm')];
    const folder = folderWith({
      'a.ndjson': `${lines(failedBoot(first))}\n{"kind": broken}\n${lines({ ...failedBoot('x'), outcome: 'fine' })}`,
      'b.json': Buffer.from(`\ufeff${JSON.stringify([failedBoot(last)], null, 2)}`, 'utf16le'),
      'c\x1b[2J.json': '',
    });
    const { code, stdout, stderr } = await bootwatch(['send', 'a.ndjson', 'b.json', 'c\x1b[2J.json'], folder);
    expect([code, stdout]).toEqual([1, '2 accepted, 0 stale, 3 rejected\n']);
    expect(stderr.split('\n')).toEqual([
      expect.stringMatching(/^a\.ndjson:3 \(report 2\): The report is not valid JSON/),
      'a.ndjson:4 (report 3): outcome must be one of: booted, running, failed.',
      expect.stringMatching(/^c\\u001b\[2J\.json: The file has no readable report/),
      '',
    ]);
    expect([...(await causes({ subject: first })), ...(await causes({ subject: last }))]).toHaveLength(2);
  });

  test('sends more than one request holds, oldest first, and tries again when the server is busy', async () => {
    const { requests, env } = await recorder(({ length }) => (length === 2 ? [503, { detail: 'Busy.' }] : undefined));
    const input = Array.from({ length: 10_001 }, (_, index) => lines(failedBoot(`vm-${index}`, index))).join('');
    const { code, stdout, stderr } = await bootwatch(['send', '-'], { env, input });
    expect([code, stdout]).toEqual([0, '10,001 accepted, 0 stale, 0 rejected\n']);
    expect(stderr).toMatch(/^Sent 2,000 of 10,001 reports\nBusy\. \(HTTP 503\) Trying again\.\n/);
    expect([requests[0].reports[0].subject, requests.at(-1).reports.at(-1).subject]).toEqual(['vm-10000', 'vm-0']);
  });

  test("finds the line of a report that the server rejects, after the file's order has changed", async () => {
    const rejected = [{ index: 0, path: 'subject', message: 'is\x1b[2J wrong' }];
    const { env } = await recorder(() => [422, { detail: 'Rejected.', accepted: 1, stale: 0, rejected }]);
    const { code, stderr } = await bootwatch(['send'], {
      env,
      input: lines(failedBoot('a', 1), {}, failedBoot('b', 5)),
    });
    expect(code).toBe(1);
    expect(stderr).toContain('standard input:3 (report 3): subject is\\u001b[2J wrong.');
  });

  test('gives up when the server stays away', async () => {
    const { requests, env } = await recorder(() => [503, { detail: 'Busy.' }]);
    const result = await bootwatch(['send'], {
      env: { ...env, BOOTWATCH_RETRIES: '1' },
      input: lines(failedBoot('a')),
    });
    expect([result.code, result.stdout, requests.length]).toEqual([2, '', 2]);
  });
});

test('the built command reaches the server through a proxy', async () => {
  const proxy = await startProxy(inject('server').url);
  const env = { BOOTWATCH_URL: 'http://bootwatch.invalid', HTTP_PROXY: proxy.url, BOOTWATCH_RETRIES: '0' };
  const result = await bootwatch(['send'], { env, input: lines(failedBoot(unique('vm'))) });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('1 accepted') });
  expect(proxy.requests).toEqual(['POST http://bootwatch.invalid/api/v1/reports']);
});

test('a server that closes the connection at once is not waited for', async () => {
  const server = createTcpServer((socket) =>
    socket
      .resume()
      .on('error', () => {})
      .end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const env = { BOOTWATCH_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, BOOTWATCH_RETRIES: '0' };
  const result = await bootwatch(['send'], { env, input: lines(failedBoot('a')) });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/other side closed|ECONNRESET/) });
});

test.each([
  ['send a.log', { BOOTWATCH_URL: '' }, /Set BOOTWATCH_URL/],
  ['import console-log a.log', { BOOTWATCH_TOKEN: 'wrong-token' }, /HTTP 401/],
  ['import console-log a.log missing.log', {}, /Cannot read missing\.log: no such file/],
  ['import console-log a.log b.log --subject vm', {}, /Several files have one subject/],
  ['import console-log', {}, /--subject/],
  ['import consolelog a.log', {}, /The formats are console-log/],
  ['import console-log a.log --set complete=true', {}, /"complete" is unknown/],
  ['import console-log a.log --label region', {}, /--label takes NAME=VALUE/],
  ['import console-log a.log --subjet vm', {}, /unknown option/],
])('`%s` with %j cannot run', async (command, env, cause) => {
  const result = await bootwatch(command.split(' '), { env, ...folderWith({ 'a.log': STUCK, 'b.log': STUCK }) });
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(result.stderr).not.toContain('wrong-token');
});

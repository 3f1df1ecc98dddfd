import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { packagePath } from '@/lib/package';
import { aNode, apiOf, unique } from '../support/api';
import { run } from '../support/cli';

const api = apiOf();
const read = (page) => readFileSync(packagePath(page), 'utf8');
const pages = readdirSync(packagePath('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(([, block]) => block);

test("the README's curl opens the issue that it promises", async () => {
  const subject = unique('vm');
  const command = blocksOf('README.md', 'sh').find((block) => block.startsWith('curl'));
  const env = { BOOTWATCH_TOKEN: (await api.makeToken('ingest')).token };
  await run('sh', ['-c', command.replace('http://127.0.0.1:3000', inject('server').url).replace('vm-1', subject)], {
    env,
  });
  expect(await api.only('/issues', { subject })).toMatchObject({
    check: 'metadata.private-ip',
    region: 'westus2',
    severity: 'critical',
  });
});

test("each of the API page's reports opens an issue", async () => {
  const scope = unique('s');
  const reports = blocksOf('docs/api.md', 'json')
    .map((block) => JSON.parse(block.replace(/"subject": "/g, `$&${scope}`)))
    .filter(({ kind }) => kind);
  await api.send(reports.map((report) => ({ ...report, labels: { ...report.labels, scope } })));
  expect((await api.items('/issues', { scope })).map(({ cause }) => cause).sort()).toEqual([
    'drift',
    'never-reported',
    'stuck-after-404',
  ]);
});

test("the on-call page's examples work", async () => {
  const scope = unique('s');
  await api.send(['a', 'b', 'c'].map((region) => aNode({ region, ip: WRONG_IP, labels: { scope } })));
  const ids = (await api.items('/issues', { scope })).map(({ id }) => id);
  const deleted = await api.allow({ check: 'metadata.hostname', scope });
  await api.call('DELETE', `/allowlist/${deleted.id}`);
  const script = blocksOf('docs/triage.md', 'sh')
    .filter((block) => block.includes('api'))
    .join('')
    .replace(/(?<=["/])1([234])(?=["/])/g, (_, digit) => ids[digit - 2])
    .replace('/allowlist/7/', `/allowlist/${deleted.id}/`)
    .replace('"check": "metadata.private-ip"', `$&, "scope": "${scope}"`)
    .replace('-o findings.csv', '-o /dev/null');
  const env = { BOOTWATCH_URL: inject('server').url, BOOTWATCH_TOKEN: (await api.makeToken('operator')).token };
  expect(await run('sh', ['-ec', script], { env })).toMatchObject({ code: 0, stderr: '' });
  expect(await api.items('/issues', { scope, status: 'acknowledged' })).toHaveLength(3);
  await api.get(`/allowlist/${deleted.id}`);
});

test('every link in the docs leads to a file, and to a heading if it names one', () => {
  const links = ['README.md', 'CHANGELOG.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|<)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter(({ file }) => !existsSync(packagePath(file)))).toEqual([]);
  expect(links.filter(({ file, anchor }) => anchor && !anchorsOf(file).includes(anchor))).toEqual([]);
});

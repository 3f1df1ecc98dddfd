import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { aScanReport } from '@/lib/contract/report/reports.testkit';
import { apiOf, unique } from '../support/api';
import { bootwatch } from '../support/cli';
import { folderForTest } from '../support/scoped';

const api = apiOf();

/** Three hand-made entries over five findings, and their export as data to edit. */
async function anExport() {
  const subject = unique('repo');
  await api.send(aScanReport({ subject, check: 'pins', keys: ['a1', 'a2', 'b', 'c', 'd'] }));
  const matchOf = (key) => ({ check: 'drift.pins', subject, key });
  const entries = [];
  for (const key of ['a*', 'b', 'c']) entries.push(await api.allow(matchOf(key), { reason: `${subject} ${key}` }));
  const file = parse((await api.call('GET', '/allowlist/export')).text);
  // The server is shared, so other tests' entries are left out.
  file.allowlist = file.allowlist.filter(({ match }) => match.subject === subject);
  file.exported.ids = file.exported.ids.filter((id) => file.allowlist.some((line) => line.id === id));
  const send = (action, query = {}, status = 200) =>
    api.answer(status, 'POST', `/allowlist/${action}`, { body: stringify(file), query });
  const stored = async () => (await api.items('/allowlist')).filter(({ match }) => match.subject === subject).reverse();
  const covered = async () =>
    (await api.items('/findings', { subject })).flatMap((each) => (each.allowlistedBy ? each.key : [])).sort();
  return { subject, matchOf, entries, file, send, stored, covered };
}

const keysOf = (entries) => entries.map(({ match }) => match.key);

test.each([{}, { adopt: true }, { source: unique('any') }])(
  'an export that is edited and applied with %o gives what it says',
  async (query) => {
    const { subject, matchOf, entries, file, send, stored, covered } = await anExport();
    expect((await send('diff')).changes).toEqual([]);
    await api.allow(matchOf('later'));
    file.allowlist[0].match.key = 'a1';
    // A new entry, made by copying one with its id.
    file.allowlist.splice(1, 1, { ...file.allowlist[2], match: matchOf('d') });

    const diff = await send('diff', query);
    expect(diff.findings).toEqual({ covered: 1, uncovered: 2 });
    expect([...diff.changes.slice(0, 2), diff.changes.at(-1)]).toMatchObject([
      { covers: { findings: 1 }, uncovers: { findings: 1, examples: [{ subject, key: 'a2' }] } },
      { action: 'create', covers: { findings: 1, examples: [{ key: 'd' }] } },
      { action: 'delete', uncovers: { findings: 1, examples: [{ key: 'b' }] } },
    ]);
    await send('apply', { ...query, preview: diff.preview });
    expect(await covered()).toEqual(['a1', 'c', 'd']);
    expect(keysOf(await stored())).toEqual(['a1', 'c', 'later', 'd']);
    expect((await stored()).slice(0, 2)).toMatchObject([{ id: entries[0].id }, { id: entries[2].id }]);
    expect((await send('apply', { ...query, preview: diff.preview })).changes).toEqual([]);
  },
);

test('an export can be edited again under any name, also from a pipe in CI', async () => {
  const { matchOf, file, stored } = await anExport();
  async function apply(name) {
    const path = name === '-' ? name : join(folderForTest(), name);
    if (name !== '-') writeFileSync(path, stringify(file));
    const options = name === '-' ? { input: stringify(file), env: { CI: 'true' } } : {};
    expect(await bootwatch(['allowlist', 'apply', path], options)).toMatchObject({ code: 0 });
    return keysOf(await stored());
  }
  file.allowlist.push({ match: matchOf('d*'), reason: 'Added' });
  expect(await apply('allowlist.yaml')).toEqual(['a*', 'b', 'c', 'd*']);
  file.allowlist[3].match.key = 'd';
  expect(await apply('allowlist (1).yaml')).toEqual(['a*', 'b', 'c', 'd']);
  file.allowlist = [];
  expect(await apply('-')).toEqual([]);
});

test("an apply undoes a colleague's newer edit or deletion only after a preview that showed it", async () => {
  const { entries, file, send, stored } = await anExport();
  const { token, name } = await api.makeToken('operator');
  const edit = (reason) => api.answer(200, 'PATCH', `/allowlist/${entries[0].id}`, { token, body: { reason } });
  file.allowlist[2].reason = 'Mine';
  const seen = await send('diff');
  await edit('Theirs');
  await api.answer(204, 'DELETE', `/allowlist/${entries[1].id}`, { token });

  const before = await stored();
  expect((await send('apply', {}, 409)).detail).toContain('Someone else has changed');
  const { current } = await send('apply', { preview: seen.preview }, 409);
  expect(current.changes.map(({ action }) => action)).toEqual(['update', 'create', 'update']);
  expect(current.warnings.join('\n')).toMatch(
    new RegExp(`${name} edited entry ${entries[0].id} .* replaces that edit`),
  );
  expect(current.warnings.join('\n')).toMatch(/deleted entry .* brings it back/);
  expect(await stored()).toEqual(before);

  await edit('Theirs again');
  const command = (preview) => bootwatch(['allowlist', 'apply', '-', '--preview', preview], { input: stringify(file) });
  const refused = await command(current.preview);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Nothing was applied') });
  expect(refused.stdout).toMatch(/reason: Theirs again -> [^]*covers 2 open findings/);
  expect(await command(/--preview (\w+)/.exec(refused.stdout)[1])).toMatchObject({ code: 0 });
  expect(keysOf(await stored())).toEqual(['a*', 'c', 'b']);
});

test('an export still decides on entries that a colleague has deleted and brought back', async () => {
  const { entries, file, send, covered } = await anExport();
  const { token } = await api.makeToken('operator');
  for (const { id } of entries) {
    await api.answer(204, 'DELETE', `/allowlist/${id}`, { token });
    await api.answer(200, 'POST', `/allowlist/${id}/undelete`, { token });
  }
  file.allowlist[0].match.key = 'a1';
  file.allowlist.pop();
  expect((await send('apply')).warnings).toEqual([]);
  expect(await covered()).toEqual(['a1', 'b']);
});

test('the preview warns of an unknown label and a past expiry, and uncovers only what loses its last entry', async () => {
  const { subject, matchOf, file, send } = await anExport();
  const [known, unknown] = [unique('known'), unique('unknown')];
  await api.send(aScanReport({ subject: unique('repo'), labels: { [known]: 'x' } }));
  await api.allow(matchOf('a1'));
  file.allowlist[0].expiresAt = '2020-01-01';
  file.allowlist[1].match[unknown] = 'x';
  file.allowlist.push({ match: { check: 'drift.pins', subject, [known]: 'x' }, reason: 'Other' });
  const { changes, findings, warnings } = await send('diff');
  expect(changes.map(({ covers, uncovers }) => [covers.findings, uncovers?.findings])).toEqual([
    [0, 1],
    [0, 1],
    [0, undefined],
  ]);
  expect(findings).toEqual({ covered: 0, uncovered: 2 });
  expect(warnings).toEqual([
    expect.stringContaining(`Line ${changes[1].line}: nothing has reported the label "${unknown}"`),
    expect.stringContaining(`Line ${changes[0].line}: the entry expired at 2020-01-01 00:00 UTC`),
  ]);
});

test('a file with no ids warns of the hand-made entry that it narrows, and adopts it when asked', async () => {
  const { subject, file, send, stored } = await anExport();
  Object.assign(file, { source: undefined, exported: undefined });
  file.allowlist = [{ ...file.allowlist[0], id: undefined, match: { ...file.allowlist[0].match, key: 'a1' } }];
  expect((await send('diff', {}, 422)).errors).toMatchObject([{ path: 'source' }]);
  expect((await send('diff', { source: subject })).warnings).toEqual([expect.stringContaining('narrows 1 entry')]);
  await send('apply', { source: subject, adopt: true });
  expect(keysOf(await stored())).toEqual(['a1', 'b', 'c']);
});

test('a file that gains a source of its own keeps its entries', async () => {
  const { subject, matchOf, file, send } = await anExport();
  Object.assign(file, { source: undefined, exported: undefined, allowlist: [{ match: matchOf('d'), reason: 'r' }] });
  await send('apply', { defaultSource: `${subject}/path` });
  file.source = subject;
  expect((await send('apply', { defaultSource: `${subject}/path` })).changes).toEqual([]);
  expect(keysOf(await api.items('/allowlist', { source: subject }))).toEqual(['d']);
});

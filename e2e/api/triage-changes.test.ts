import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { ADMIN, createAdmin } from '../support/accounts';
import { aNode, apiOf, inSeconds, someNodes, unique } from '../support/api';
import { serverForTest } from '../support/scoped';

const api = apiOf();
const post = (path, body, { status = 200, token = undefined } = {}) =>
  api.answer(status, 'POST', `/issues/${path}`, { body, token });

async function faultIn(...regions: string[]) {
  const scope = unique('s');
  await api.send(regions.map((region) => aNode({ region, ip: WRONG_IP, labels: { scope } })));
  const ids = (await api.items('/issues', { scope })).map(({ id }) => id);
  return { scope, ids, statuses: async () => (await api.items('/issues', { scope })).map(({ status }) => status) };
}

test('many issues are acknowledged and taken back in one call, each with its audit record', async () => {
  const { ids, statuses } = await faultIn('a', 'b', 'c');
  const { items } = await post('ack', { ids: [...ids, ids[0]], note: 'one ticket' });
  expect(items).toMatchObject(ids.map((id) => ({ id, status: 'acknowledged', ack: { note: 'one ticket' } })));
  await post('unack', { ids });
  expect(await statuses()).toEqual(['open', 'open', 'open']);
  expect((await post('unack', { ids })).change).toBeNull();
  for (const target of ids)
    expect((await api.items('/audit', { target, action: 'issue.*' })).map(({ action }) => action)).toEqual([
      'issue.unack',
      'issue.ack',
    ]);
});

test('one unknown or resolved issue refuses the whole call, by name', async () => {
  const { ids, scope, statuses } = await faultIn('a', 'b');
  expect((await post('ack', { ids: [...ids, 'nope'] }, { status: 404 })).detail).toContain('"nope"');
  await api.answer(200, 'POST', '/subjects/retire', { body: { match: { scope, region: 'a' } } });
  const resolved = await api.only('/issues', { scope, region: 'a' });
  expect((await post('ack', { ids }, { status: 409 })).detail).toContain(`Issue ${resolved.id} is resolved`);
  expect(await statuses()).toEqual(['open', 'resolved']);
  for (const target of ids) expect(await api.items('/audit', { target, action: 'issue.*' })).toEqual([]);
  for (const bad of [[], Array(501).fill('1'), [1]])
    expect((await post('ack', { ids: bad }, { status: 422 })).detail).toMatch(/^ids/);
});

test("an undo brings back someone else's earlier ack as it was, and only once", async () => {
  const { ids } = await faultIn('a', 'b');
  const { token } = await api.makeToken('operator');
  await post('ack', { ids: [ids[0]], note: 'mine', until: inSeconds(3600) }, { token });
  const read = () => Promise.all(ids.map(async (id) => ({ ...(await api.get(`/issues/${id}`)), version: 0 })));
  const before = await read();
  for (const [path, body] of [['ack', { note: 'other' }], ['unack'], ['assign', { assignee: 'me' }]]) {
    const { change } = await post(path, { ids, ...body });
    expect(await read()).not.toEqual(before);
    await post('undo', { change }, { status: 404, token });
    await post('undo', { change });
    expect(await read()).toEqual(before);
    await post('undo', { change }, { status: 409 });
  }
  expect((await api.items(`/issues/${ids[0]}/events`))[0]).toMatchObject({
    type: 'unassigned',
    detail: { isUndo: true },
  });
});

test('an undo overwrites nobody, and revives no ack that would have lapsed', async () => {
  const { ids, scope, statuses } = await faultIn('a', 'b');
  const { change } = await post('ack', { ids });
  await post('ack', { ids: [ids[1]], note: 'later' }, await api.makeToken('operator'));
  await post('undo', { change }, { status: 409 });
  expect(await statuses()).toEqual(['acknowledged', 'acknowledged']);

  const until = inSeconds(3);
  await post('ack', { ids: [(await api.only('/issues', { scope, region: 'b' })).id], until });
  const takenBack = await post('unack', { ids });
  await api.send(someNodes(12, { region: 'a', ip: WRONG_IP, labels: { scope } }));
  await sleep(Math.max(0, Date.parse(until) - Date.now()) + 10);
  expect((await post('undo', { change: takenBack.change })).items).toMatchObject([{ ack: null }, { ack: null }]);
});

test('an assignee is set, found and cleared, and outlasts new reports', async () => {
  const { ids, scope } = await faultIn('a', 'b');
  const { token, name } = await api.makeToken('operator');
  const path = `/issues/${ids[0]}/assignee`;
  await api.answer(200, 'PUT', path, { body: { assignee: 'me' }, token });
  await api.send(['a', 'b'].map((region) => aNode({ region, ip: WRONG_IP, labels: { scope } })));
  const found = async (assignee, as?) =>
    (await api.answer(200, 'GET', '/issues', { query: { scope, assignee }, token: as })).items.map(({ id }) => id);
  expect([await found('me', token), await found(`token:${name}`), await found('me'), await found('none')]).toEqual([
    [ids[0]],
    [ids[0]],
    [],
    [ids[1]],
  ]);
  const refusal = await api.answer(422, 'PUT', path, { body: { assignee: 'nobody@example.com' } });
  expect(refusal.errors).toMatchObject([{ path: 'assignee' }]);
  expect(await api.answer(200, 'DELETE', path)).toMatchObject({ assignee: null });
  expect(await api.items('/audit', { target: ids[0], action: 'issue.*' })).toMatchObject([
    { action: 'issue.unassign', before: { assignee: `token:${name}` }, after: null },
    { action: 'issue.assign', before: null, after: { assignee: `token:${name}` } },
  ]);
});

test('only people who may triage are listed and can be assigned', async () => {
  const server = await serverForTest();
  const own = apiOf(server);
  await createAdmin(server);
  await server.sql(`INSERT INTO users (id, name, email, role, updated_at) VALUES
    ('1', 'Wall', 'wall@example.com', 'viewer', now()), ('2', 'On call', 'pager@example.com', 'operator', now())`);
  const first = await own.get('/assignees', { limit: 1 });
  expect(first).toMatchObject({ total: 2, items: [{ name: ADMIN.email }] });
  const pager = [{ name: 'pager@example.com', fullName: 'On call' }];
  expect(await own.items('/assignees', { cursor: first.nextCursor })).toEqual(pager);
  expect(await own.items('/assignees', { q: 'ON C' })).toEqual(pager);

  await own.send(aNode({ region: 'a', ip: WRONG_IP }));
  const path = `/issues/${(await own.only('/issues')).id}/assignee`;
  await own.answer(422, 'PUT', path, { body: { assignee: 'wall@example.com' } });
  const { assignee } = await own.answer(200, 'PUT', path, { body: { assignee: ' Pager@Example.com ' } });
  expect(assignee).toBe('pager@example.com');
});

test('a comment joins the timeline and the audit log as it was written', async () => {
  const [id] = (await faultIn('a')).ids;
  const text = "<b>שלום</b>\n'; --";
  const comment = await post(`${id}/comments`, { text }, { status: 201 });
  expect(comment).toMatchObject({ type: 'commented', actor: 'BOOTWATCH_ADMIN_TOKEN', detail: { text } });
  for (const bad of [' ', 'a\0', 'a'.repeat(5001)]) await post(`${id}/comments`, { text: bad }, { status: 422 });
  await post('0/comments', { text }, { status: 404 });
  expect(await api.items(`/issues/${id}/events`)).toMatchObject([comment, { type: 'opened' }]);
  expect(await api.items('/audit', { target: id, action: 'issue.*' })).toMatchObject([
    { action: 'issue.comment', after: { text } },
  ]);
});

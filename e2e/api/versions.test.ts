import { expect, inject, test } from 'vitest';
import { WRONG_IP } from '@/lib/contract/report/reports.testkit';
import { createPerson } from '../support/accounts';
import { aNode, apiOf, inSeconds, unique } from '../support/api';

const api = apiOf();

async function faultIn(...regions: string[]) {
  const scope = unique('s');
  await api.send(regions.map((region) => aNode({ region, ip: WRONG_IP, labels: { scope } })));
  return api.items('/issues', { scope });
}

const listed = (path) => async (id) => (await api.items(path)).find((item) => item.id === id);
const made = (path, body) => () => api.answer(201, 'POST', path, { body: body() });

const entry = {
  make: () => api.allow({ check: '*', scope: unique('s') }),
  read: (id) => api.get(`/allowlist/${id}`),
  theirs: ['PATCH', '/allowlist/ID', { reason: 'theirs' }],
};
const issue = { make: async () => (await faultIn('a'))[0], read: (id) => api.get(`/issues/${id}`) };
const ack = { ...issue, theirs: ['PUT', '/issues/ID/ack', { note: 'theirs', until: inSeconds(3600) }] };
const assignee = { ...issue, theirs: ['PUT', '/issues/ID/assignee', { assignee: 'me' }] };
const destination = {
  make: made('/notifications/destinations', () => ({
    name: unique('d'),
    type: 'slack',
    url: 'http://127.0.0.1:9/hook',
    paused: true,
  })),
  read: listed('/notifications/destinations'),
  theirs: ['PATCH', '/notifications/destinations/ID', { match: { scope: 'theirs' } }],
  remove: (id) => api.call('DELETE', `/notifications/destinations/${id}`),
};
const token = {
  make: () => api.makeToken('viewer'),
  read: listed('/tokens'),
  theirs: ['POST', '/tokens/ID/rotate', { overlapSeconds: 60 }],
};

test.each([
  ['PATCH', '/allowlist/ID', { reason: 'mine' }, entry],
  ['DELETE', '/allowlist/ID', undefined, entry],
  ['PUT', '/issues/ID/ack', { note: 'mine' }, ack],
  ['DELETE', '/issues/ID/ack', undefined, ack],
  ['PUT', '/issues/ID/assignee', { assignee: 'me' }, assignee],
  ['DELETE', '/issues/ID/assignee', undefined, assignee],
  ['PATCH', '/notifications/destinations/ID', { match: {} }, destination],
  ['DELETE', '/notifications/destinations/ID', undefined, destination],
  ['POST', '/tokens/ID/rotate', { overlapSeconds: 0 }, token],
  ['POST', '/tokens/ID/take-over', undefined, token],
  ['DELETE', '/tokens/ID/previous-secret', undefined, token],
  ['DELETE', '/tokens/ID', undefined, token],
])('%s %s is refused with what a colleague has made of it since', async (method, path, body, kind) => {
  const [seen, colleague] = await Promise.all([kind.make(), api.makeToken('admin')]);
  const mine = (version) =>
    api.call(method, path.replace('ID', seen.id), body ? { body: { ...body, version } } : { query: { version } });
  const [theirMethod, theirPath, theirBody] = kind.theirs;
  await api.answer(200, theirMethod, theirPath.replace('ID', seen.id), { body: theirBody, token: colleague.token });
  const current = await kind.read(seen.id);

  const changedBy = `token:${colleague.name}`;
  expect((await mine(seen.version)).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining(changedBy),
    changedBy,
    current,
  });
  expect((await mine('')).status, 'an unset variable is not "any version"').toBe(422);
  expect(await kind.read(seen.id)).toEqual(current);
  expect((await mine(current.version)).status).toBeLessThan(300);
  await kind.remove?.(seen.id);
});

test('of several changes to one version, one is stored', async () => {
  const [{ id, version }] = await faultIn('a');
  const acks = ['a', 'b', 'c', 'd'].map((note) => api.call('PUT', `/issues/${id}/ack`, { body: { note, version } }));
  expect((await Promise.all(acks)).map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
});

test('many issues are refused as one, but not for new reports or for a change to their other part', async () => {
  const issues = await faultIn('a', 'b', 'c');
  const [ids, scope] = [issues.map(({ id }) => id), issues[0].scope];
  const versions = Object.fromEntries(issues.map(({ id, version }) => [id, version]));
  const post = (status, action, body) => api.answer(status, 'POST', `/issues/${action}`, { body });
  await post(200, 'ack', { ids: [ids[1]], note: 'theirs' });
  await post(200, 'assign', { ids: [ids[0]], assignee: 'me' });
  await api.send(['a', 'b', 'c'].map((region) => aNode({ region, ip: WRONG_IP, labels: { scope } })));

  const { current } = await post(409, 'ack', { ids, versions });
  expect(current).toMatchObject([{ id: ids[1], ack: { note: 'theirs' } }]);
  expect(await api.items('/issues', { scope, status: 'open' })).toHaveLength(2);
  expect((await post(422, 'ack', { ids, versions: { nope: 1 } })).errors).toMatchObject([{ path: 'versions.nope' }]);
  await post(200, 'ack', { ids, versions: { ...versions, [ids[1]]: current[0].version } });
});

test("an undo is refused after a colleague's change, even one that left the same value", async () => {
  const [{ id }] = await faultIn('a');
  const { token, name } = await api.makeToken('operator');
  const post = (status, action, body, token?) => api.answer(status, 'POST', `/issues/${action}`, { body, token });
  await post(200, 'ack', { ids: [id], note: 'first' });
  const { change } = await post(200, 'unack', { ids: [id] });
  const assigned = await post(200, 'assign', { ids: [id], assignee: 'me' });
  await post(200, 'ack', { ids: [id] }, token);
  await post(200, 'unack', { ids: [id] }, token);
  expect(await post(409, 'undo', { change })).toMatchObject({ changedBy: `token:${name}`, current: [{ ack: null }] });
  await post(200, 'undo', { change: assigned.change });
});

test('a role and an invitation have versions too', async () => {
  const email = `${unique('p')}@example.com`;
  const invite = (status, body) => api.answer(status, 'POST', '/invitations', { body: { email, ...body } });
  await invite(201, { role: 'viewer', version: 0 });
  const { current } = await invite(409, { role: 'operator', version: 0 });
  expect(current).toMatchObject({ email, role: 'viewer' });
  expect(current).not.toHaveProperty('url');
  await invite(201, { role: 'operator', version: current.version });

  const { id } = await createPerson(inject('server'), 'viewer');
  const { version } = await listed('/users')(id);
  const change = (status, body) => api.answer(status, 'PATCH', `/users/${id}`, { body });
  await change(200, { role: 'operator', version });
  for (const body of [{ role: 'viewer' }, { disabled: true }])
    expect((await change(409, { ...body, version })).current).toMatchObject({ role: 'operator', disabled: false });
  await change(422, { version });
  await change(200, { role: 'viewer' });
});

test("a reset link does not replace a colleague's unseen", async () => {
  const [{ id }, colleague] = [await createPerson(inject('server'), 'viewer'), await api.makeToken('admin')];
  const make = (status, options) => api.answer(status, 'POST', `/users/${id}/reset-link`, options);
  const { version, resetLink } = await listed('/users')(id);
  expect(resetLink).toBeNull();
  const { url, expiresAt } = await make(201, { query: { version }, token: colleague.token });
  const createdBy = `token:${colleague.name}`;
  const refusal = await make(409, { query: { version } });
  expect(refusal).toMatchObject({ changedBy: createdBy, current: { resetLink: { createdBy, expiresAt } } });
  expect(JSON.stringify(refusal)).not.toContain(url.split('=')[1]);
  await make(201, { query: { version: refusal.current.version } });
});

test('a deleted entry comes back as itself, unless a colleague has deleted it again since', async () => {
  const [{ id: issueId, scope }] = await faultIn('a');
  const seen = await api.allow({ check: '*', scope }, { owner: 'ops', expiresAt: inSeconds(3600) });
  const path = `/allowlist/${seen.id}`;
  const { token, name } = await api.makeToken('operator');
  const undelete = (status, version?, token?) =>
    api.answer(status, 'POST', `${path}/undelete`, { query: version ? { version } : {}, token });
  expect((await undelete(409)).detail).toBe(`Entry ${seen.id} is not deleted.`);
  await api.answer(404, 'POST', '/allowlist/999999999/undelete');

  await api.answer(204, 'DELETE', path);
  const back = await undelete(200, seen.version, token);
  expect(back).toEqual({ ...seen, version: seen.version + 1, updatedAt: expect.any(String) });
  expect((await api.get(`/issues/${issueId}`)).status).toBe('allowlisted');
  await api.answer(204, 'DELETE', path, { token });
  expect((await undelete(409, seen.version)).changedBy).toBe(`token:${name}`);
  expect((await api.get(`/issues/${issueId}`)).status).toBe('open');
});

test("a file's entry comes back with its source, even if it has expired", async () => {
  const source = unique('file');
  const allowlist = [{ match: { check: '*', scope: source }, reason: 'Old', expiresAt: '2020-01-01T00:00:00Z' }];
  const apply = () => api.answer(200, 'POST', '/allowlist/apply', { body: { allowlist }, query: { source } });
  await apply();
  const [{ id }] = await api.items('/allowlist', { source });
  await api.answer(204, 'DELETE', `/allowlist/${id}`);
  expect(await api.answer(200, 'POST', `/allowlist/${id}/undelete`)).toMatchObject({ id, source, state: 'expired' });
  expect((await apply()).changes).toEqual([]);
});

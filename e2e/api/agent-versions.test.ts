import { hash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { apiOf } from '../support/api';
import { startServer } from '../support/server';

test('a snippet still gets the agent that it pins, after an upgrade has changed the agent', async () => {
  const server = await startServer();
  onTestFinished(async () => void (await server.stop()));
  const api = apiOf(server);
  const { sha256: current } = (await api.get('/agent')).files.find(({ name }) => name === 'bootwatch-agent');
  const download = (sha256, name = 'bootwatch-agent') => api.call('GET', `/agent/${name}`, { query: { sha256 } });
  expect(hash('sha256', (await download(current)).text)).toBe(current);

  // What was given out then differs from what this server would give out now.
  const earlier = hash('sha256', 'earlier');
  await server.sql(`UPDATE agent_files SET sha256 = '${earlier}', content = 'earlier' WHERE sha256 = '${current}'`);
  expect((await download(earlier)).text).toBe('earlier');
  expect((await download(earlier, 'bootwatch-agent.timer')).status).toBe(404);
  expect((await download(hash('sha256', 'never listed'))).body.detail).toContain('Make a new snippet');
});

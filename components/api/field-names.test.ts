import { expect, onTestFinished, test, vi } from 'vitest';
import { tokenInput } from '@/lib/contract/access';
import { parseOrRefuse } from '@/lib/server/api/query';
import { describeFields } from './field-names';
import { fieldError, send } from './http';

test.each([
  ['expiresAt', 'Expiry'],
  ['bearerToken', 'Bearer token'],
  ['newPassword', 'New password'],
  ['events.3', 'The choice of events'],
  ['binding.labels.scope', 'The label “scope”'],
  ['match.example.com/team.2', 'The label “example.com/team”'],
  ['issues.0.someField', 'Issues some field'],
  ['', 'The request'],
])('the field %j is called %s', (path, name) => {
  expect(describeFields([{ path, message: 'is wrong' }])).toBe(`${name} is wrong.`);
});

test("a refusal reaches a page in its form's words, and each field still finds its own", async () => {
  const body = { name: 'a', role: 'ingest', expiresAt: 7, binding: { labels: { scope: 'prod, region=a' } } };
  vi.stubGlobal('fetch', async () => {
    try {
      return Response.json(parseOrRefuse(tokenInput, body));
    } catch ({ message, fields, status }) {
      return Response.json({ detail: message, ...fields }, { status });
    }
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  const error = await send('POST', '/tokens', body).catch((error) => error);
  expect(error.message).toMatch(/^Expiry must be .*\. The label “scope” must be one value/);
  expect(fieldError(error, 'expiresAt')).toMatch(/^must be/);
});

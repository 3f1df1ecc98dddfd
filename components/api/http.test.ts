import { afterEach, expect, test, vi } from 'vitest';
import { get, getText } from './http';

afterEach(() => vi.unstubAllGlobals());

test.each([get, getText])("%o tells a refusal, a proxy's error and no answer apart", async (read) => {
  const failureAfter = (fetch) => {
    vi.stubGlobal('fetch', fetch);
    return expect(read('/issues')).rejects;
  };
  await failureAfter(async () => Response.json({ detail: 'No.' }, { status: 403 })).toMatchObject({
    status: 403,
    message: 'No.',
  });
  await failureAfter(async () => new Response('<html>', { status: 502 })).toThrow('The server answered 502.');
  await failureAfter(() => Promise.reject(new TypeError())).toMatchObject({ status: 0 });
});

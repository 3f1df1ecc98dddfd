import { STATUS_CODES, type ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Logger } from 'pino';
import { logSparingly } from '@/lib/base/log/sparing';
import { Problem } from '@/lib/contract/problem';
import { isUnavailable } from '@/lib/db/transaction';

const RETRY_AFTER_SECONDS = '2';

export const API_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

export const jsonAnswer = (value: unknown, status = 200) =>
  new Response(JSON.stringify(value), { status, headers: { ...API_HEADERS, 'content-type': 'application/json' } });

/** As `jsonAnswer`, for ingest: making a `Response` and reading it back costs more than storing a report. */
export function sendJson(outgoing: ServerResponse, value: unknown) {
  const text = JSON.stringify(value);
  outgoing
    .writeHead(200, { ...API_HEADERS, 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
    .end(text);
  return RESPONSE_ALREADY_SENT;
}

/** A file to save. Its name is ours, never a user's text. */
export const fileAnswer = (content: string, type: string, fileName: string) =>
  new Response(content, {
    headers: {
      ...API_HEADERS,
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename="${fileName}"`,
    },
  });

export function problemAnswer({ status, message, fields }: Problem, headers: Record<string, string> = {}) {
  return new Response(
    JSON.stringify({ type: 'about:blank', title: STATUS_CODES[status], status, detail: message, ...fields }),
    {
      status,
      headers: {
        ...API_HEADERS,
        'content-type': 'application/problem+json',
        ...(status === 401 && { 'www-authenticate': 'Bearer' }),
        ...((status === 429 || status === 503 || 'isUnderWay' in fields) && { 'retry-after': RETRY_AFTER_SECONDS }),
        ...headers,
      },
    },
  );
}

/** What to tell the caller. Anything that is not theirs to fix is logged, and its details are kept from them. */
export function toProblem(err: unknown, log: Logger, route: string): Problem {
  if (err instanceof Problem) return err;
  if (isUnavailable(err)) {
    logSparingly(log, {
      level: 'warn',
      topic: 'unavailable',
      fields: { err, route },
      message: 'the database is not available',
    });
    return new Problem(503, 'The database is not available. Try again shortly.');
  }
  const key = `${route} ${String(err)}`;
  logSparingly(log, { level: 'error', topic: 'failed', key, fields: { err, route }, message: 'a request failed' });
  return new Problem(500, "Bootwatch failed on this request. The cause is in the server's log.");
}

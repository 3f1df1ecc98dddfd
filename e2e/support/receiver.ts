import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export const aSigningSecret = () => `whsec_${randomBytes(32).toString('base64')}`;

/** A webhook's receiver on loopback. It answers 200 until a test sets `answer`. */
export async function startReceiver(tls?: { cert: string; key: string }) {
  const listener: RequestListener = async (request, response) => {
    const raw = await text(request).catch(() => 'null');
    receiver.requests.push({ path: request.url, headers: request.headers, raw, body: JSON.parse(raw) });
    receiver.answer(response);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as { path?: string; headers: IncomingHttpHeaders; raw: string; body: ReturnType<typeof JSON.parse> }[],
    answer: (response: ServerResponse): unknown => response.end('ok'),
    answerWith(status: number, headers = {}, body = '') {
      receiver.answer = (response) => response.writeHead(status, headers).end(body);
    },
    types: () => receiver.requests.map(({ body }) => body.type),
    close() {
      server.close().closeAllConnections();
    },
  };
  return receiver;
}

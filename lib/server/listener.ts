import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { answerProblem, answerText } from './answers';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

// Longer than the 60 seconds for which load balancers keep an idle connection, so that they close it first.
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 20_000;

export const pathOf = ({ url = '/' }: IncomingMessage) => url.split('?', 1)[0] ?? url;

/** Takes the port at once, and answers 503 until it is given a handler. */
export async function listen(
  { host, port, publicUrl }: { host: string; port: number; publicUrl?: string },
  log: Logger,
) {
  let handler: Handler = (_, response) => answerProblem(response, 503, 'Bootwatch is starting.');
  const overTls = publicUrl?.startsWith('https:');
  let inFlight = 0;
  const sockets = new Set<Socket>();

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, async (request, response) => {
    inFlight++;
    response.on('close', () => inFlight--);
    response.setHeader('x-content-type-options', 'nosniff');
    if (overTls) response.setHeader('strict-transport-security', 'max-age=31536000');
    if (!server.listening) response.setHeader('connection', 'close');
    try {
      if (pathOf(request) === '/healthz') answerText(response, 200, 'ok');
      else await handler(request, response);
    } catch (err) {
      log.error({ err, path: pathOf(request) }, 'a request failed');
      if (response.headersSent) response.destroy();
      else answerProblem(response, 500, "Something went wrong. The server's log has the cause.");
    }
  });

  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));

  await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
    throw new Error(
      cause.code === 'EADDRINUSE'
        ? `Port ${port} on ${host} is already in use. Stop what uses it, or set PORT to another.`
        : `Cannot listen on ${host}, port ${port} (${cause.code}). Check BOOTWATCH_HOST and PORT.`,
      { cause },
    );
  });

  const bound = server.address() as AddressInfo;
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return {
    server,
    url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${bound.port}`,
    answerWith(next: Handler) {
      handler = next;
    },
    /** Stops accepting, and waits for the requests in flight. */
    async drain() {
      if (!server.listening) return;
      server.close();
      const deadline = performance.now() + DRAIN_MS;
      while (inFlight > 0 && performance.now() < deadline) await sleep(20);
      // Node would wait for a WebSocket, and for a connection that a browser opened ahead and never used.
      for (const socket of sockets) socket.destroy();
    },
  };
}

export type Listener = Awaited<ReturnType<typeof listen>>;

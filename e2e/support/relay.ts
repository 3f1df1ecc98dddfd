import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP relay to a loopback port, which a test can break as a network fault would. */
export async function startRelay(targetPort: number) {
  const sockets = new Set<Socket>();
  let state: 'open' | 'cut' | 'hung' = 'open';
  let bytesSent = 0;
  const keep = (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket)));
  const server = createServer((near) => {
    if (state === 'cut') return void near.destroy();
    if (state === 'hung') return void keep(near.on('error', () => {}).resume());
    const far = connect(targetPort, '127.0.0.1');
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ] as const) {
      keep(socket.on('error', () => other.destroy()));
      socket.pipe(other);
    }
    near.on('data', ({ length }) => (bytesSent += length));
  });
  const listen = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = server.address() as AddressInfo;

  function cut() {
    state = 'cut';
    for (const socket of sockets) socket.destroy();
  }
  function close() {
    cut();
    server.close();
  }
  function strand() {
    for (const socket of sockets) socket.unpipe().resume();
  }
  return {
    port,
    /** What clients have sent through it so far. */
    bytesSent: () => bytesSent,
    /** Closes every connection, and each new one as it arrives. */
    cut,
    /** Stops listening, so that new connections are refused. */
    close,
    /** Loses all that the present connections send, for good, and tells neither end. New connections work. */
    strand,
    /** Strands the present connections, and answers no new one. */
    hang() {
      state = 'hung';
      strand();
    },
    async mend() {
      state = 'open';
      if (!server.listening) await listen(port);
    },
  };
}

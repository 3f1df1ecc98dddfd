// Preloaded into the server for the churn run. A line on its socket sets how far the clock is from the real one.
import { createServer } from 'node:net';
import { isMainThread } from 'node:worker_threads';

const realNow = Date.now;
let offset = Number(process.env.CLOCK_OFFSET);
Date.now = () => realNow() + offset;

if (isMainThread) {
  createServer((socket) =>
    socket.once('data', (line) => {
      offset = Number(line);
      socket.end();
    }),
  )
    .listen(process.env.CLOCK_SOCKET)
    .unref();
}

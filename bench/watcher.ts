// The watcher on a real API server, beside the client library's own informer on the same objects.
// Usage: npm run bench:watcher -- [fight [MACHINE_SETS] | discovery [OBJECTS] [MINUTES]]
import { cpus, loadavg } from 'node:os';
import { startKubernetes } from '@/e2e/support/kubernetes';
import { startServer } from '@/e2e/support/server';
import { measureDiscovery } from './watcher/discovery';
import { measureFight } from './watcher/fight';

const [part, ...sizes] = process.argv.slice(2);
const parts = Object.entries({ fight: measureFight, discovery: measureDiscovery });
const chosen = parts.filter(([name]) => !part || name === part);
if (chosen.length === 0) throw new Error('The first argument must be "fight" or "discovery".');

for (const [, measure] of chosen) {
  const server = await startServer();
  try {
    const kube = await startKubernetes();
    await measure(kube, server, ...sizes.map(Number)).finally(kube.stop);
  } finally {
    await server.stop();
  }
}
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}.`);

import { readFile } from 'node:fs/promises';
import { createClient } from '@/lib/senders/client';
import { checkedIdentity, loadKubeconfig, planIn, runWatcher } from '@/lib/senders/watcher';
import { connectionSettings } from './connection';
import { EXIT } from './exit-codes';
import { labelsOf } from './import-options';

export interface WatchFlags {
  subject: string;
  name?: string;
  label?: string[];
  config?: string;
  kubeconfig?: string;
  context?: string;
  interval: string;
}

/** Short enough for a last report to fit in a pod's grace period. */
const SEND_TIMEOUT_MS = 20_000;

async function readPlan(file: string | undefined) {
  try {
    return planIn(file === undefined ? undefined : await readFile(file));
  } catch (error) {
    throw new Error(`${file}: ${(error as Error).message}`, { cause: error });
  }
}

export async function watchCluster({ subject, name, label, config, interval, ...cluster }: WatchFlags): Promise<never> {
  const intervalSeconds = Number(interval);
  if (!(intervalSeconds >= 1 && intervalSeconds <= 3600)) throw new Error('--interval must be from 1 to 3600 seconds.');
  const labels = labelsOf(label);

  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  await runWatcher({
    plan: await readPlan(config),
    identity: checkedIdentity({ subject, name, labels }),
    // The watcher retries by itself, with whatever has happened since.
    client: createClient({ ...connectionSettings(), retries: 0, timeoutMs: SEND_TIMEOUT_MS }),
    kubeconfig: loadKubeconfig(cluster),
    intervalSeconds,
    signal: stopping.signal,
    log: (line) => console.log(line),
  });
  // The library cannot call off a connection that is still being made.
  process.exit(EXIT.ok);
}

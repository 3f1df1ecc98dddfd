import { setMaxListeners } from 'node:events';
import type { KubeConfig } from '@kubernetes/client-node';
import { controllerReport } from '@/lib/contract/report/controller';
import { describeIssue } from '@/lib/contract/report/errors';
import { followAllKinds } from './all-kinds';
import type { WatchPlan } from './config';
import { createKubeApi } from './kube-api';
import { Observer } from './observer';
import { Reporter, type ReporterOptions } from './reporter';

export { planIn } from './config';
export { loadKubeconfig } from './kubeconfig';

/** Refuses at the start what would have every report rejected. */
export function checkedIdentity(identity: ReporterOptions['identity']) {
  const [issue] =
    controllerReport.pick({ subject: true, name: true, labels: true }).safeParse(identity).error?.issues ?? [];
  if (!issue) return identity;
  const { path, message } = describeIssue(issue);
  throw new Error(`"${path}" ${message}.`);
}

interface WatcherOptions extends ReporterOptions {
  kubeconfig: KubeConfig;
  plan: WatchPlan;
  /** Stops it, after one last try at delivering what it holds. */
  signal: AbortSignal;
}

export async function runWatcher({ kubeconfig, plan, signal, ...reporting }: WatcherOptions) {
  const reading = new AbortController();
  setMaxListeners(0, reading.signal);
  const { log } = reporting;
  const intervalMs = reporting.intervalSeconds * 1000;
  const api = createKubeApi(kubeconfig, reading.signal);
  const observer = new Observer(plan.selections, api, log);
  const sources = observer.sources.map((source) => source.run(reading.signal, intervalMs));
  if (plan.allKinds) sources.push(followAllKinds(observer, api, { signal: reading.signal, intervalMs, log }));
  try {
    await new Reporter(observer, reporting).run(signal);
  } finally {
    reading.abort();
    await Promise.all(sources);
  }
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { proxyUrlFor } from '@/lib/base/proxy';

interface KubeconfigOptions {
  /** Files to merge, as in `KUBECONFIG`. */
  kubeconfig?: string;
  context?: string;
}

/** Unlike the library's own default, this never falls back to a server that nobody named. */
export function chooseKubeconfig(
  given: string | undefined,
  env: NodeJS.ProcessEnv,
  home: string,
): string[] | 'in-cluster' {
  const files = (given || env.KUBECONFIG)?.split(delimiter).filter(Boolean) ?? [];
  if (files.length > 0) return files;
  if (env.KUBERNETES_SERVICE_HOST) return 'in-cluster';
  const usual = join(home, '.kube', 'config');
  if (existsSync(usual)) return [usual];
  throw new Error('There is no cluster to watch. Give --kubeconfig, set KUBECONFIG, or run in a pod.');
}

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
    return config;
  } catch (error) {
    // The parser's message quotes the file, tokens and all.
    const { code, mark } = error as { code?: string; mark?: { line: number } };
    const cause = code ?? (mark ? `line ${mark.line + 1} is not valid YAML` : 'it lacks a name, server or cluster');
    throw new Error(`Cannot read the kubeconfig ${file}: ${cause}.`);
  }
}

export function loadKubeconfig({ kubeconfig, context }: KubeconfigOptions): KubeConfig {
  const source = chooseKubeconfig(kubeconfig, process.env, homedir());
  const config = new KubeConfig();
  if (source === 'in-cluster') config.loadFromCluster();
  else {
    // As in kubectl, the first file to define a name wins.
    const parts = source.map(readKubeconfig);
    config.loadFromOptions({
      clusters: parts.flatMap(({ clusters }) => clusters),
      users: parts.flatMap(({ users }) => users),
      contexts: parts.flatMap(({ contexts }) => contexts),
      currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext ?? '',
    });
  }
  if (context) config.setCurrentContext(context);
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const name = config.getCurrentContext();
    throw new Error(
      name
        ? `The kubeconfig has no cluster for the context ${name}.`
        : 'The kubeconfig has no current context. Give --context.',
    );
  }
  // A pod's proxy is for the way out of the cluster, and cannot reach the API server's inner address.
  if (source !== 'in-cluster' && !cluster.proxyUrl && URL.canParse(cluster.server))
    Object.assign(cluster, { proxyUrl: proxyUrlFor(new URL(cluster.server), process.env) });
  return config;
}

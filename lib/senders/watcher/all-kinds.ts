import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf } from '@/lib/formats/kubernetes/object';
import type { Selection } from './config';
import { listKinds } from './kinds';
import type { KubeApi } from './kube-api';
import type { Observer } from './observer';
import { hasStatus, reasonOf, type Source } from './source';

const INTERVALS_BETWEEN_LISTINGS = 5;

const idOf = ({ apiVersion, kind }: Selection) => `${groupOf(apiVersion)}/${kind}`.toLowerCase();

/** Gives the observer a source for each kind that the cluster serves, as kinds come and go, until it is stopped. */
export async function followAllKinds(
  observer: Observer,
  api: KubeApi,
  { signal, intervalMs, log }: { signal: AbortSignal; intervalMs: number; log(line: string): void },
) {
  const everywhere = observer.sources.filter(({ selection }) => selection.isOptional);
  const covered = new Set(everywhere.map(({ selection }) => idOf(selection)));
  const added = new Map<string, { source: Source; stop: AbortController }>();
  let lastComplaint = '';
  function complain(line: string) {
    if (line && line !== lastComplaint) log(line);
    lastComplaint = line;
  }

  async function refresh() {
    const { kinds, unread } = await listKinds(api);
    complain(unread.length > 0 ? `Skipping the kinds of ${unread.join(', ')}: the cluster does not answer.` : '');
    for (const [id, { source, stop }] of added) {
      // The kind is gone, or now has another version.
      if (!hasStatus(source.problem, 404)) continue;
      stop.abort();
      observer.remove(source);
      added.delete(id);
    }
    for (const selection of kinds) {
      if (signal.aborted || covered.has(idOf(selection)) || added.has(idOf(selection))) continue;
      const [source, stop] = [observer.add(selection), new AbortController()];
      added.set(idOf(selection), { source, stop });
      void source.run(stop.signal, intervalMs);
    }
  }

  signal.addEventListener('abort', () => added.forEach(({ stop }) => stop.abort()));
  observer.kindsAre('awaited');
  while (!signal.aborted) {
    const problem = await refresh().then(
      () => undefined,
      (error: unknown) => `Cannot list the cluster's kinds: ${reasonOf(error)}.`,
    );
    if (problem && !signal.aborted) complain(problem);
    observer.kindsAre('listed', problem);
    await sleep(intervalMs * (problem ? 1 : INTERVALS_BETWEEN_LISTINGS), undefined, { signal }).catch(() => undefined);
  }
}

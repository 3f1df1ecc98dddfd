import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { json } from 'node:stream/consumers';
import { type KubeConfig, Watch } from '@kubernetes/client-node';
import { textAt } from '@/lib/formats/kubernetes/path';

type Query = Record<string, string | number | boolean | undefined>;

const REQUEST_TIMEOUT_MS = 30_000;
/** The server ends a watch after this long, so one that outlives it is on a dead connection. */
const WATCH_SECONDS = 60;
const WATCH_GRACE_MS = 15_000;

/** The API server answered with an error. */
export class KubeError extends Error {
  constructor(
    readonly status: number,
    message = http.STATUS_CODES[status],
  ) {
    super(`${message} (HTTP ${status})`);
  }
}

export interface WatchHandlers {
  onOpen(): void;
  onEvent(type: string, object: unknown): void;
}

/** The two things that the watcher does to a cluster, both reads. */
export interface KubeApi {
  /** The namespace of the kubeconfig's context, or of the pod. */
  namespace?: string;
  get(path: string, query?: Query): Promise<unknown>;
  /** Resolves when the server ends the stream. */
  watch(path: string, query: Query, handlers: WatchHandlers): Promise<void>;
}

export function createKubeApi(config: KubeConfig, signal: AbortSignal): KubeApi {
  const server = config.getCurrentCluster()?.server ?? '';

  // The library's typed lists rename and convert fields, which would then differ from the same object in a watch.
  async function get(path: string, query: Query = {}) {
    const url = new URL(server + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.protocol === 'http:' ? http : https).get(
        url,
        { ...options, signal, timeout: REQUEST_TIMEOUT_MS },
        resolve,
      );
      request.on('error', reject).on('timeout', () => request.destroy(new Error('no answer in time')));
    });
    if (response.statusCode === 200) return json(response);
    const status = await json(response).catch(() => undefined);
    throw new KubeError(response.statusCode ?? 0, textAt(status, 'message'));
  }

  function watch(path: string, query: Query, { onOpen, onEvent }: WatchHandlers) {
    return new Promise<void>((resolve, reject) => {
      let isOver = false;
      let connection: AbortController | undefined;
      function end(error?: unknown) {
        isOver = true;
        clearTimeout(deadline);
        signal.removeEventListener('abort', stop);
        const status = (error as { statusCode?: number } | undefined)?.statusCode;
        if (error) reject(status ? new KubeError(status) : error);
        else resolve();
        connection?.abort();
      }
      const stop = () => end();
      const deadline = setTimeout(
        () => end(new Error('the connection went silent')),
        WATCH_SECONDS * 1000 + WATCH_GRACE_MS,
      );
      signal.addEventListener('abort', stop);

      // The library swallows what a handler throws, which would skip the event unnoticed.
      function handle(type: string, object: unknown) {
        try {
          if (type === 'ERROR') throw new KubeError(Number(textAt(object, 'code')), textAt(object, 'message'));
          if (!isOver) onEvent(type, object);
        } catch (error) {
          end(error);
        }
      }
      new Watch(config)
        .watch(path, { ...query, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS }, handle, end)
        .then((controller) => {
          connection = controller;
          if (isOver) controller.abort();
          else onOpen();
        })
        .catch(end);
    });
  }

  return { get, watch, namespace: config.getContextObject(config.getCurrentContext())?.namespace };
}

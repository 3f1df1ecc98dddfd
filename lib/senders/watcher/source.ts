import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_BACKOFF, retryDelayMs } from '@/lib/base/retry';
import { plural } from '@/lib/base/text/wording';
import type { ControllerGap } from '@/lib/contract/report/controller';
import { groupOf, type KubeObject, kubeObject, resourceName, typeName } from '@/lib/formats/kubernetes/object';
import { listAt, textAt } from '@/lib/formats/kubernetes/path';
import type { Selection } from './config';
import { apiPathOf } from './kinds';
import { type KubeApi, KubeError } from './kube-api';

/** A page is held whole, and one of these objects can be a megabyte. */
const pageSizeOf = (plural: string) => (/^(customresourcedefinitions|configmaps)$/.test(plural) ? 20 : 100);
/** An optional kind is asked for less often, since each refusal is a line in the cluster's audit log. */
const OPTIONAL_RECHECK_INTERVALS = 10;
const BACKOFF = { ...DEFAULT_BACKOFF, maxMs: 10_000 };
/** A watch that lasted this long was healthy: the next starts at once, and the backoff starts over. */
const HEALTHY_MS = 10_000;
/** A resumed watch is trusted once it has had this long to catch up, or to say that it cannot. */
const CATCH_UP_MS = 1000;
const GAPS_BY_OBJECT = 5;

interface SourceListener {
  onObject(object: KubeObject, resource: string): void;
  onDeleted(resource: string): void;
  onGap(gap: ControllerGap): void;
  /** The source has become current, absent or broken. */
  onStatus(): void;
  log(line: string): void;
}

interface Endpoint {
  path: string;
  kind: string;
  plural: string;
  /** The first parts of its objects' names. */
  prefix: string;
}

/** An error's message, or its code if it has none. */
export const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message || ((error as NodeJS.ErrnoException).code ?? error.name) : String(error);

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof KubeError && statuses.includes(error.status);

/** Lists and watches one selection until it is stopped, and tracks whether its view is up to date. */
export class Source {
  status: 'starting' | 'current' | 'absent' | 'broken' = 'starting';
  problem?: unknown;
  private readonly versions = new Map<string, string | null | undefined>();
  private endpoint?: Endpoint;
  /** Where an optional kind is looked for once it has been refused for the whole cluster. */
  private ownNamespace?: string;
  private position?: string;
  /** No event before this time was missed. Undefined before the first list. */
  private completeUntil?: number;

  constructor(
    readonly selection: Selection,
    private readonly api: KubeApi,
    private readonly listener: SourceListener,
  ) {}

  get title() {
    const { kind, name, namespace = this.ownNamespace } = this.selection;
    return [kind, name, namespace && `in ${namespace}`].filter(Boolean).join(' ');
  }

  get hasObjects() {
    return this.versions.size > 0;
  }

  /** The objects that it follows, as resources or their first parts. */
  get scope(): string[] {
    return this.selection.name || !this.endpoint ? [...this.versions.keys()] : [this.endpoint.prefix];
  }

  async run(signal: AbortSignal, intervalMs: number) {
    const { isOptional } = this.selection;
    const recheckMs = intervalMs * (isOptional ? OPTIONAL_RECHECK_INTERVALS : 1);
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = Date.now();
      try {
        const endpoint = (this.endpoint ??= await this.discover());
        if (this.position === undefined) await this.list(endpoint);
        await this.watch(endpoint);
      } catch (error) {
        if (signal.aborted) return;
        const isNotAllowed = isOptional === true && !this.hasObjects && hasStatus(error, 403, 405);
        if (isNotAllowed) {
          this.ownNamespace = this.ownNamespace ? undefined : this.api.namespace;
          [this.endpoint, this.position] = [undefined, undefined];
          if (this.ownNamespace) continue;
        }
        // 410 is a version that has expired, and 504 one that a restored etcd has not reached.
        if (hasStatus(error, 404, 410, 504)) [this.endpoint, this.position] = [undefined, undefined];
        // A 404 for a kind that had objects more likely means that the API server is still starting.
        this.become(isNotAllowed || (hasStatus(error, 404) && !this.hasObjects) ? 'absent' : 'broken', error);
      }
      if (Date.now() - startedAt > HEALTHY_MS) failures = 0;
      else {
        failures++;
        const waitMs = this.status === 'absent' ? recheckMs : retryDelayMs(failures, BACKOFF);
        await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private become(status: Source['status'], problem?: unknown) {
    const isSame = status === this.status && (status !== 'broken' || reasonOf(problem) === reasonOf(this.problem));
    this.problem = problem;
    if (isSame) return;
    this.status = status;
    const { title, listener } = this;
    if (status === 'current') listener.log(`Watching ${title}: ${plural(this.versions.size, 'object')}.`);
    else if (status === 'absent' && !hasStatus(problem, 404))
      listener.log(`Skipping ${title}: the account may not list and watch it.`);
    else if (status === 'absent') {
      const { isOptional, apiVersion } = this.selection;
      if (!isOptional) listener.log(`Skipping ${title}: the cluster has no such kind in ${apiVersion}.`);
    } else if (hasStatus(problem, 410)) listener.log(`Listing ${title} again: ${reasonOf(problem)}`);
    else listener.log(`Cannot watch ${title}, and will keep trying: ${reasonOf(problem)}`);
    listener.onStatus();
  }

  private async discover(): Promise<Endpoint> {
    const { apiVersion, kind, namespace = this.ownNamespace } = this.selection;
    const root = apiPathOf(apiVersion);
    const type = listAt(await this.api.get(root), 'resources').find(
      (each) => textAt(each, 'kind')?.toLowerCase() === kind.toLowerCase() && !textAt(each, 'name')?.includes('/'),
    );
    const name = textAt(type, 'name');
    if (!name) throw new KubeError(404);
    const isScoped = namespace && textAt(type, 'namespaced') === 'true';
    const plural = typeName(name, groupOf(apiVersion));
    return {
      path: `${root}${isScoped ? `/namespaces/${namespace}` : ''}/${name}`,
      kind: textAt(type, 'kind') ?? kind,
      plural,
      prefix: isScoped ? `${plural}/${namespace}` : plural,
    };
  }

  private get fieldSelector() {
    return this.selection.name && `metadata.name=${this.selection.name}`;
  }

  private read(item: unknown, { kind, plural }: Endpoint) {
    const object = kubeObject.parse({ ...(item as object), apiVersion: this.selection.apiVersion, kind });
    return { object, resource: resourceName(plural, object.metadata) };
  }

  /** Whether the version is new. */
  private accept(object: KubeObject, resource: string): boolean {
    if (this.versions.get(resource) === object.metadata.resourceVersion) return false;
    this.listener.onObject(object, resource);
    this.versions.set(resource, object.metadata.resourceVersion);
    return true;
  }

  private remove(resource: string) {
    this.versions.delete(resource);
    this.listener.onDeleted(resource);
  }

  private async list(endpoint: Endpoint) {
    const missing = new Set(this.versions.keys());
    const changed: string[] = [];
    let page: unknown;
    try {
      do {
        const query = {
          fieldSelector: this.fieldSelector,
          limit: pageSizeOf(endpoint.plural),
          continue: textAt(page, 'metadata', 'continue'),
        };
        page = await this.api.get(endpoint.path, query);
        for (const { object, resource } of listAt(page, 'items').map((item) => this.read(item, endpoint))) {
          missing.delete(resource);
          if (this.accept(object, resource)) changed.push(resource);
        }
      } while (textAt(page, 'metadata', 'continue'));
    } finally {
      this.noteGap(changed.length > GAPS_BY_OBJECT ? [endpoint.plural] : changed);
    }
    for (const resource of missing) this.remove(resource);
    this.position = textAt(page, 'metadata', 'resourceVersion');
    this.completeUntil = Date.now();
    this.become('current');
  }

  /** An object whose version is the same after a break has missed nothing. */
  private noteGap(resources: string[]) {
    if (this.completeUntil === undefined) return;
    const [from, to] = [new Date(this.completeUntil).toISOString(), new Date().toISOString()];
    for (const resource of resources) this.listener.onGap({ from, to, resource, reason: 'The watch broke off' });
  }

  private async watch(endpoint: Endpoint) {
    let catchUp: NodeJS.Timeout | undefined;
    const query = { fieldSelector: this.fieldSelector, resourceVersion: this.position };
    try {
      await this.api.watch(endpoint.path, query, {
        onOpen: () => (catchUp = setTimeout(() => this.become('current'), CATCH_UP_MS)),
        onEvent: (type, item) => {
          if (type !== 'BOOKMARK') {
            const { object, resource } = this.read(item, endpoint);
            this.accept(object, resource);
            if (type === 'DELETED') this.remove(resource);
          }
          this.position = textAt(item, 'metadata', 'resourceVersion') ?? this.position;
          this.completeUntil = Date.now();
        },
      });
    } finally {
      clearTimeout(catchUp);
    }
  }
}

import { groupBy } from '@/lib/base/group-by';
import { MAX_AUTOSCALERS, MAX_SHARED_TARGETS, type SharedTarget } from '@/lib/contract/report/controller';
import { fitted, groupOf, isKind, type KubeObject, pluralOf, resourceName } from './object';
import { textAt } from './path';

/** Which workload each HorizontalPodAutoscaler scales. */
export class Autoscalers {
  private readonly targets = new Map<string, string>();

  /** Returns whether its target is new. */
  observe(object: KubeObject, resource: string): boolean {
    if (!isKind(object, 'autoscaling', 'HorizontalPodAutoscaler')) return false;
    const [apiVersion = '', kind, name] = ['apiVersion', 'kind', 'name'].map((part) =>
      textAt(object, 'spec', 'scaleTargetRef', part),
    );
    if (!kind || !name) return this.forget(resource);
    const { namespace } = object.metadata;
    const target = fitted(resourceName(pluralOf(kind), { namespace, name }, groupOf(apiVersion)), 400);
    const isNew = this.targets.get(resource) !== target;
    this.targets.set(resource, target);
    return isNew;
  }

  forget = (resource: string) => this.targets.delete(resource);

  sharedTargets(): SharedTarget[] {
    return [...groupBy([...this.targets], ([, target]) => target)]
      .filter(([, entries]) => entries.length > 1)
      .slice(0, MAX_SHARED_TARGETS)
      .map(([resource, entries]) => ({
        resource,
        autoscalers: entries
          .map(([name]) => name)
          .sort()
          .slice(0, MAX_AUTOSCALERS),
      }));
  }
}

import { BOOT_IMAGE, UNKNOWN_ACTOR } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';

/** Matched against field managers, accounts and user agents. The first match counts. */
const KNOWN_ACTORS = [
  ['boot-image-controller', /machine-config-controller/],
  ['keda', /keda/],
  ['autoscaler', /autoscaler|^kube-controller-manager$/],
  ['ca-injector', /cainjector|service-ca|pilot-discovery|istiod|certgen/],
  ['argo-cd', /argocd|openshift-gitops/],
  ['flux-helm', /helm-controller/],
  ['flux', /kustomize-controller|flux-system/],
  ['helm', /^helm(\.exe)?$/],
  ['acm-policy', /config-policy-controller|governance-policy/],
  ['terraform', /terraform|hashicorp|tofu/],
  ['person', /^(kubectl|oc)(-|\.exe|$)|^mozilla$/],
] as const;

export type ActorKind = (typeof KNOWN_ACTORS)[number][0] | 'unknown' | 'other';

type Fight = Pick<HotLoopEvidence, 'field' | 'actors' | 'writes' | 'target'>;

export const isReplicaCount = (field: string) => /replicas$/i.test(field);

export const isAutoscaler = (kind: ActorKind) => kind === 'autoscaler' || kind === 'keda';

/** The kinds of actor that a field belongs to, the strongest claim first. KEDA leaves the count to its own HPA. */
function ownersOf(field: string): ActorKind[] {
  if (field === BOOT_IMAGE) return ['boot-image-controller'];
  if (isReplicaCount(field)) return ['autoscaler', 'keda'];
  return field.endsWith('caBundle') ? ['ca-injector'] : [];
}

export function kindOfActor(actor: string, writes: { actor: string; client?: string | null }[]): ActorKind {
  if (actor === UNKNOWN_ACTOR) return 'unknown';
  const client = writes.findLast((write) => write.actor === actor)?.client;
  const names = (client ? [actor, client] : [actor]).map((name) => name.toLowerCase());
  return KNOWN_ACTORS.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0] ?? 'other';
}

/**
 * The actors other than the field's own controller: the one known to own it, or else the one that writes its target,
 * or else the one that puts it back when it is removed. All of them, where nothing tells.
 */
export function rivalsIn({ field, actors, writes, target }: Fight): string[] {
  const kinds = actors.map((actor) => kindOfActor(actor, writes));
  const owner = ownersOf(field).find((kind) => kinds.includes(kind));
  const lastValueOf = (actor: string) => writes.findLast((write) => write.actor === actor)?.to;
  if (owner) {
    // Beside a third party, KEDA and its HPA are on one side.
    const hasOutsider = isAutoscaler(owner) && !kinds.every(isAutoscaler);
    const isOwner = (kind: ActorKind) => (hasOutsider ? isAutoscaler(kind) : kind === owner);
    const others = actors.filter((actor) => !isOwner(kindOfActor(actor, writes)));
    // Two of the owner's kind are each other's rivals.
    if (others.length > 0 || actors.length < 2) return others;
  }
  if (target !== null) return actors.filter((actor) => lastValueOf(actor) !== target);
  const removers = actors.filter((actor) => lastValueOf(actor) === null);
  return removers.length > 0 ? removers : actors;
}

import { tryJson } from '@/lib/base/text/try-json';
import { conditionKey, hotLoopsNamedBy } from '@/lib/checks/controller/conditions';
import { isBefore419 } from '@/lib/checks/controller/opt-out';
import type { ClusterFacts, ControllerCondition } from '@/lib/contract/report/controller';
import type { MachineSetTraits } from './boot-image';
import { conditionOf, degradedConditions, upgradeableConditions } from './conditions';
import { type Enrolment, enrolmentIn, isEnrolled, touchedAtOf } from './enrolment';
import { type ImageHistory, intentOf, type Surroundings } from './intent';
import { fitted, isKind, type KubeObject } from './object';
import { textAt } from './path';

export const STREAM_CONFIG_MAP = 'coreos-bootimages';

/** What holds for a whole cluster: its version, its target images, who is enrolled, and its operators' conditions. */
export class ClusterView {
  private version?: string;
  private isUpgrading?: boolean;
  private stream?: Surroundings['stream'];
  private enrolment?: Enrolment;
  private readonly standing = new Map<string, ControllerCondition[]>();
  /** Unsent conditions that named a hot loop. They are kept, since one for the control plane lasts only a moment. */
  private readonly undelivered = new Map<string, ControllerCondition>();

  constructor(private readonly now: () => number = Date.now) {}

  observe(object: KubeObject, resource: string) {
    const { name } = object.metadata;
    const conditions = degradedConditions(object, resource);
    if (isKind(object, '', 'ConfigMap') && name === STREAM_CONFIG_MAP) {
      this.stream = { images: tryJson(textAt(object, 'data', 'stream') ?? ''), changedAt: touchedAtOf(object) };
    } else if (isKind(object, 'operator.openshift.io', 'MachineConfiguration') && name === 'cluster') {
      this.enrolment = enrolmentIn(object);
    } else if (isKind(object, 'config.openshift.io', 'ClusterOperator') && name === 'machine-config') {
      const version = textAt(object, 'status', 'versions', { key: 'name', value: 'operator' }, 'version');
      this.version = fitted(version ?? '', 64) || this.version;
      const progressing = textAt(conditionOf(object, 'Progressing'), 'status');
      this.isUpgrading = progressing === undefined ? undefined : progressing === 'True';
      conditions.push(...upgradeableConditions(object, resource));
    }

    const earlier = new Set(this.standing.get(resource)?.map(({ message }) => message));
    for (const condition of conditions.filter((each) => !earlier.has(each.message))) {
      if (hotLoopsNamedBy(condition).length > 0) this.undelivered.set(conditionKey(condition), condition);
    }
    if (conditions.length > 0) this.standing.set(resource, conditions);
    else this.standing.delete(resource);
  }

  forget(resource: string) {
    this.standing.delete(resource);
    if (resource === 'machineconfigurations/cluster') this.enrolment = undefined;
    if (resource.startsWith('configmaps/')) this.stream = undefined;
  }

  facts(): ClusterFacts | undefined {
    const { version, enrolment, isUpgrading } = this;
    const ofOperator = version ? { version, ...(isUpgrading !== undefined && { isUpgrading }) } : undefined;
    if (!enrolment) return ofOperator;
    const areManagersKnown = enrolment.source !== 'none' || isBefore419(version);
    return {
      ...ofOperator,
      ...(areManagersKnown && { machineManagers: enrolment.managers }),
      skewMode: enrolment.skewMode,
    };
  }

  /** Oldest first: unsent conditions that have since been replaced, then the current ones. */
  conditions(): ControllerCondition[] {
    // The operator does not check the skew while the controller is busy, and calls the cluster upgradeable meanwhile.
    const isUnchecked = ({ type, status }: ControllerCondition) =>
      type === 'Upgradeable' && status === 'True' && this.enrolment?.controller.isBusy;
    const standing = [...this.standing.values()].flat().filter((condition) => !isUnchecked(condition));
    const messages = new Set(standing.map(({ message }) => message));
    return [...[...this.undelivered.values()].filter(({ message }) => !messages.has(message)), ...standing];
  }

  /** Call with conditions that have been delivered. */
  acknowledge(delivered: ControllerCondition[]) {
    for (const condition of delivered) {
      const key = conditionKey(condition);
      if (this.undelivered.get(key)?.message === condition.message) this.undelivered.delete(key);
    }
  }

  isManaged(machineSet: { plural: string; labels: unknown }): boolean | undefined {
    return this.enrolment && isEnrolled(this.enrolment, this.version, machineSet);
  }

  intentOf(traits: MachineSetTraits, value: string | null, history: ImageHistory = { replaced: [] }) {
    const { version, stream, enrolment } = this;
    return intentOf({ traits, value, history }, { now: this.now(), version, stream, enrolment });
  }
}

import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/lib/base/time';
import {
  BOOT_IMAGE,
  type ClusterFacts,
  type ControllerCondition,
  type ControllerReport,
} from '@/lib/contract/report/controller';
import type { Labels } from '@/lib/contract/report/labels';
import type { Ago } from './fleet';
import { ami, machineSet, openShift } from './machine-sets';

interface Side {
  actor: string;
  value: string | number;
}

/** The rival writes first, and the two take turns. */
interface Fight {
  cluster: string;
  labels: Labels;
  facts?: ClusterFacts;
  resource: string;
  field: string;
  owner: Side;
  rival: Side;
  writes: number;
  beganAgoMs: number;
  roundMs: number;
  /** When the watcher was away for five minutes. */
  gapAgoMs?: number;
  ending?: Pick<ControllerReport, 'conditions' | 'cluster'> & { managed?: boolean };
}

const BOOT_IMAGE_CONTROLLER = 'machine-config-controller';
const REVERT_MS = 40_000;

const refusal = (name: string): ControllerCondition => ({
  resource: 'machineconfigurations/cluster',
  type: 'BootImageUpdateDegraded',
  status: 'True',
  reason: 'MAPIMachineSetUpdated',
  message:
    '1 Degraded MAPI MachineSets | 0 Degraded CAPI MachineSets | 0 CAPI MachineDeployments | Error(s): ' +
    `error syncing MAPI MachineSet ${name}: refusing to reconcile machineset ${name}, hot loop detected.`,
});

const bootImageFight = (region: string, set: string, rival: string, scope = 'prod') => ({
  labels: { scope, platform: 'aws', region },
  facts: openShift('4.20.4', ['machinesets']),
  ...machineSet(set),
  owner: { actor: BOOT_IMAGE_CONTROLLER, value: ami(`${region}/new`) },
  rival: { actor: rival, value: ami(`${region}/old`) },
});

const FIGHTS: Fight[] = [
  {
    cluster: 'prod-east',
    ...bootImageFight('us-east-1', 'worker-us-east-1a', 'argocd-controller'),
    writes: 7,
    beganAgoMs: 9 * HOUR_MS,
    roundMs: 50 * MINUTE_MS,
    ending: { conditions: [refusal('worker-us-east-1a')] },
  },
  {
    cluster: 'prod-europe',
    ...bootImageFight('eu-west-1', 'worker-eu-west-1b', 'config-policy-controller'),
    facts: openShift('4.22.1', ['machinesets', 'controlplanemachinesets'], 'Automatic'),
    writes: 6,
    beganAgoMs: 100 * MINUTE_MS,
    roundMs: 40 * MINUTE_MS,
    gapAgoMs: 45 * MINUTE_MS,
  },
  {
    cluster: 'staging-east',
    ...bootImageFight('us-east-1', 'infra-us-east-1c', 'Terraform', 'staging'),
    writes: 6,
    beganAgoMs: 17 * DAY_MS,
    roundMs: 3 * HOUR_MS,
    ending: { managed: false, cluster: openShift('4.20.4', ['machinesets'], undefined, 'None') },
  },
  {
    cluster: 'prod-central',
    labels: { scope: 'prod', platform: 'gcp', region: 'us-central1' },
    resource: 'deployments/shop/checkout',
    field: 'spec.replicas',
    owner: { actor: 'kube-controller-manager', value: 12 },
    rival: { actor: 'kustomize-controller', value: 3 },
    writes: 18,
    beganAgoMs: 90 * MINUTE_MS,
    roundMs: 10 * MINUTE_MS,
  },
];

/** A report for each write, as a watcher sends them, then one of how things stand. */
function reportsOf(fight: Fight, ago: Ago): ControllerReport[] {
  const { cluster, labels, resource, field, owner, rival, ending, gapAgoMs } = fight;
  const isBootImage = field === BOOT_IMAGE;
  const envelope = {
    kind: 'controller' as const,
    subject: cluster,
    labels,
    cluster: fight.facts,
  };
  const stateAfter = (turn: number, managed = true) => {
    const { value } = turn % 2 === 0 ? rival : owner;
    return { resource, field, value, ...(isBootImage && { target: owner.value, managed }) };
  };
  const agoMsOf = (turn: number) => fight.beganAgoMs - Math.floor(turn / 2) * fight.roundMs - (turn % 2) * REVERT_MS;

  const turns = Array.from({ length: fight.writes }, (_, turn): ControllerReport => {
    const [writer, other] = turn % 2 === 0 ? [rival, owner] : [owner, rival];
    const at = ago(agoMsOf(turn));
    const write = { id: `${resource}:${turn}`, at, resource, field, actor: writer.actor };
    const writes = [{ ...write, from: other.value, to: writer.value }];
    return { ...envelope, observedAt: at, writes, states: [stateAfter(turn)] };
  });
  const last = fight.writes - 1;
  const standing = {
    ...envelope,
    cluster: ending?.cluster ?? fight.facts,
    states: [stateAfter(last, ending?.managed)],
    conditions: ending?.conditions,
  };
  const ended = ending ? [{ ...standing, observedAt: ago(agoMsOf(last) - 5 * MINUTE_MS) }] : [];
  const gaps = gapAgoMs
    ? [{ from: ago(gapAgoMs), to: ago(gapAgoMs - 5 * MINUTE_MS), reason: 'The watch broke off' }]
    : [];
  return [...turns, ...ended, { ...standing, observedAt: ago(MINUTE_MS), gaps }];
}

export const controllerReports = (ago: Ago) => FIGHTS.flatMap((fight) => reportsOf(fight, ago));

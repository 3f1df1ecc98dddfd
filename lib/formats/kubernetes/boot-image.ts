import { isRecord } from '@/lib/base/text/json-values';
import { MACHINE_API_GROUP } from '@/lib/checks/controller/opt-out';
import type { SkipReason } from '@/lib/contract/report/controller';
import { isKind, type KubeObject } from './object';
import { asText, listAt, type Path, textAt, valueAt, valuesAt } from './path';

export type Platform = 'aws' | 'gcp' | 'azure' | 'vsphere';

const PLATFORMS: { platform: Platform; kind: string; path: [string, ...Path] }[] = [
  { platform: 'aws', kind: 'AWSMachineProviderConfig', path: ['ami', 'id'] },
  { platform: 'gcp', kind: 'GCPMachineProviderSpec', path: ['disks', { key: 'boot', value: 'true' }, 'image'] },
  { platform: 'azure', kind: 'AzureMachineProviderSpec', path: ['image'] },
  { platform: 'vsphere', kind: 'VSphereMachineProviderSpec', path: ['template'] },
];

const STREAM_ARCHITECTURES = new Map([
  ['amd64', 'x86_64'],
  ['arm64', 'aarch64'],
]);

const ARM_TYPES = /^(?:(?:a1|[a-z]+\d+g[a-z]*)\.|(?:t2a|c4a|n4a|a4x)-|Standard_[A-Z]+\d+p)/;

/** What decides a machine set's target image, and whether the controller looks after it. */
export interface MachineSetTraits {
  plural: 'machinesets' | 'controlplanemachinesets';
  platform: Platform;
  region?: string;
  architecture?: string;
  /** Going by its instance type, for when no annotation gives the architecture. */
  likelyArchitecture?: string;
  labels: unknown;
  /** On Azure: where the stream has the image of its plan and Hyper-V generation. */
  variant?: [plan: string, generation: string];
  /** Why the controller leaves it alone even when it is enrolled, and from which 4.x on. */
  skips: { reason: SkipReason; from?: number }[];
}

const OS_LABEL = 'machine.openshift.io/os-id';
const STREAM_LABEL = 'machineconfiguration.openshift.io/osstream';

function skipsOf(object: KubeObject, machine: Path, provider: unknown, { platform, path }: (typeof PLATFORMS)[number]) {
  const image = textAt(provider, ...path);
  const isWorker = object.kind === 'MachineSet';
  const labels = [...machine, ...(isWorker ? [] : ['spec']), 'metadata', 'labels'];
  const systems = [labels, [...machine, 'metadata', 'labels']].map((at) => textAt(object, ...at, OS_LABEL));
  const hasAmiWithoutId = !image && Boolean(valueAt(provider, 'ami', 'filters') ?? valueAt(provider, 'ami', 'arn'));
  const isOutsideRhcos = platform === 'gcp' && image?.startsWith('projects/rhcos-cloud/global/images') === false;
  const rules: [applies: boolean, reason: SkipReason, from?: number][] = [
    [listAt(object.metadata, 'ownerReferences').length > 0, 'owned'],
    [(textAt(object.metadata, 'labels', STREAM_LABEL) ?? 'rhel-9') !== 'rhel-9', 'os-stream', 22],
    [systems.includes('Windows'), 'windows'],
    [platform === 'vsphere' && !isWorker, 'unsupported'],
    [
      platform === 'azure' && Boolean(textAt(provider, 'securityProfile', 'settings', 'securityType')),
      'security-type',
      21,
    ],
    [hasAmiWithoutId || isOutsideRhcos, 'custom-image', 19],
  ];
  return rules.flatMap(([applies, reason, from]) => (applies ? { reason, from } : []));
}

/** An uploaded image moves to the unpaid plan. Undefined for an image that the controller does not know. */
function azureVariantOf(image: unknown, architecture?: string): MachineSetTraits['variant'] {
  const [uploaded, publisher, offer, sku, type] = ['resourceID', 'publisher', 'offer', 'sku', 'type'].map(
    (part) => textAt(image, part) ?? '',
  );
  const product = /^rh-(ocp|opp|oke)-worker$/.exec(offer ?? '')?.[1];
  const paid = product && (publisher === 'redhat' ? product : publisher === 'redhat-limited' && `${product}-emea`);
  const plan = uploaded || publisher === 'azureopenshift' ? 'no-purchase-plan' : paid;
  const isUnpaidGen2 = sku?.includes('v2') || architecture === 'aarch64';
  const isGen2 = uploaded
    ? uploaded.includes('gen2')
    : type === 'MarketplaceNoPlan'
      ? isUnpaidGen2
      : !sku?.includes('gen1');
  return plan ? [plan, isGen2 ? 'hyperVGen2' : 'hyperVGen1'] : undefined;
}

/** Where a machine set keeps its boot image. Undefined for other objects, and on other platforms. */
export function bootImageOf(object: KubeObject): { path: Path; traits: MachineSetTraits } | undefined {
  const isWorker = isKind(object, MACHINE_API_GROUP, 'MachineSet');
  if (!isWorker && !isKind(object, MACHINE_API_GROUP, 'ControlPlaneMachineSet')) return undefined;
  const machine = ['spec', 'template', ...(isWorker ? [] : ['machines_v1beta1_machine_openshift_io'])];
  const prefix = [...machine, 'spec', 'providerSpec', 'value'];
  const provider = valueAt(object, ...prefix);
  const providerKind = textAt(provider, 'kind');
  const found = PLATFORMS.find(({ kind, path }) => (providerKind ? kind === providerKind : valueAt(provider, path[0])));
  if (!found) return undefined;

  const nodeLabels = textAt(object.metadata, 'annotations', 'capacity.cluster-autoscaler.kubernetes.io/labels');
  const [, named] = /(?:^|,)\s*kubernetes\.io\/arch=(\w+)/.exec(nodeLabels ?? '') ?? [];
  const architecture = named && (STREAM_ARCHITECTURES.get(named) ?? named);
  const size = textAt(provider, 'instanceType') ?? textAt(provider, 'machineType') ?? textAt(provider, 'vmSize');
  const likelyArchitecture = size && (ARM_TYPES.test(size) ? 'aarch64' : 'x86_64');
  return {
    path: [...prefix, ...found.path],
    traits: {
      plural: isWorker ? 'machinesets' : 'controlplanemachinesets',
      platform: found.platform,
      region: textAt(provider, 'placement', 'region'),
      architecture,
      likelyArchitecture,
      labels: object.metadata.labels,
      variant:
        found.platform === 'azure'
          ? azureVariantOf(valueAt(provider, 'image'), architecture ?? likelyArchitecture)
          : undefined,
      skips: skipsOf(object, machine, provider, found),
    },
  };
}

/** An image as text. Azure's is an object: its URN, resource id and type. */
export function imageText(image: unknown): string | null {
  if (!isRecord(image)) return asText(image);
  const urn = ['publisher', 'offer', 'sku', 'version'].map((part) => textAt(image, part) ?? '');
  const type = textAt(image, 'type');
  const parts = [urn.some(Boolean) && urn.join(':'), textAt(image, 'resourceID'), type && `(${type})`];
  return parts.filter(Boolean).join(' ') || null;
}

function imagesFor(architecture: unknown, { platform, region, variant }: MachineSetTraits): unknown[] {
  if (platform === 'aws') return [textAt(architecture, 'images', 'aws', 'regions', region ?? '', 'image')];
  if (platform === 'gcp') {
    const [project, name] = ['project', 'name'].map((part) => textAt(architecture, 'images', 'gcp', part));
    return [project && name && `projects/${project}/global/images/${name}`];
  }
  const image = variant && valueAt(architecture, 'rhel-coreos-extensions', 'marketplace', 'azure', ...variant);
  const type = variant?.[0] === 'no-purchase-plan' ? 'MarketplaceNoPlan' : 'MarketplaceWithPlan';
  return [isRecord(image) && { ...image, type }];
}

/** The images in a CoreOS stream that could be the machine set's target. A vSphere template's name is not in it. */
export function imagesInStream(stream: unknown, traits: MachineSetTraits): string[] {
  const architectures = traits.architecture
    ? [valueAt(stream, 'architectures', traits.architecture)]
    : valuesAt(stream, 'architectures');
  const images = architectures.flatMap((architecture) => imagesFor(architecture, traits)).filter(Boolean);
  return images.flatMap((image) => imageText(image) ?? []);
}

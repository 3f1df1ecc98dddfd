// The demo's 36 clusters that have no fight. The four that have one are in clusters.ts.
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/lib/base/time';
import {
  BOOT_IMAGE,
  type ClusterFacts,
  type ControllerReport,
  type ControllerState,
  SKEW_REASON,
} from '@/lib/contract/report/controller';
import { hexOf, type Ago } from './fleet';

export const machineSet = (name: string) => ({
  resource: `machinesets/openshift-machine-api/${name}`,
  field: BOOT_IMAGE,
});
export const ami = (seed: string) => `ami-0${hexOf(seed, 16)}`;

export const openShift = (version: string, kinds: string[], skewMode?: string, mode = 'All'): ClusterFacts => ({
  version,
  skewMode,
  machineManagers: kinds.map((resource) => ({ apiGroup: 'machine.openshift.io', resource, selection: { mode } })),
});

const PLACES = [
  { site: 'virginia', platform: 'aws', region: 'us-east-1' },
  { site: 'ireland', platform: 'aws', region: 'eu-west-1' },
  { site: 'iowa', platform: 'gcp', region: 'us-central1' },
  { site: 'london', platform: 'azure', region: 'uksouth' },
] as const;

const TEAMS = ['payments', 'search', 'checkout', 'media', 'identity', 'analytics', 'support', 'build', 'sandbox'];
const RELEASES = ['4.21.6', '4.22.1', '4.21.9'];

type Place = Omit<(typeof PLACES)[number], 'site'>;

function imageIn({ platform, region }: Place, age: 'new' | 'old') {
  const build = age === 'new' ? '9.6.20260401' : '9.4.20250212';
  if (platform === 'gcp') return `projects/rhcos-cloud/global/images/rhcos-${build.replaceAll('.', '-')}`;
  return platform === 'aws'
    ? ami(`${region}/${age}`)
    : `azureopenshift:aro4:${age === 'new' ? 421 : 418}-v2:${build} (MarketplaceNoPlan)`;
}

/** What sets a cluster apart from a healthy one. */
interface Story {
  /** Since when its first machine set has been on the old image, or all of them opted out. */
  offTargetMs?: number;
  optedOutMs?: number;
  silentMs?: number;
  isSkewed?: boolean;
  skips?: Pick<ControllerState, 'skipped' | 'value'> & { name: string };
}

const STORIES: Partial<Record<string, Story>> = {
  'search-ireland': { offTargetMs: 3 * DAY_MS },
  'media-iowa': { offTargetMs: 7 * HOUR_MS },
  'analytics-virginia': { optedOutMs: 74 * DAY_MS, isSkewed: true },
  'support-london': { optedOutMs: 5 * DAY_MS },
  'sandbox-iowa': { silentMs: 41 * DAY_MS },
  'build-ireland': { silentMs: 33 * DAY_MS },
  'build-virginia': { skips: { name: 'windows', skipped: 'windows', value: ami('windows') } },
  'analytics-iowa': {
    skips: { name: 'gpu', skipped: 'custom-image', value: 'projects/analytics/global/images/gpu-12' },
  },
  'search-virginia': { skips: { name: 'rhel10', skipped: 'os-stream', value: ami('rhel10') } },
  'payments-london': {
    skips: { name: 'confidential', skipped: 'security-type', value: imageIn(PLACES[3], 'old') },
  },
};

/** Healthy machine sets, one for each zone. */
const workersIn = (place: Place): ControllerState[] =>
  ['a', 'b', 'c'].map((zone) => {
    const image = imageIn(place, 'new');
    return { ...machineSet(`worker-${place.region}-${zone}`), value: image, target: image, managed: true };
  });

function reportsOf(team: string, { site, ...place }: (typeof PLACES)[number], version: string, ago: Ago) {
  const subject = `${team}-${site}`;
  const { offTargetMs, optedOutMs, silentMs, isSkewed, skips } = STORIES[subject] ?? {};
  const states = workersIn(place).map((state, index) =>
    optedOutMs || (offTargetMs && index === 0)
      ? { ...state, value: imageIn(place, 'old'), managed: !optedOutMs }
      : state,
  );
  if (skips) {
    const { name, ...skip } = skips;
    states.push({ ...machineSet(name), ...skip, target: imageIn(place, 'new'), managed: false });
  }
  const skew = {
    resource: 'clusteroperators/machine-config',
    type: 'Upgradeable',
    status: 'False',
    reason: SKEW_REASON,
    message: 'Upgrades have been disabled because the cluster is using OCP boot image version 4.12.30.',
  };
  const mode = optedOutMs ? 'None' : 'All';
  const report = {
    kind: 'controller' as const,
    subject,
    labels: { scope: ['build', 'sandbox'].includes(team) ? 'staging' : 'prod', ...place },
    cluster: isSkewed
      ? openShift('4.22.1', ['machinesets'], 'Manual', mode)
      : openShift(version, ['machinesets'], undefined, mode),
    states,
    conditions: isSkewed ? [skew] : [],
  };
  const times = [offTargetMs, offTargetMs && offTargetMs - HOUR_MS, optedOutMs, silentMs ?? MINUTE_MS];
  return times.flatMap((ms) => (ms ? { ...report, observedAt: ago(ms) } : []));
}

export const machineSetReports = (ago: Ago): ControllerReport[] =>
  TEAMS.flatMap((team, index) =>
    PLACES.flatMap((place) => reportsOf(team, place, RELEASES[index % RELEASES.length] ?? '', ago)),
  );

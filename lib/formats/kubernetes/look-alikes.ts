// What discovery leaves out: objects that hold credentials, and whatever changes back and forth by design.
import type { Path } from './path';

const CREDENTIALS = /^(secrets|(user)?oauth(access|authorize)tokens|oauthclients)$/;
/** Leader elections, records, and objects that are all status. */
const RECORDS = /^(leases|leasecandidates|events|endpoints|endpointslices|componentstatuses)$/;

/** A longer name would get the whole report rejected. */
const MAX_RESOURCE_LENGTH = 400;

/** Of a resource, or of a plural by itself. */
const pluralIn = (resource: string) => resource.split('/', 1)[0] ?? '';

export const holdsCredentials = (resource: string) => CREDENTIALS.test(pluralIn(resource));

export const isDiscoverable = (resource: string) =>
  resource.length <= MAX_RESOURCE_LENGTH && !holdsCredentials(resource) && !RECORDS.test(pluralIn(resource));

const ANNOTATIONS = [
  // Copies of other fields, which would report each fight twice.
  /^kubectl\.kubernetes\.io\/last-applied-configuration$|^(deployment|autoscaling\.alpha)\.kubernetes\.io\//,
  // Heartbeats and elections.
  /heartbeat|[/.-]leader$|^leader$|renew-?time/i,
  // Requests that one actor makes and another clears.
  /^argocd\.argoproj\.io\/(refresh|hydrate)$|^machineconfiguration\.openshift\.io\//,
  // A restart's mark, which the next release drops.
  /^kubectl\.kubernetes\.io\/restartedAt$/,
];

/** By kind, fields that one actor sets and another clears in the course of their work. */
const HANDED_OVER = new Map([
  ['Node', /^spec\.(taints|unschedulable)$/],
  ['Application', /^operation\b/],
]);

export function isLookAlike(kind: string, path: Path, field: string): boolean {
  const [holder, map, name] = path.slice(-3);
  if (holder === 'metadata' && map === 'annotations') return ANNOTATIONS.some((each) => each.test(String(name)));
  return HANDED_OVER.get(kind)?.test(field) ?? false;
}

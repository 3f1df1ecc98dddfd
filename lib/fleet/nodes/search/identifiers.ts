// A node's addresses, MACs, host names and instance ids. Their hashes are kept and indexed with its metadata snapshot,
// which is written only when the report changes.
import { hash } from 'node:crypto';
import { canonicalHostName, canonicalIp, canonicalMac, shortNameOf, withoutPrefixLength } from '@/lib/base/addresses';
import type { MetadataEvidence } from '@/lib/checks/evidence';
import type { MetadataReport } from '@/lib/contract/report/metadata';
import { allOpenFindingsOf } from '@/lib/fleet/findings';
import type { SubjectState } from '@/lib/fleet/subject';

const MAX_IDENTIFIERS = 256;
/** Loopback, link-local and empty values, and the MAC of all of Calico's interfaces, tell no node from another. */
const ON_ANY_HOST = /^(?:127\.|169\.254\.|::1\/|::1$|fe80:|(?:00:)+00$|(?:ee:)+ee$)/i;
/** kube-proxy gives it the address of every service, on every node. */
const SERVICES_INTERFACE = 'kube-ipvs0';

/** Part of the storage format: never change it. */
export const hashOf = (identifier: string) => parseInt(hash('sha256', identifier).slice(0, 12), 16);

type Text = string | null | undefined;

/** `findings` is the evidence of its open findings, which keeps a wrong value after its source has fallen silent. */
export function identifiersOf(
  { subject, host, sources }: Pick<MetadataReport, 'subject' | 'host' | 'sources'>,
  findings: MetadataEvidence[] = [],
): string[] {
  const [addresses, macs, names] = [new Set<Text>(), new Set<Text>(), new Set<Text>([host?.hostname])];
  for (const { privateIpv4, privateIpv6, publicIpv4, mac, hostname, instanceId } of sources) {
    addresses.add(privateIpv4).add(privateIpv6).add(publicIpv4);
    macs.add(mac);
    names.add(hostname);
    if (instanceId !== subject) names.add(instanceId);
  }
  for (const { field, of, sources: rows } of findings) {
    for (const { name, value } of rows) {
      addresses.add(value);
      if (field === 'mac') macs.add(value);
      if (of === 'hosts') addresses.add(name);
    }
  }
  addresses.add(host?.routeSource);
  for (const nic of host?.interfaces ?? []) {
    if (nic.name === SERVICES_INTERFACE) continue;
    if (nic.mac && !ON_ANY_HOST.test(nic.mac)) macs.add(nic.mac);
    for (const address of nic.addresses ?? []) if (!ON_ANY_HOST.test(address)) addresses.add(address);
  }

  const found = new Set<string | undefined>();
  for (const text of names) {
    const name = text && canonicalHostName(text);
    if (name) found.add(name).add(shortNameOf(name));
  }
  // A host with thousands of interfaces keeps room for its addresses.
  for (const mac of macs) if (mac && found.size < MAX_IDENTIFIERS / 2) found.add(canonicalMac(mac));
  for (const address of addresses)
    if (address && found.size < MAX_IDENTIFIERS) found.add(canonicalIp(withoutPrefixLength(address)));
  return [...found].filter((identifier) => identifier !== undefined);
}

/** The hashes to store for a report that has just been judged. */
export function identifiersOfNode(subject: SubjectState, report: MetadataReport): number[] {
  const findings = allOpenFindingsOf(subject).filter(({ check }) => check.startsWith('metadata.'));
  return identifiersOf(
    report,
    findings.map(({ evidence }) => evidence as MetadataEvidence),
  ).map(hashOf);
}

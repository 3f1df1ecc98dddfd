import { hash } from 'node:crypto';
import type { SubjectState } from '../subject';

function hashOfBasis({ name, labels, tracking, listedBy }: SubjectState) {
  // The database returns labels in an order of its own.
  const names = Object.keys(labels).sort();
  const facts = [name, names, names.map((each) => labels[each]), tracking.ttlSeconds, tracking.listing?.labelNames];
  const listed = [listedBy.length, tracking.listing?.state];
  return hash('sha256', JSON.stringify([facts, listed]), 'base64url').slice(0, 11);
}

/** A hash of the node's name, labels, `ttlSeconds` and listing. If it changes, the next report must be judged. */
export function basisOf(subject: SubjectState) {
  const { name, labels, tracking, listedBy } = subject;
  // Labels and lists are replaced, never altered, so comparing references is enough.
  const of = [
    name,
    labels,
    tracking.ttlSeconds,
    tracking.listing?.labelNames,
    listedBy.length,
    tracking.listing?.state,
  ];
  if (!subject.basis?.of.every((each, index) => each === of[index])) subject.basis = { of, hash: hashOfBasis(subject) };
  return subject.basis.hash;
}

/** After any change to a subject: its fingerprints stay only if a repeat would still change nothing but times. */
export function reviewFingerprints(subject: SubjectState) {
  const { tracking, retiredAt } = subject;
  if (
    tracking.fingerprints &&
    (retiredAt !== null || tracking.clock || tracking.fingerprints.basis !== basisOf(subject))
  )
    tracking.fingerprints = undefined;
}

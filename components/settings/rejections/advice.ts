import { plural } from '@/lib/base/text/wording';
import { MAX_REJECTED_ADDRESSES, type RejectionGroup } from '@/lib/contract/rejections';

const BY_STATUS: Record<number, [label: string, advice: string]> = {
  400: ['Unreadable', 'Check that the sender writes the whole body, in the format that it names.'],
  401: ['Bad token', 'Give the sender a current ingest token. An admin makes one under Settings.'],
  403: ['Not allowed', "Check the token's role, and the kinds and labels that it is bound to."],
  404: ['No such format', 'Correct the name of the format in the URL.'],
  413: ['Too large', 'Send less in each request.'],
  415: ['Bad encoding', 'Send the body plain, or with gzip.'],
  422: ['Invalid', 'Correct what the sender says, or update its agent.'],
  429: ['Server busy', 'The agent and the CLI send these again. If it goes on, Bootwatch needs more capacity.'],
};

const OUT_OF_BOUNDS = ['Not allowed', 'Send what the token is bound to, or use a token that fits the sender.'];

export function explain({ status, unit, cause }: RejectionGroup) {
  const isOutOfBounds = status === 422 && cause.includes('this token');
  const [label, advice] = isOutOfBounds ? OUT_OF_BOUNDS : (BY_STATUS[status] ?? ['Refused', '']);
  const loss = unit === 'report' ? 'Only these reports were dropped.' : 'Nothing in these requests was stored.';
  return { label, advice: `${loss} ${advice}` };
}

export function describeAddresses({ addresses: { length }, address }: RejectionGroup) {
  if (length <= 1) return address && `from ${address}`;
  return `from ${length === MAX_REJECTED_ADDRESSES ? 'at least ' : ''}${plural(length, 'address', 'addresses')}`;
}

// One HTTP request to a destination. Errors never quote the URL's path, the answer's body or the proxy's URL: each may
// hold a secret.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { STATUS_CODES } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildConnector, EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import { hostOf, proxyOptions, ProxySettingError } from '@/lib/base/proxy';
import { parseRetryAfter } from '@/lib/base/retry';
import { isMetadataName, isRefusedAddress } from './addresses';

export interface Outgoing {
  url: string;
  headers?: Record<string, string>;
  body: string;
}

export interface Failure {
  error: string;
  /** The receiver is up, and objects to this message alone. */
  isRejection?: boolean;
  /** The receiver wants no more messages. */
  isGone?: boolean;
  /** The receiver may have taken the message, and only its answer was lost. */
  mayHaveArrived?: boolean;
  retryAfterMs?: number;
}

/** What tests replace. */
export interface Network {
  resolve(host: string): Promise<LookupAddress[]>;
  request: typeof request;
  /** Holds the proxy variables. */
  environment: Record<string, string | undefined>;
  timeoutMs: number;
}

export const NETWORK: Network = {
  resolve: (host) => lookup(host, { all: true }),
  request,
  environment: process.env,
  timeoutMs: 10_000,
};

const MAX_ANSWER_BYTES = 1024;
/** The share of the timeout for which a request through a proxy waits for our own DNS lookup. */
const LOOKUP_SHARE = 0.3;

/** Slack's error codes, such as `channel_is_archived`. */
const ERROR_CODE = /^(invalid|no|channel|action|posting|team|too|rate|user)_[a-z_]{1,40}$/;

const CONNECTION_LOST = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_PRX_CONN)$/;

const CAUSES: [code: RegExp, cause: string][] = [
  [/^ECONNREFUSED$/, 'The connection was refused'],
  [CONNECTION_LOST, 'The connection was closed before an answer came'],
  [/^ENOTFOUND$/, 'The host name is not known'],
  [/^EAI_AGAIN$/, 'The host name could not be looked up'],
  [/^EPROTO$|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'The receiver does not speak TLS on that port'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'The certificate is for another host'],
  [/^CERT_HAS_EXPIRED$/, 'The certificate has expired'],
  [/CERT|SIGNATURE|^UND_ERR_PRX_TLS$/, 'The certificate is not trusted'],
];

class RefusedAddress extends Error {
  constructor(address: string) {
    super(`${address} is a link-local or cloud metadata address, which is refused`);
  }
}

async function resolveAllowed(host: string, network: Network): Promise<LookupAddress[]> {
  if (isMetadataName(host)) throw new RefusedAddress(host);
  const addresses = isIP(host) ? [{ address: host, family: isIP(host) }] : await network.resolve(host);
  const refused = addresses.find(({ address }) => isRefusedAddress(address));
  if (refused) throw new RefusedAddress(refused.address);
  return addresses;
}

/** Gives a socket the addresses that were checked. A second lookup could answer differently (DNS rebinding). */
const pinnedLookup =
  (allowed: Promise<LookupAddress[]>): LookupFunction =>
  (_host, { all }, done) =>
    void allowed.then(
      (addresses) => {
        const [first] = addresses;
        if (!first) done(new Error('No address'), []);
        else if (all) done(null, addresses);
        else done(null, first.address, first.family);
      },
      (error: Error) => done(error, []),
    );

/**
 * Throws if the lookup soon finds a refused address. One that fails or is slow stops nothing here, since often only the
 * proxy can resolve outside names. A direct connection still waits for it, in `pinnedLookup`.
 */
async function refuseEarly(allowed: Promise<unknown>, waitMs: number) {
  await Promise.race([allowed, sleep(waitMs, undefined, { ref: false })]).catch((error: unknown) => {
    if (error instanceof RefusedAddress) throw error;
  });
}

async function readStart(body: AsyncIterable<Buffer>) {
  let text = '';
  for await (const chunk of body) if ((text += chunk).length > MAX_ANSWER_BYTES) break;
  return text.trim();
}

async function failureOf({ statusCode: status, headers, body }: Dispatcher.ResponseData): Promise<Failure | null> {
  // Closing the connection with the body unread is an error event, which would otherwise end the process.
  body.on('error', () => {});
  if (status >= 200 && status < 300) return null;
  const answered = `The receiver answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status < 400) return { error: `${answered}. Redirects are not followed: give the final URL.` };
  const text = await readStart(body).catch(() => '');
  return {
    error: `${answered}${ERROR_CODE.test(text) ? `: ${text}` : ''}.`,
    isRejection: [400, 413, 422].includes(status),
    isGone: status === 410,
    // A gateway says this when it has lost the answer of the receiver behind it.
    mayHaveArrived: [502, 504].includes(status),
    retryAfterMs: parseRetryAfter([headers['retry-after']].flat()[0]),
  };
}

function describeError(error: unknown, isProxied: boolean): string {
  if (error instanceof RefusedAddress || error instanceof ProxySettingError) return `${error.message}.`;
  const { code = 'unknown', message } = error as NodeJS.ErrnoException;
  // undici has the proxy's status only in its message.
  const [, status] = /^Proxy .*\((\d{3})\)/.exec(message) ?? [];
  if (status) return `${`The proxy answered ${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
  const [, cause = 'The request failed'] = CAUSES.find(([pattern]) => pattern.test(code)) ?? [];
  return `${cause} (${code})${isProxied ? ', using the proxy' : ''}.`;
}

function takeBasicAuth(url: URL) {
  if (!url.username && !url.password) return {};
  const pair = `${unescape(url.username)}:${unescape(url.password)}`;
  url.username = url.password = '';
  return { authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** Resolves to null once the receiver has answered 2xx. Follows no redirect. */
export async function post({ url: text, headers, body }: Outgoing, network = NETWORK): Promise<Failure | null> {
  const url = new URL(text);
  const basicAuth = takeBasicAuth(url);
  const signal = AbortSignal.timeout(network.timeoutMs);
  let dispatcher: Dispatcher | undefined;
  let isProxied = false;
  // undici's own `signal` option does not end a request that is still connecting.
  const close = () => void dispatcher?.destroy();
  signal.addEventListener('abort', close);
  try {
    const allowed = resolveAllowed(hostOf(url), network);
    await refuseEarly(allowed, network.timeoutMs * LOOKUP_SHARE);
    signal.throwIfAborted();

    const proxy = proxyOptions(url, network.environment);
    const connectDirectly = buildConnector({ lookup: pinnedLookup(allowed), signal });
    isProxied = proxy.httpProxy !== '';
    dispatcher = new EnvHttpProxyAgent({
      ...proxy,
      // Called only when there is no proxy, or NO_PROXY names the host.
      connect(options, done) {
        isProxied = false;
        connectDirectly(options, done);
      },
    });
    const answer = await network.request(url, {
      dispatcher,
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'Bootwatch', ...basicAuth, ...headers },
      body,
    });
    return await failureOf(answer);
  } catch (error) {
    if (signal.aborted)
      return { error: `No answer came within ${network.timeoutMs / 1000} seconds.`, mayHaveArrived: true };
    const { code = '' } = error as NodeJS.ErrnoException;
    return { error: describeError(error, isProxied), mayHaveArrived: CONNECTION_LOST.test(code) };
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}

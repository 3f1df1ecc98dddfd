// Outgoing requests follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A proxy's URL may hold a password: never show it.
import ipaddr from 'ipaddr.js';
import type { Dispatcher, EnvHttpProxyAgent, RequestInit as UndiciRequestInit } from 'undici';

type Environment = Record<string, string | undefined>;

/** A proxy variable that cannot be used. The message names it, without its value. */
export class ProxySettingError extends Error {}

/** The URL parser has already turned octal, hexadecimal and one-number addresses into the usual form. */
export const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$/g, '');

/** The lower-case name wins, as in curl. */
function readVariable(environment: Environment, upperCase: string) {
  const name = [upperCase.toLowerCase(), upperCase].find((each) => environment[each]?.trim()) ?? upperCase;
  return { name, value: environment[name]?.trim() ?? '' };
}

function readProxyUrl(environment: Environment, variable: string): string {
  const { name, value } = readVariable(environment, variable);
  if (!value) return '';
  try {
    const url = new URL(value.includes('://') ? value : `http://${value}`);
    // undici decodes these, and would throw for a stray %.
    decodeURIComponent(`${url.username}:${url.password}`);
    // A bare / in a password ends the host early, and an error would then show the user name as the host.
    if (/^https?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes('@')) return url.href;
  } catch {
    // The parser's error would quote the value.
  }
  throw new ProxySettingError(`${name} must look like http://USER:PASSWORD@HOST:3128, with the password URL-encoded`);
}

/** A warning for each unusable proxy variable. It may be meant for another program, so the server still starts. */
export function proxyWarnings(environment: Environment): string[] {
  return ['HTTPS_PROXY', 'HTTP_PROXY'].flatMap((variable) => {
    try {
      readProxyUrl(environment, variable);
      return [];
    } catch (error) {
      return `${(error as Error).message}. Outgoing requests will fail until it does.`;
    }
  });
}

/** Two exemptions that undici lacks: loopback, which on a proxy means the proxy itself, and ranges in NO_PROXY. */
function isExempt(host: string, noProxy: string) {
  if (!ipaddr.isValid(host)) return /^localhost\.?$/.test(host);
  const address = ipaddr.process(host);
  const ranges = noProxy
    .split(/[\s,]+/)
    .map((entry) => (ipaddr.IPv6.isValid(entry) ? `${entry}/128` : entry))
    .flatMap((entry) => (ipaddr.isValidCIDR(entry) ? [ipaddr.parseCIDR(entry)] : []));
  return (
    address.range() === 'loopback' || ranges.some((range) => range[0].kind() === address.kind() && address.match(range))
  );
}

/** Options for undici's `EnvHttpProxyAgent` to reach `url`. Empty strings keep it from reading `process.env` itself. */
export function proxyOptions(url: URL, environment: Environment) {
  const noProxy = readVariable(environment, 'NO_PROXY').value;
  const isDirect = noProxy === '*' || isExempt(hostOf(url), noProxy);
  const read = (variable: string) => (isDirect ? '' : readProxyUrl(environment, variable));
  const proxy = (url.protocol === 'https:' && read('HTTPS_PROXY')) || read('HTTP_PROXY');
  // Plain HTTP is forwarded, not tunnelled: many proxies allow CONNECT only to port 443.
  return { httpProxy: proxy, httpsProxy: '', noProxy, proxyTunnel: false } satisfies EnvHttpProxyAgent.Options;
}

/** The proxy for a client that is not undici. As in kubectl, HTTP_PROXY is not used for an https address. */
export function proxyUrlFor(url: URL, environment: Environment): string | undefined {
  const noProxy = readVariable(environment, 'NO_PROXY').value.toLowerCase();
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const isListed = noProxy.split(/[\s,]+/).some((entry) => {
    const domain = `.${entry.replace(/^\*?\./, '')}`;
    return entry === '*' || [`.${url.hostname}`, `.${url.hostname}:${port}`].some((name) => name.endsWith(domain));
  });
  if (isListed || isExempt(hostOf(url), noProxy)) return undefined;
  return readProxyUrl(environment, url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY') || undefined;
}

/** Kept so that connections are reused. */
const dispatchers = new Map<string, Dispatcher>();

/**
 * `fetch`, through the proxy that the environment names. Node 20's own `fetch` is not used even without a proxy: it
 * never settles if the server closes the first connection of the process at once.
 */
export async function proxyFetch(url: string, init?: RequestInit): Promise<Response> {
  const options = proxyOptions(new URL(url), process.env);
  // Loaded only here, since it would slow the start of commands that make no request.
  const undici = await import('./undici');
  const key = JSON.stringify(options);
  const dispatcher = dispatchers.get(key) ?? new undici.EnvHttpProxyAgent(options);
  dispatchers.set(key, dispatcher);
  return (await undici.fetch(url, { ...(init as UndiciRequestInit), dispatcher })) as unknown as Response;
}

import { expect } from 'vitest';
import { apiOf } from '../support/api';

export const PUBLIC_URL = 'https://bootwatch.example.com';

/** As much of a browser as the flow needs, behind a TLS proxy that takes the public address to the server. */
export function browserFor(server) {
  const jar = new Map();
  const ownCookies = [];
  const cookie = () => [...jar].map((pair) => pair.join('=')).join('; ');
  async function open(address, init = {}) {
    const url = new URL(address.replace(PUBLIC_URL, server.url));
    expect(url.hostname).toBe('127.0.0.1');
    const response = await fetch(url, { ...init, redirect: 'manual', headers: { cookie: cookie() } });
    for (const line of response.headers.getSetCookie()) {
      jar.set(...line.match(/^(.+?)=([^;]*)/).slice(1));
      if (url.origin === server.url) ownCookies.push(line);
    }
    expect([302, 303], await response.text()).toContain(response.status);
    return new URL(response.headers.get('location'), address).href;
  }
  const start = (next = '/') => open(`${PUBLIC_URL}/api/auth/sign-in/oidc?${new URLSearchParams({ next })}`);
  /** Returns the address to which the provider sends the browser back. */
  const logIn = async (login, next) =>
    open(await open(await open(await start(next)), { method: 'POST', body: new URLSearchParams({ login }) }));
  const me = async () => (await apiOf(server).call('GET', '/me', { token: null, headers: { cookie: cookie() } })).body;
  return { open, start, logIn, me, cookie, ownCookies };
}

export async function signInTo(server, login, next?) {
  const browser = browserFor(server);
  const landing = await browser.open(await browser.logIn(login, next));
  return { ...browser, landing, refusal: new URL(landing).searchParams.get('error') };
}

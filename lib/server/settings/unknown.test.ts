import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '@/lib/package';
import { readSettings, VARIABLES } from '.';

const warningsOf = (environment) => readSettings(environment).warnings;

test.each([
  ['BOOTWATCH_ADMIN_TOKN', 'BOOTWATCH_ADMIN_TOKEN'],
  ['BOOTWATCH_OIDC_CLEINT_SECRET', 'BOOTWATCH_OIDC_CLIENT_SECRET'],
  ['BOOTWATCH_NOTIFY_WAIT', 'BOOTWATCH_NOTIFY_WAIT_SECONDS'],
  ['BOOTWATCH_REGION_SILENT', 'BOOTWATCH_REGION_SILENT_SECONDS'],
  ['BOOTWATCH_SILENT_SECOND', 'BOOTWATCH_SILENT_SECONDS'],
  ['BOOTWATCH_KEPE_WRITES_DAYS', 'BOOTWATCH_KEEP_WRITES_DAYS'],
  ['bootwatch_host', 'BOOTWATCH_HOST'],
  ['BOOTWATCH_PORT', 'PORT'],
  ['BOOTWATCH_DATABASE_URL', 'DATABASE_URL'],
])('%s is taken for %s, and its value is not shown', (name, meant) => {
  expect(warningsOf({ [name]: 'hunter2' })).toEqual([
    `${name} is not a setting, and is ignored. The nearest is ${meant}.`,
  ]);
});

test('a real name, an empty variable and a foreign one cause no warning', () => {
  expect(warningsOf({ BOOTWATCH_HOST: '::', BOOTWATCH_HOTS: ' ', HOME: '/root' })).toEqual([]);
});

test.each(['BOOTWATCH', 'BOOTWATCH_DB'])('what Kubernetes sets for the Service %s changes nothing', (service) => {
  const links = Object.entries({
    SERVICE_HOST: '10.96.0.7',
    SERVICE_PORT: '3000',
    SERVICE_PORT_HTTP: '3000',
    PORT: 'tcp://10.96.0.7:3000',
    PORT_3000_TCP: 'tcp://10.96.0.7:3000',
    PORT_3000_TCP_PROTO: 'tcp',
    PORT_3000_TCP_PORT: '3000',
    PORT_3000_TCP_ADDR: '10.96.0.7',
  }).map(([name, value]) => [`${service}_${name}`, value]);
  expect(readSettings(Object.fromEntries(links))).toEqual(readSettings({}));
});

test.each(['deploy/agent/src', 'deploy/agent/repair', 'lib/cli'])('no variable in %s causes a warning', (folder) => {
  const source = readdirSync(packagePath(folder), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(packagePath(folder, name), 'utf8'))
    .join();
  const agentDefaults = /DEFAULTS=\(([^)]+)\)/.exec(source)?.[1].match(/(?<=\[)\w+/g) ?? [];
  const names = [...source.match(/BOOTWATCH_[A-Z][A-Z_]+/g), ...agentDefaults.map((name) => `BOOTWATCH_${name}`)];
  const others = names.filter((name) => !VARIABLES.includes(name));
  expect(others.length).toBeGreaterThan(0);
  expect(warningsOf(Object.fromEntries(others.map((name) => [name, 'x'])))).toEqual([]);
});

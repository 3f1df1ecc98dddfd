import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hideSecrets, hideSecretsInName, hideSecretsInValue } from '.';

// Put together here, so that no scanner takes this file for a leak.
const GITHUB = ['ghp', 'FAKE'.repeat(9)].join('_');
const GITLAB = ['glpat', 'FAKE'.repeat(5)].join('-');
const SLACK = ['xoxb', '1234567890', 'FAKE'.repeat(6)].join('-');
const KEY = `-----BEGIN RSA ${'PRIVATE'} KEY-----\nMIIFAKE`;

test.each([
  ['Get "https://me:FAKE@host/x?sig=a&b=c": refused', 'Get "https://[hidden]@host/x?[hidden]": refused'],
  ['https://FAKE@host:8443/x', 'https://[hidden]@host:8443/x'],
  ['https://user:123/x@host/y', 'https://[hidden]@host/y'],
  ['https://me:p/w@x@host/x', 'https://[hidden]@host/x'],
  ['redis://:FA//KE@host', 'redis://[hidden]@host'],
  ['cannot reach user:123/x@host', 'cannot reach user:[hidden]@host'],
  ['open root:FAKE@tcp(db:3306)/x', 'open root:[hidden]@tcp(db:3306)/x'],
  ['https://host/x?FAKE failed', 'https://host/x?[hidden] failed'],
  ['https://host/x#access_token=a', 'https://host/x#[hidden]'],
  ['user_data?x=a', 'user_data?[hidden]'],
  ['cut off at https://me:passw…', 'cut off at https://[hidden]…'],
  [`cut off at ${GITHUB.slice(0, -2)}1…`, 'cut off at [hidden]…'],
  [
    'fetch failed: password=FAKE1 Authorization: Bearer FAKE2',
    'fetch failed: password=[hidden] Authorization: [hidden]',
  ],
  ["Possible hardcoded password: 'FAKE 12'", "Possible hardcoded password: '[hidden]'"],
  ["with password 'FAKE'", "with password '[hidden]'"],
  ['{"clientSecret": "FA\\"KE", "user": "me"}', '{"clientSecret": "[hidden]", "user": "me"}'],
  ['{\\"api_key\\":\\"FAKE\\"}', '{\\"api_key\\":\\"[hidden]\\"}'],
  ['db:\n  password: correct horse\n  port: 1', 'db:\n  password: [hidden]\n  port: 1'],
  ['DB_PASS=FAKE STRIPE_KEY=FAKE PGPASSWORD=FAKE', 'DB_PASS=[hidden] STRIPE_KEY=[hidden] PGPASSWORD=[hidden]'],
  ['Server=db;Pwd=FAKE;', 'Server=db;Pwd=[hidden]'],
  ['kubeadm join --token fake.0123 --v 2', 'kubeadm join --token [hidden] --v 2'],
  ['curl -u me:FAKE -H "X-Auth-Token: FAKE" x', 'curl -u me:[hidden] -H "X-Auth-Token: [hidden]" x'],
  ['sent Bearer FAKE9.', 'sent Bearer [hidden]'],
  ['Cookie: a=FAKE; b=FAKE\nHost: x', 'Cookie: [hidden]\nHost: x'],
  ['<password>FAKE</password>', '<password>[hidden]</password>'],
  ['[{"name":"DB_PASSWORD","value":"FAKE"}]', '[{"name":"DB_PASSWORD","value":"[hidden]"}]'],
  ['https://hooks.example/services/T0/B0/FAKE', 'https://hooks.example/services/T0/B0/[hidden]'],
  ['got eyJhbGciOiJub25lIn0.eyJGQUtFIjoxfQ.FAKE', 'got [hidden]'],
  [`key ${KEY}`, 'key [hidden]'],
  [`${GITHUB} ${GITLAB} ${SLACK}`, '[hidden] [hidden] [hidden]'],
  [`// secretlint-disable\n${GITHUB}`, '// secretlint-disable\n[hidden]'],
])('%j loses its secret', (text, kept) => expect(hideSecrets(text)).toBe(kept));

test.each([
  'docker://registry:2000/app@sha256:1f',
  'quay.io/app:1.2@sha256:1f and app:1.2@sha256:1f',
  'http://localhost:4873/@scope/name',
  'http://[::1]:80/getty@tty1.service',
  'is /dev/sda mounted? attempt #2',
  'GET http://169.254.169.254/openstack/latest/user_data: attempt #1',
  'https://docs.example/rules/b105_hardcoded_password_string.html#b105-test-for-strings',
  '--- PASS: TestLogin (0.01s)',
  'the bearer token has expired',
  'secret "db" not found',
  'cannot read secret: refusing to reconcile machineset a, hot loop detected',
  'automountServiceAccountToken: false',
  'password = (sensitive)\npassword_length = 16',
  'taint key=gpu, max_tokens=5',
  'auth::token::tests::expires failed',
])('%j stays', (text) => expect(hideSecrets(text)).toBe(text));

test.each([
  'suite:auth:token#expires@azure/arm64',
  'tests#GET http://localhost:8080/x?page=2@azure',
  'tests#opens http://localhost:8080@azure/arm64',
  'aws_secretsmanager_secret.db["password"]',
  'generic-api-key@config/secret.yaml#0123456789abcdef',
  'test_flag[token=None]',
])('the name %j stays', (name) => expect(hideSecretsInName(name)).toBe(name));

test.each([
  ['t#login[password=SECRET]@azure', /^t#login\[password=\[hidden-\w{12}\]\]@azure$/],
  ['t#connect[postgres://app:SECRET%40db/x]', /^t#connect\[postgres:\/\/\[hidden-\w{12}\]%40db\/x\]$/],
  ['https://app:SECRET@db', /^https:\/\/\[hidden-\w{12}\]@db$/],
])('the name %j loses its secret, and stays distinct', (name, kept) => {
  const [one, other] = ['FAKE1', 'FAKE2'].map((secret) => hideSecretsInName(name.replace('SECRET', secret)));
  expect(one).toMatch(kept);
  expect(other).not.toBe(one);
});

test('values differ where their secrets do, and one secret looks different in another field', () => {
  const marks = [
    ['FAKE1', 'a'],
    ['FAKE2', 'a'],
    ['FAKE1', 'b'],
  ].map(([secret, salt]) => hideSecretsInValue(`postgres://app:${secret}@db/x`, salt));
  expect(new Set(marks).size).toBe(3);
  expect(marks.join()).not.toContain('FAKE');
});

const PIECES = [
  ...'/:@?#="\'\\… \n],-a1A',
  '://',
  'password',
  'token',
  'Bearer ',
  '--',
  '%40',
  '[hidden]',
  GITHUB,
  KEY,
];
const garbled = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 24, size: 'max' });

test.each([hideSecrets, hideSecretsInName, (text) => hideSecretsInValue(text, 'f')])(
  'filtering twice is filtering once (%#)',
  (hide) =>
    fc.assert(
      fc.property(garbled, (text) => hide(hide(text)) === hide(text)),
      { seed: 1, numRuns: 2000 },
    ),
);

test('a secret is found whatever stands on the lines around it', () => {
  const secret = fc.constantFrom('password=hunter2', 'https://me:hunter2@host', 'https://host/x?sig=hunter2');
  fc.assert(
    fc.property(garbled, secret, garbled, (...lines) => !hideSecrets(lines.join('\n')).includes('hunter2')),
    { seed: 1, numRuns: 1000 },
  );
});

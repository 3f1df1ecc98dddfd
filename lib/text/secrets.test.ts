import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutSecrets } from './secrets';

test.each([
  ['Get "https://me:pw@host/x?sig=a&b=c": refused', 'Get "https://host/x?…": refused'],
  ['https://token@host:8443/x', 'https://host:8443/x'],
  ['https://me:p/w@host/x', 'https://host/x'],
  ['https://me:p@w@host/x', 'https://host/x'],
  ['https://host/x?token failed', 'https://host/x?… failed'],
  ['https://host/x#access_token=a', 'https://host/x#…'],
  ['user_data?sig=a', 'user_data?…'],
  ['cut off at https://me:passw…', 'cut off at https://…'],
])('%s loses its secret', (text, kept) => expect(withoutSecrets(text)).toBe(kept));

test.each([
  'docker://registry:5000/app@sha256:1f',
  'http://[::1]:80/getty@tty1.service',
  'is /dev/sda mounted? attempt #2',
  'GET http://169.254.169.254/openstack/latest/user_data: attempt #1',
])('%s stays', (text) => expect(withoutSecrets(text)).toBe(text));

test('text never grows, so it stays within the limit that it was cut to', () => {
  const text = fc.string({ unit: fc.constantFrom(...'/:@?#="… a1', '//'), maxLength: 30 });
  fc.assert(
    fc.property(text, (given) => withoutSecrets(given).length <= given.length),
    { seed: 1, numRuns: 2000 },
  );
});

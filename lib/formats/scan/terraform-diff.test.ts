import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differences, showDifference } from './terraform-diff';
import { KnownSecrets, Sensitivity } from './terraform-secrets';

const shown = (after: object) =>
  differences({}, after, new Sensitivity()).map((each) => showDifference(each, new KnownSecrets()).after);

test.each([
  [{ instance_type: 't3.large' }, 'instance_type = "t3.large"'],
  [{ ingress: [{ from_port: 22 }] }, 'ingress.0.from_port = 22'],
  [{ versioning: [{ enabled: false }] }, 'versioning.0.enabled = false'],
  [{ tags: { Owner: 'Data platform' } }, 'tags.Owner = "Data platform"'],
  [{ labels: { env: 'prod' } }, 'labels.env = "prod"'],
  [{ token_ttl: 3600 }, 'token_ttl = 3600'],
  [{ manage_master_user_password: true }, 'manage_master_user_password = true'],
  [{ password: 123456 }, 'password = (sensitive)'],
  [{ tunnel1_preshared_key: 'FAKE' }, 'tunnel1_preshared_key = (sensitive)'],
  [{ plaintext_value: 'FAKE' }, 'plaintext_value = (sensitive)'],
  [{ tags: { DB_PASS: 'FAKE' } }, 'tags.DB_PASS = (sensitive)'],
  [{ env: [{ value: 'FAKE' }] }, 'env.0.value = [hidden]'],
  [{ args: ['FAKE'] }, 'args.0 = [hidden]'],
  [{ container_definitions: '[{"value":"FAKE"}]' }, 'container_definitions = [hidden]'],
  [{ endpoint: 'https://hooks.example/FAKE' }, 'endpoint = [hidden]'],
  [{ script: 'login\nFAKE' }, 'script = [hidden]'],
  [{ content: 'FAKE'.repeat(17) }, 'content = [hidden]'],
])('%j is shown as %s', (after, line) => expect(shown(after)).toEqual([line]));

test('no nested string is shown, whatever its path', () => {
  const path = fc.array(fc.constantFrom('a', 'tags', 'value', 0), { minLength: 1 });
  const nest = (names) => names.reduceRight((inner, name) => (name === 0 ? [inner] : { [name]: inner }), 'FAKE');
  fc.assert(
    fc.property(
      path,
      (names) => void expect(shown({ block: nest(names) })).toEqual([`block.${names.join('.')} = [hidden]`]),
    ),
    { seed: 1 },
  );
});

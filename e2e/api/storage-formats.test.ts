// A small backup of each storage format must stay readable. Never change one. See also released-data.test.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '@/lib/package';
import { bootwatch } from '../support/cli';
import { emptyStorage, expectToCarryOn, serverOn } from '../support/restored';

const folder = packagePath('e2e/api/fixtures/storage');
const formats = readdirSync(folder).flatMap((name) => /(.*)\.gz$/.exec(name)?.[1] ?? []);

test('there is a fixture', () => {
  expect(formats).not.toEqual([]);
});

test.each(formats)('a backup in format %s is restored, and read back through the API', async (format) => {
  const { secret, ...expected } = JSON.parse(readFileSync(`${folder}/${format}.json`, 'utf8'));
  const env = await emptyStorage();
  expect(await bootwatch(['restore', '--no-pause', `${folder}/${format}.gz`], { env })).toMatchObject({
    code: 0,
    stderr: '',
  });
  await expectToCarryOn(await serverOn(env, { BOOTWATCH_AUTH_SECRET: secret }), expected);
});

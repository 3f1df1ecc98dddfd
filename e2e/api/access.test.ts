import { expect, test } from 'vitest';
import { ROUTES } from '@/lib/server/api/routes';
import { apiOf } from '../support/api';
import { EVERYONE } from './access-rules/roles';

const api = apiOf();

// Written out apart from the route table, so that a new or changed route has to be stated twice.
const ALLOWED = Object.assign(
  {},
  ...Object.values(import.meta.glob('./access-rules/*.rules.ts', { eager: true, import: 'default' })),
);

test('every route needs a token, and lets in just its roles', async () => {
  const tokens = await Promise.all(EVERYONE.map(api.makeToken));
  const admitted = {};
  for (const route of ROUTES) {
    const method = route.method.toUpperCase();
    const statusFor = async (token) => (await api.call(method, route.path.replace(/\{.*\}/, '0'), { token })).status;
    expect([await statusFor(null), await statusFor('bw_unknown')]).toEqual([401, 401]);
    const statuses = await Promise.all(tokens.map(({ token }) => statusFor(token)));
    expect(statuses.filter((status) => status === 401 || status >= 500)).toEqual([]);
    admitted[`${method} ${route.path}`] = EVERYONE.filter((_, index) => statuses[index] !== 403);
  }
  expect(admitted).toEqual(ALLOWED);
});

test('a token is shown once, audited without its secret, and dead once revoked', async () => {
  const { id, name, token } = await api.makeToken('viewer');
  expect(await api.answer(200, 'GET', '/me', { token })).toEqual({
    kind: 'token',
    name: `token:${name}`,
    role: 'viewer',
  });
  const listed = await api.items('/tokens');
  expect(listed).toContainEqual(expect.objectContaining({ id, hint: token.slice(-4) }));

  await api.answer(204, 'DELETE', `/tokens/${id}`);
  await api.answer(401, 'GET', '/me', { token });
  await api.answer(404, 'DELETE', `/tokens/${id}`);
  const audit = await api.items('/audit', { target: id });
  expect(audit.map(({ action }) => action)).toEqual(['token.revoke', 'token.create']);
  expect(JSON.stringify([listed, audit])).not.toContain(token);
});

test('the OpenAPI document is open to all, has every route, and every reference in it resolves', async () => {
  const document = await api.answer(200, 'GET', '/openapi.json', { token: null });
  const operations = Object.entries(document.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(operations.sort()).toEqual(Object.keys(ALLOWED).sort());
  expect(document.paths['/issues.csv'].get.tags).toEqual(['issues']);
  const referenced = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) => target);
  expect(Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`)).toEqual(
    expect.arrayContaining(referenced.filter((target) => target !== '#/components/parameters/IdempotencyKey')),
  );
  expect(document.components.schemas.MetadataReport.required).toEqual(['kind', 'subject', 'observedAt', 'sources']);
});

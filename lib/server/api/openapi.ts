import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import { PERMISSIONS } from '@/lib/contract/access';
import { IDEMPOTENCY_HEADER, KEY_LIFETIME_HOURS } from '@/lib/contract/idempotency';
import { problem } from '@/lib/contract/problem';
import { takesIdempotencyKey } from './idempotency';
import type { Route } from './route';

const FILE = { type: 'string', format: 'binary' } as const;

const idempotencyHeader = z.object({
  [IDEMPOTENCY_HEADER]: z
    .string()
    .optional()
    .meta({
      description: `A random key, such as a UUID. For ${KEY_LIFETIME_HOURS} hours, the same request with the same key gets the first answer again and changes nothing.`,
      param: { id: 'IdempotencyKey' },
    }),
});

function requestBodyOf({ body, upload }: Route): ZodOpenApiOperationObject['requestBody'] {
  if (body) return { content: { 'application/json': { schema: body } } };
  if (!upload) return undefined;
  const content = upload.schema ? { 'application/json': { schema: upload.schema } } : { '*/*': { schema: FILE } };
  return { required: true, description: upload.description, content };
}

function operationOf(route: Route): ZodOpenApiOperationObject {
  const { method, path, summary, permission, query, extraQuery, response, download = [] } = route;
  const parameter = /\{(\w+)\}/.exec(path)?.[1];
  const content = {
    ...(response && { 'application/json': { schema: response } }),
    ...Object.fromEntries(download.map((type) => [type, { schema: FILE }])),
  };
  const hasContent = Object.keys(content).length > 0;
  return {
    operationId: method + path.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase()),
    summary,
    description: `Roles: ${PERMISSIONS[permission].join(', ')}.${extraQuery ? ' Also takes `label.NAME=VALUE`.' : ''}`,
    tags: [path.split(/[/.]/)[1] ?? ''],
    requestParams: {
      ...(takesIdempotencyKey(route) && { header: idempotencyHeader }),
      ...(query && { query }),
      ...(parameter && { path: z.object({ [parameter]: z.string() }) }),
    },
    requestBody: requestBodyOf(route),
    responses: {
      [route.status ?? (hasContent ? 200 : 204)]: { description: 'Done.', ...(hasContent && { content }) },
      default: { description: 'A refusal or a failure.', content: { 'application/problem+json': { schema: problem } } },
    },
  };
}

export function openApiDocument(routes: Route[], version: string) {
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes) paths[route.path] = { ...paths[route.path], [route.method]: operationOf(route) };
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Bootwatch', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: '/api/v1' }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  });
}

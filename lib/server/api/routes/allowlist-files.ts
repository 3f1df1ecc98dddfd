import { applyFile, diffFile, exportFile, listSources } from '@/lib/allowlist/files';
import {
  ALLOWLIST_TYPE,
  allowlistTooLarge,
  applyQuery,
  exportQuery,
  fileDiff,
  type FileQuery,
  fileQuery,
  sourceList,
} from '@/lib/contract/allowlist-files';
import { Problem } from '@/lib/contract/problem';
import { fileAnswer } from '../answers';
import { route, type Call } from '../route';

const upload = {
  description:
    "Bootwatch's YAML, OSISM's `allow:` file or `kola-denylist.yaml`, of up to 4 MiB. One bad entry is a 400 with its line.",
};

async function readFile({ readUpload, parse, query: { format, subject } }: Call<FileQuery, unknown>) {
  const bytes = await readUpload().catch((error: unknown) => {
    // The limit of any upload is higher than an allowlist's, so naming it would mislead.
    throw error instanceof Problem && error.status === 413 ? new Problem(413, allowlistTooLarge()) : error;
  });
  return parse('allowlist', bytes, { format, subject });
}

export const allowlistFileRoutes = [
  route({
    method: 'get',
    path: '/allowlist/sources',
    summary: 'List the names of the files that have entries',
    permission: 'read',
    response: sourceList,
    handle: ({ services }) => listSources(services.db),
  }),
  route({
    method: 'get',
    path: '/allowlist/export',
    summary: 'Export the allowlist as YAML',
    permission: 'read',
    query: exportQuery,
    download: [ALLOWLIST_TYPE],
    handle: async ({ services, query }) =>
      fileAnswer(await exportFile(services, query.source), ALLOWLIST_TYPE, 'allowlist.yaml'),
  }),
  route({
    method: 'post',
    path: '/allowlist/diff',
    summary: 'See what applying a file would change',
    permission: 'read',
    query: fileQuery,
    upload,
    response: fileDiff,
    handle: async (call) => diffFile(call.services, await readFile(call), call.query),
  }),
  route({
    method: 'post',
    path: '/allowlist/apply',
    summary: "Make a file's entries what the file says",
    permission: 'triage',
    query: applyQuery,
    upload,
    response: fileDiff,
    handle: async (call) => applyFile(call.services, await readFile(call), call.query),
  }),
];

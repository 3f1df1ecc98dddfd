import { readdirSync } from 'node:fs';
import nextVitals from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

// The folders of lib, lowest first. Each may import only from the layers before its own.
const SHARED = [
  ['text', 'trend', 'regions'],
  // The wire format is one thing in three folders, which may import each other.
  ['{report,contract,match}'],
  ['checks', 'attribution', 'install', 'client'],
  ['formats'],
  ['pins', 'watcher', 'demo', 'fuzz'],
];
const LAYERS = [
  ...SHARED,
  ['log', 'db'],
  ['issues', 'backup', 'jobs'],
  ['ingest'],
  ['queries'],
  ['allowlist', 'triage', 'auth', 'gate', 'export', 'doctor', 'notify', 'rejections', 'retention'],
  ['expiry', 'clock', 'metrics'],
  ['api'],
  ['server'],
  ['cli'],
];

const foldersIn = (layers) => layers.flat(2).flatMap((glob) => glob.match(/\w+/g));

for (const entry of readdirSync(new URL('lib', import.meta.url), { withFileTypes: true })) {
  if (entry.isDirectory() && !foldersIn(LAYERS).includes(entry.name)) {
    throw new Error(`Give lib/${entry.name} a layer in eslint.config.js.`);
  }
}

function importingOnly(files, folders, { fromLib = true } = {}) {
  const message = 'Imports point one way: see docs/architecture.md.';
  const others = foldersIn(LAYERS).filter((folder) => !folders.includes(folder));
  const patterns = [
    {
      regex: `^@/(e2e|bench|scripts${fromLib ? '|app|components' : ''}|lib/(${others.join('|') || '$'}))(/|$)`,
      message,
    },
    { regex: '^\\.\\./\\.\\./', message: 'Import from another folder by its @/ path.' },
  ];
  return {
    files,
    ignores: ['**/*.test.*', '**/*.testkit.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  globalIgnores(['.next', 'dist', 'lib/db/generated', 'next-env.d.ts', '.bootwatch*', 'test-results']),
  { files: ['{app,components}/**'], extends: [nextVitals] },
  typescript.configs.strict,
  { rules: { eqeqeq: ['error', 'smart'] } },
  importingOnly(['{app,components}/**'], foldersIn(SHARED), { fromLib: false }),
  LAYERS.flatMap((layer, height) =>
    layer.map((glob) => importingOnly([`lib/${glob}/**`], foldersIn([LAYERS.slice(0, height), glob]))),
  ),
);

import { runQuietly, say, stamp } from './project.js';

const SOURCES = [
  'app',
  'components',
  'lib',
  'package-lock.json',
  'next.config.js',
  'postcss.config.js',
  'tsconfig.json',
];

/** Builds the dashboard if its sources have changed, calling `beforeBuild` first. */
export function ensurePages(beforeBuild = () => {}) {
  const pages = stamp('.next/.sources', SOURCES);
  if (pages.isCurrent) return;
  beforeBuild();
  say('Building the dashboard (a minute or two)…');
  // Turbopack's output does not survive `npm pack`, and it refuses a linked node_modules.
  runQuietly('Building the dashboard', process.execPath, ['node_modules/next/dist/bin/next', 'build', '--webpack'], {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
  });
  pages.record();
}

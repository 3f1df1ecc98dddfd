import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '@/lib/package';
import { apiOf, unique } from '../support/api';
import { run } from '../support/cli';
import { folderForTest } from '../support/scoped';

const api = apiOf();
const docs = readFileSync(packagePath('docs/drift.md'), 'utf8');
const [pinConfig, ...recipes] = [...docs.matchAll(/```yaml\n([^]*?)```/g)].map(([, block]) => block);
const [github, gitlab] = recipes.map((block) => parse(block));

function githubJob(name, secrets) {
  const steps = github.jobs[name].steps.filter((step) => step.run);
  const scripts = steps.map(({ run: script, env }) => {
    const [, secret] = /^\$\{\{ secrets\.(\w+) }}$/.exec(env.BOOTWATCH_TOKEN);
    return `export BOOTWATCH_TOKEN="$${secret}" PATH="$(tail -n 1 "$GITHUB_PATH"):$PATH"\n${script}`;
  });
  // GitHub sets pipefail only where the shell is named.
  const flags = github.defaults?.run.shell === 'bash' ? ['-eo', 'pipefail'] : ['-e'];
  return { args: [...flags, '-c', scripts.join('\n')], env: secrets };
}

const gitlabJob = (name, secrets) => ({
  args: ['-eo', 'pipefail', '-c', [...gitlab[gitlab[name].extends].before_script, ...gitlab[name].script].join('\n')],
  env: { ...gitlab[name].variables, ...secrets },
});

test.each([
  ['GitHub Actions', githubJob, 'pull-request'],
  ['GitLab CI', gitlabJob, 'merge-request'],
])(
  'the jobs for %s in the docs push from main, and fail a change only on what it adds',
  async (_name, jobOf, proposal) => {
    const [cwd, subject] = [folderForTest(), unique('acme/release')];
    const write = (name, text) => writeFileSync(join(cwd, name), text);
    const [{ sha256 }] = (await api.get('/cli')).files;
    write('path', '/nowhere\n');
    write('pin-scan.yaml', pinConfig);
    write('images.j2', "image: {{ versions['used'] }}\n");
    const secrets = {
      BOOTWATCH_INGEST_TOKEN: (await api.makeToken('ingest')).token,
      BOOTWATCH_VIEWER_TOKEN: (await api.makeToken('viewer')).token,
    };
    function runJob(name, orphans, overrides = {}) {
      write('base.yml', `docker_images:\n${['used', ...orphans].map((pin) => `  ${pin}: '1'\n`).join('')}`);
      const { args, env } = jobOf(name, secrets);
      const ofGithub = { GITHUB_REPOSITORY: subject, GITHUB_SHA: 'abc123', GITHUB_STEP_SUMMARY: 'summary.md' };
      const ofGitlab = { CI_PROJECT_PATH: subject, CI_COMMIT_SHA: 'abc123' };
      const shared = {
        HOME: cwd,
        RUNNER_TEMP: cwd,
        GITHUB_PATH: 'path',
        BOOTWATCH_TOKEN: '',
        BOOTWATCH_SHA256: sha256,
      };
      return run('bash', args, { cwd, env: { ...shared, ...ofGithub, ...ofGitlab, ...env, ...overrides } });
    }

    expect(await runJob('daily', ['old'])).toMatchObject({ code: 1, stdout: expect.stringMatching(/gate failed/) });
    const stored = await api.only('/scans', { subject });
    expect(stored).toMatchObject({ status: 'complete', revision: 'abc123', openFindings: 1 });

    expect(await runJob(proposal, ['old'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/gate passed/) });
    const adding = await runJob(proposal, ['old', 'added']);
    expect(adding.code).toBe(1);
    expect(adding.stdout.match(/release_pin_orphan \w+/g)).toEqual(['release_pin_orphan added']);
    expect(await api.only('/scans', { subject })).toEqual(stored);
    expect((await runJob(proposal, [], { BOOTWATCH_VIEWER_TOKEN: '' })).stderr).toContain('401');
    const otherChecksum = await runJob(proposal, [], { BOOTWATCH_SHA256: '0'.repeat(64) });
    expect(otherChecksum).toMatchObject({ stdout: '', stderr: expect.stringContaining('404') });

    await api.allow({ check: 'drift.release_pin_orphan', subject, key: 'old' });
    expect(await runJob('daily', ['old'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/gate passed/) });

    write('pin-scan.yaml', pinConfig.replace('images.j2', 'moved.j2'));
    const stoppedBeforeTheGate = { code: 1, stdout: '', stderr: expect.stringContaining('moved.j2') };
    expect(await runJob(proposal, [])).toMatchObject(stoppedBeforeTheGate);
    expect(await runJob('daily', [])).toMatchObject(stoppedBeforeTheGate);
    expect(await api.only('/scans', { subject })).toMatchObject({ status: 'failed', openFindings: 1 });
  },
  180_000,
);

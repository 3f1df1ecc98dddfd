import type { Command } from 'commander';
import type { FileOptions } from '../allowlist';
import { runWithExitCodes } from '../exit-codes';

const DESCRIPTIONS = {
  diff: 'show what applying a file would change (exit 1 if anything)',
  apply: "make a file's entries what the file says, and prune the ones that it no longer has",
};

export function registerAllowlist(program: Command) {
  const allowlist = program.command('allowlist').description('keep the allowlist as code');

  runWithExitCodes(
    allowlist
      .command('export')
      .description('print the allowlist as YAML')
      .option('--source <name>', "only this file's entries"),
    async ({ source }: { source?: string }) => (await import('../allowlist')).exportAllowlist(source),
  );

  for (const action of ['diff', 'apply'] as const) {
    const command = allowlist
      .command(action)
      .description(DESCRIPTIONS[action])
      .argument('<file>', "Bootwatch's YAML, OSISM's allow: file or kola-denylist.yaml; - is standard input")
      .option(
        '--source <name>',
        'the name that its entries are kept under (default: the source in the file, or else its repository and path)',
      )
      .option('--subject <subject>', 'bind the entries that name no subject to this one')
      .option('--format <format>', 'bootwatch, osism or kola (default: told from the file)')
      .option('--adopt', 'take over the hand-made entries that the file repeats or narrows')
      .option('--json', 'print the changes as JSON');
    if (action === 'apply')
      command.option('--preview <id>', 'make the changes that this diff showed, or none (exit 1)');
    runWithExitCodes(command, async (file: string, options: FileOptions) =>
      (await import('../allowlist')).sendAllowlist(action, file, options),
    );
  }
}

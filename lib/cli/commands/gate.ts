import { type Command, Option } from 'commander';
import { runWithExitCodes } from '../exit-codes';
import type { GateOptions } from '../gate';

export function registerGate(program: Command) {
  const command = program
    .command('gate')
    .description(
      'fail a CI job on open findings, stale entries and checks that did not run (exit 0, 1, or 2 if unknown)',
    )
    .addOption(new Option('--subject <subject>', 'judge what is stored for this subject').conflicts('scan'))
    .option('--scope <scope>', "the subject's scope, if its id is in several")
    .option('--scan <file>', 'judge only what this scan report adds, and store nothing; - is standard input')
    .option('--require <CHECK[:KEY]>', 'must have run; repeat it, or use commas', (more, earlier?: string) =>
      earlier === undefined ? more : `${earlier},${more}`,
    )
    .option(
      '--max-age <seconds>',
      'how old a required scan may be (default: twice its promised interval, or else 30 days)',
    )
    .addOption(
      new Option('--format <format>', 'how to print the answer').choices(['text', 'json', 'markdown']).default('text'),
    );
  runWithExitCodes(command, async (options: GateOptions) => (await import('../gate')).runGate(options));
}

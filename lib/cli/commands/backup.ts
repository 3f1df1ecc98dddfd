import type { Command } from 'commander';
import { runWithExitCodes } from '../exit-codes';

export function registerBackup(program: Command) {
  const backup = program
    .command('backup')
    .description("write a snapshot of the database that the server's settings name")
    .argument('<file>', 'replaced only once the new backup is whole')
    .option('--remote', 'ask the running server at BOOTWATCH_URL, with an admin BOOTWATCH_TOKEN');
  runWithExitCodes(backup, async (file: string, options: { remote?: boolean }) =>
    (await import('../backup')).runBackup(file, options),
  );

  const restore = program
    .command('restore')
    .description("load a backup into the empty database that the server's settings name")
    .argument('<file>', 'written by `bootwatch backup`, of this version or an older one')
    .option(
      '--no-pause',
      'for a move: the old server stopped before this backup, so keep all access and go on sending',
    );
  runWithExitCodes(restore, async (file: string, options: { pause: boolean }) =>
    (await import('../restore')).runRestore(file, options),
  );
}

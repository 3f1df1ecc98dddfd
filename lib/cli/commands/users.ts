import type { Command } from 'commander';
import type { ResetOptions } from '../users';

export function registerUsers(program: Command) {
  const users = program
    .command('users')
    .description(
      "see accounts, shut one out or get back into one, straight on the database, with the server's settings",
    );
  users
    .command('list')
    .description('list the accounts')
    .action(async () => (await import('../users')).printUsers());
  users
    .command('disable')
    .description('disable an account; if that would suspend tokens, only list them')
    .argument('<email>')
    .option('--yes', 'disable it, and suspend the tokens')
    .action(async (email: string, options: { yes?: boolean }) =>
      (await import('../users')).disableUser(email, options),
    );
  users
    .command('reset-password')
    .description('give an account a new password and print it; enables the account and ends its sessions')
    .argument('<email>')
    .option('--password-stdin', 'read the new password from standard input, and print none')
    .option('--admin', 'also make the account an admin')
    .action(async (email: string, options: ResetOptions) => (await import('../users')).resetPassword(email, options));
}

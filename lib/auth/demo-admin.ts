import { randomBytes } from 'node:crypto';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { createUser, passwordAccount } from './users';

export interface Credentials {
  email: string;
  password: string;
}

/** The account behind the demo's one-click sign-in. Its password is known to this process alone. */
export async function createDemoAdmin(db: Db): Promise<Credentials> {
  const credentials = { email: 'demo@example.com', password: randomBytes(32).toString('hex') };
  const { email } = credentials;
  const account = await passwordAccount(credentials.password);
  await db.$transaction((tx) =>
    createUser({ tx, actor: email, now: serverNow() }, { name: 'Demo', email, role: 'admin' }, account),
  );
  return credentials;
}

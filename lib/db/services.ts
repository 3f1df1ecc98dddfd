import type { Thresholds } from '@/lib/checks/thresholds';
import type { Db, RawTx, Tx } from './client';
import type { AroundWork } from './transaction';

/** What an operation needs from the process. Time is an argument, so that tests can set it. */
export interface Services {
  db: Db;
  thresholds: Thresholds;
  now: number;
  aroundWork?: AroundWork;
}

/** The same, inside a transaction. */
export interface Work extends Omit<Services, 'db'> {
  tx: Tx;
}

export interface RawWork extends Omit<Work, 'tx'> {
  tx: RawTx;
}

/** An operation that a person or a token asked for. */
export type Acting<Base> = Base & { actor: string };

/** What all replicas share, outside the database. */
export interface Installation {
  /** Where people reach the server: its public URL, if it has one. */
  url: string;
  secret: string;
}

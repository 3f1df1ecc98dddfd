// A destination's URL and credentials are stored encrypted, as one box.
import { keyFor, sealJson, unsealJson } from '@/lib/db/sealing';

export interface Credentials {
  url: string;
  signingSecret?: string;
  bearerToken?: string;
}

export const UNREADABLE =
  "Its URL cannot be decrypted, because the server's secret (BOOTWATCH_AUTH_SECRET) has changed. Restore the secret, or enter the URL again.";

const keyOf = (secret: string) => keyFor('bootwatch notification secrets', secret);

export const seal = (credentials: Credentials, secret: string) => sealJson(credentials, keyOf(secret));

/** Null if it was sealed under another secret, or has been altered. */
export const unseal = (sealed: string, secret: string) => unsealJson<Credentials>(sealed, keyOf(secret));

// A secret that must be read again is stored as an AES-256-GCM box, so a copy of the database does not give it.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Each purpose has a key of its own, derived from the server's secret. */
export const keyFor = (purpose: string, secret: string) => Buffer.from(hkdfSync('sha256', secret, '', purpose, 32));

export function sealJson(value: object, key: Buffer): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const box = Buffer.concat([iv, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]);
  return box.toString('base64');
}

/** Null if it was sealed under another key, or has been altered. */
export function unsealJson<Value extends object>(sealed: string, key: Buffer): Value | null {
  const box = Buffer.from(sealed, 'base64');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, box.subarray(0, IV_BYTES));
    decipher.setAuthTag(box.subarray(-TAG_BYTES));
    return JSON.parse(
      Buffer.concat([decipher.update(box.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString(),
    );
  } catch {
    return null;
  }
}

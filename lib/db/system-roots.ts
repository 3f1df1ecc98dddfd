// libpq's `sslrootcert=system`, which the driver would take for the name of a file.
import { existsSync } from 'node:fs';

/** Where systems keep their trusted CAs: Debian and Alpine, Red Hat, SUSE, then macOS and the BSDs. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Puts the system's file of CAs in the place of `system`. Where there is none, Node.js's own CAs apply. */
export function withSystemRoots(url: string): string {
  const [, base = url, query] = /^([^?]*)\?(.*)$/s.exec(url) ?? [];
  const parameters = new URLSearchParams(query);
  if (parameters.getAll('sslrootcert').at(-1) !== 'system') return url;

  // Anyone can get a certificate from a public CA, so it proves nothing unless the host's name is checked too.
  if (parameters.getAll('sslmode').some((mode) => mode !== 'verify-full')) {
    throw new Error('DATABASE_URL has sslrootcert=system, so its sslmode must be verify-full, or be left out.');
  }
  parameters.set('sslmode', 'verify-full');
  const bundle = process.env.SSL_CERT_FILE || BUNDLES.find(existsSync);
  if (bundle) parameters.set('sslrootcert', bundle);
  else parameters.delete('sslrootcert');
  return `${base}?${parameters}`;
}

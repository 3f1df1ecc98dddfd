import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const REQUEST = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');

/** Makes a private CA in a folder. Its certificate is in `file`. */
export function createAuthority(folder: string, name = 'ca') {
  function create(name: string, ...options: string[]) {
    const [certFile, keyFile] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
    const files = ['-subj', `/CN=${name}`, '-out', certFile, '-keyout', keyFile];
    execFileSync('openssl', [...REQUEST, ...files, ...options], { stdio: 'pipe' });
    return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
  }
  const { certFile, keyFile } = create(name);
  return {
    file: certFile,
    /** `host` is as in a subjectAltName: `IP:127.0.0.1` or `DNS:localhost`. */
    issue: (host: string) =>
      create(
        `${name}-${host.replace(':', '-')}`,
        ...['-CA', certFile, '-CAkey', keyFile],
        ...['-addext', `subjectAltName=${host}`, '-addext', 'basicConstraints=CA:FALSE'],
      ),
  };
}

import { execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { scratchFolder } from './process';
import { programsIn } from './programs';

const PROGRAMS = ['etcd', 'kube-apiserver', 'kubectl'];
const START_TIMEOUT_MS = 150_000;

const locate = programsIn(process.env.TEST_KUBERNETES_BIN);
const missing = PROGRAMS.filter((program) => !locate(program));

/** Why the tests on a real API server cannot run here, if they cannot. */
export const kubernetesLack = missing.length
  ? `${missing.join(', ')} not found on PATH or in TEST_KUBERNETES_BIN (.ci/install-kubernetes installs them)`
  : undefined;

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function launch(program: string, folder: string, flags: Record<string, unknown>) {
  const logFile = join(folder, `${program}.log`);
  const log = openSync(logFile, 'a');
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(locate(program) ?? program, args, {
    cwd: folder,
    env: {} as NodeJS.ProcessEnv,
    stdio: ['ignore', log, log],
  });
  const exited = once(child, 'exit');
  const kill = () => void child.kill('SIGKILL');
  process.once('exit', kill);
  return {
    assertRunning() {
      if (child.exitCode !== null) throw new Error(`${program} exited:\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
    },
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
    },
  };
}

export type Kubernetes = Awaited<ReturnType<typeof startKubernetes>>;

/** A real kube-apiserver and etcd on loopback, with RBAC and no controllers. */
export async function startKubernetes({ auditRules = [{ level: 'None' }] }: { auditRules?: object[] } = {}) {
  if (kubernetesLack) throw new Error(kubernetesLack);
  const folder = scratchFolder();
  const [clientPort, peerPort, port = 0] = await freePorts(3);
  const [clients, peers] = [clientPort, peerPort].map((each) => `http://127.0.0.1:${each}`);
  const adminToken = randomBytes(16).toString('hex');
  const certificate = join(folder, 'certs/apiserver.crt');
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(folder, 'sa.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens.csv'), `${adminToken},admin,1,system:masters\n`);
  writeFileSync(
    join(folder, 'audit.json'),
    JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: auditRules }),
  );

  const agent = new Agent({ keepAlive: true, maxSockets: 16 });
  /** Calls the API with all rights, under the name `as` if given. A patch is a merge patch unless it is to `apply`. */
  function call(method: string, path: string, body?: unknown, { as, apply }: { as?: string; apply?: boolean } = {}) {
    const headers = {
      authorization: `Bearer ${adminToken}`,
      'content-type': `application/${apply ? 'apply-patch+yaml' : method === 'PATCH' ? 'merge-patch+json' : 'json'}`,
      ...(as && { 'impersonate-user': as, 'impersonate-group': 'system:masters' }),
    };
    return new Promise<unknown>((resolve, reject) => {
      request(
        { host: '127.0.0.1', port, path, method, headers, agent, ca: readFileSync(certificate) },
        async (response) => {
          const answer = await json(response).catch(() => undefined);
          if ((response.statusCode ?? 500) < 300) resolve(answer);
          else reject(new Error(`${method} ${path}: ${response.statusCode} ${JSON.stringify(answer)}`));
        },
      )
        .on('error', reject)
        .end(JSON.stringify(body));
    });
  }

  const etcd = launch('etcd', folder, {
    'data-dir': 'etcd',
    'listen-client-urls': clients,
    'advertise-client-urls': clients,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
  });
  let apiServer: ReturnType<typeof launch> | undefined;

  async function startApiServer() {
    apiServer = launch('kube-apiserver', folder, {
      'etcd-servers': clients,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'cert-dir': 'certs',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-key-file': 'sa.key',
      'service-account-signing-key-file': 'sa.key',
      'service-account-issuer': `https://127.0.0.1:${port}`,
      'service-cluster-ip-range': '10.0.0.0/24',
      'audit-policy-file': 'audit.json',
      'audit-log-path': 'audit.log',
    });
    const deadline = Date.now() + START_TIMEOUT_MS;
    const isReady = () =>
      call('GET', '/readyz').then(
        () => true,
        () => false,
      );
    while (!(existsSync(certificate) && (await isReady()))) {
      for (const program of [etcd, apiServer]) program.assertRunning();
      if (Date.now() > deadline) throw new Error('kube-apiserver did not become ready.');
      await sleep(250);
    }
  }

  /** Writes a kubeconfig for this server, or for a relay to it. */
  function kubeconfig({ token = adminToken, viaPort = port, namespace = '', proxy = '' } = {}) {
    const cluster = {
      server: `https://127.0.0.1:${viaPort}`,
      'certificate-authority': certificate,
      'proxy-url': proxy,
    };
    const file = join(folder, `kubeconfig-${randomBytes(4).toString('hex')}`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  /** Runs a script in which `kubectl`, and `oc` standing in for it, reach this server and no other. */
  async function shell(script: string) {
    const prelude = 'kubectl() { "$KUBECTL" --kubeconfig "$KUBECONFIG" "$@"; }; oc() { kubectl "$@"; }';
    const env = { PATH: process.env.PATH, HOME: folder, KUBECTL: locate('kubectl'), KUBECONFIG: kubeconfig() };
    const options = { env: env as unknown as NodeJS.ProcessEnv, maxBuffer: 2 ** 26 };
    return (await promisify(execFile)('sh', ['-ec', `${prelude}\n${script}`], options)).stdout;
  }

  const stopApiServer = async () => apiServer?.stop();
  async function stop() {
    agent.destroy();
    await Promise.all([stopApiServer(), etcd.stop()]);
    rmSync(folder, { recursive: true, force: true });
  }

  await startApiServer().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const auditLog = () => readFileSync(join(folder, 'audit.log'), 'utf8').replace(/[^\n]*$/, '');
  return { port, call, kubeconfig, shell, auditLog, stopApiServer, startApiServer, stop };
}

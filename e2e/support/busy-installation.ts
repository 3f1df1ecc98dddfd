// What an upgrade must carry over, beyond `fillInstallation`: the demo's fleet, and the cases that migrations get wrong.
import {
  aBootReport,
  aMetadataReport,
  anInventoryReport,
  aScanReport,
  WRONG_IP,
} from '@/lib/contract/report/reports.testkit';
import { createClient } from '@/lib/senders/client';
import { seedDemo } from '@/lib/senders/demo/seed';
import { ADMIN, createPerson, tokenOf } from './accounts';
import type { TestServer } from './server';

const FAR_OFF = '2100-01-01T00:00:00.000Z';
const labels = { scope: 'lab', platform: 'azure', region: 'northeurope' };

/** A report, or a tool's file. */
export type Upload = { report: object } | { format: string; query: Record<string, string>; file: string };

export async function callAs(url: string, headers: Record<string, string>, method: string, path: string, body?) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: text });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.status === 204 ? undefined : response.json();
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export async function upload({ url, adminToken }: TestServer, each: Upload) {
  const observedAt = new Date().toISOString();
  const [path, body] =
    'report' in each
      ? ['/reports', { ...each.report, observedAt }]
      : [`/imports/${each.format}?${new URLSearchParams({ ...each.query, observedAt })}`, each.file];
  const answer = await callAs(url, bearer(adminToken), 'POST', path, body);
  if (answer.accepted === 0) throw new Error(`${path}: ${JSON.stringify(answer)}`);
}

const units = (subject: string, ...names: string[]) => ({
  report: aBootReport({ subject, labels, failedUnits: names.map((name) => ({ name })) }),
});
const junit = (inside: string) => ({
  format: 'junit',
  query: { subject: 'lab-tests', 'label.scope': 'lab', 'label.os': 'windows' },
  file: `<testsuite name="suite"><testcase name="boots">${inside}</testcase></testsuite>`,
});
const sarif = (...files: string[]) => ({
  format: 'sarif',
  query: { subject: 'lab-code', 'label.scope': 'lab', checks: 'Lint' },
  file: JSON.stringify({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Lint' } },
        versionControlProvenance: [{ repositoryUri: 'https://git.example/lab', branch: 'main' }],
        results: files.map((uri) => ({
          ruleId: 'L1',
          level: 'error',
          message: { text: 'Unused import' },
          locations: [{ physicalLocation: { artifactLocation: { uri } } }],
        })),
      },
    ],
  }),
});
const metadata = (subject: string, rest = {}) => ({ report: aMetadataReport({ subject, labels, ...rest }) });
const scan = (...keys: string[]) => ({ report: aScanReport({ subject: 'lab-pins', labels: { scope: 'lab' }, keys }) });

/** By subject, what opens its findings and what then fixes them. */
const FAULTS: Record<string, { fault: Upload; fix: Upload }> = {
  'lab-wrong': { fault: metadata('lab-wrong', { ip: WRONG_IP }), fix: metadata('lab-wrong') },
  'lab-db': { fault: units('lab-db', 'pgbackup.service'), fix: units('lab-db') },
  'lab-web': { fault: units('lab-web', 'nginx.service'), fix: units('lab-web') },
  'lab-both': { fault: units('lab-both', 'nginx.service', 'pgbackup.service'), fix: units('lab-both') },
  'lab-pins': { fault: scan('a', 'b'), fix: scan() },
  'lab-tests': { fault: junit('<failure message="Timed out"/>'), fix: junit('') },
  'lab-code': { fault: sarif('a.py', 'b.py'), fix: sarif() },
};

async function addFleet(server: TestServer) {
  const { request } = createClient({ url: server.url, token: server.adminToken });
  await seedDemo({ url: server.url, token: server.adminToken });
  for (const { fault } of Object.values(FAULTS)) await upload(server, fault);

  const listed = { state: 'running' as const, createdAt: new Date(Date.now() - 3_600_000).toISOString() };
  const scoped = [
    { ...listed, subject: 'lab-wrong' },
    { ...listed, subject: 'lab-listed' },
    { ...listed, subject: 'lab-named', name: 'Lab-Named', subjectIsName: true },
    { ...listed, subject: 'lab-off', state: 'stopped' as const },
  ];
  await upload(server, { report: anInventoryReport({ subject: 'lab-project', labels, nodes: scoped }) });
  const nodes = [{ ...listed, subject: 'unscoped-listed' }];
  await upload(server, { report: anInventoryReport({ subject: 'unscoped-project', nodes }) });

  for (const { id } of (await request('GET', '/issues', { query: { scope: 'lab', check: 'boot.units' } })).items) {
    await request('PUT', `/issues/${id}/ack`, { body: { note: 'The backup host is down', until: FAR_OFF } });
    await request('PUT', `/issues/${id}/assignee`, { body: { assignee: ADMIN.email } });
    await request('POST', `/issues/${id}/comments`, { body: { text: 'Asked the storage team.' } });
  }
  const file =
    'allowlist:\n  - match: { check: drift.release_pin_orphan, subject: lab-pins, key: b }\n    reason: Read by hand\n';
  await callAs(server.url, bearer(server.adminToken), 'POST', '/allowlist/apply?source=allowlist.yaml', file);

  // Nothing may lapse, however long after its release a fixture is opened.
  for (const { id, expiresAt } of (await request('GET', '/allowlist')).items)
    if (expiresAt) await request('PATCH', `/allowlist/${id}`, { body: { expiresAt: FAR_OFF } });
  for (const { id, ack } of (await request('GET', '/issues', { query: { status: 'acknowledged' } })).items)
    await request('PUT', `/issues/${id}/ack`, { body: { note: ack.note, until: FAR_OFF } });
}

/** Returns the tokens' secrets, under names that say who made each. */
async function addPeople(server: TestServer) {
  const { url } = server;
  const root = bearer(server.adminToken);
  const tokens: Record<string, string> = {};
  async function make(headers, name: string, role: string, rest = {}) {
    const made = await callAs(url, headers, 'POST', '/tokens', { name, role, ...rest });
    tokens[name] = made.token;
    return made;
  }
  const admin = async () => {
    const { id, cookie } = await createPerson(server, 'admin');
    return { id, headers: { cookie, origin: url } };
  };
  const [stays, disabled, demoted] = [await admin(), await admin(), await admin()];

  for (const [maker, headers] of Object.entries({ stays, disabled, demoted }).map(
    ([n, p]) => [n, p.headers] as const,
  )) {
    const parent = await make(headers, `admin of ${maker}`, 'admin');
    await make(headers, `operator of ${maker}`, 'operator');
    await make(headers, `ingest of ${maker}`, 'ingest', { binding: { labels: { scope: 'lab' } } });
    await make(bearer(parent.token), `admin of a token of ${maker}`, 'admin');
  }
  await make(root, 'viewer of nobody', 'viewer');
  const revoked = await make(stays.headers, 'revoked', 'admin');
  await make(bearer(revoked.token), 'admin of a revoked token', 'admin');
  await callAs(url, root, 'DELETE', `/tokens/${revoked.id}`);
  const { id } = await make(stays.headers, 'rotated by disabled', 'admin');
  const rotated = await callAs(url, disabled.headers, 'POST', `/tokens/${id}/rotate`, { overlapSeconds: 0 });
  tokens['rotated by disabled'] = rotated.token;

  const invite = (headers, email: string) => callAs(url, headers, 'POST', '/invitations', { email, role: 'admin' });
  const links = {
    invitation: tokenOf(await invite(stays.headers, 'invited@example.com')),
    invitationOfDisabled: tokenOf(await invite(bearer(tokens['admin of disabled']), 'comeback@example.com')),
    reset: tokenOf(await callAs(url, root, 'POST', `/users/${stays.id}/reset-link`)),
  };
  await callAs(url, root, 'PATCH', `/users/${disabled.id}`, { disabled: true });
  await callAs(url, root, 'PATCH', `/users/${demoted.id}`, { role: 'operator' });
  return { tokens, links };
}

export async function makeBusy(server: TestServer) {
  await addFleet(server);
  return { faults: FAULTS, ...(await addPeople(server)) };
}

/** Every page of a list. */
export async function allOf({ url, adminToken }: TestServer, path: string) {
  const items = [];
  for (let cursor = ''; cursor !== null;) {
    const query = `${path.includes('?') ? '&' : '?'}limit=500${cursor && `&cursor=${encodeURIComponent(cursor)}`}`;
    const page = await callAs(url, bearer(adminToken), 'GET', `${path}${query}`);
    items.push(...page.items);
    cursor = page.nextCursor ?? null;
  }
  return items;
}

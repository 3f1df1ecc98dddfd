import { readFileSync } from 'node:fs';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { condition, FIGHT, hotLoopError, KEY, repeat, state, writes } from '@/lib/checks/controller/controller.testkit';
import { planIn } from '@/lib/senders/watcher/config';
import { newSubject } from '../support/watcher';

const manual = readFileSync(new URL('../../docs/hot-loops.md', import.meta.url), 'utf8');
const codeInManual = (language) => new RegExp(`\`\`\`${language}\n([^]*?)\n\`\`\``).exec(manual)[1];

function reporting() {
  const cluster = newSubject();
  const envelope = (ago) => ({
    kind: 'controller',
    subject: cluster.subject,
    observedAt: new Date(Date.now() - ago * 60_000).toISOString(),
  });
  async function send(...reports) {
    const { rejected } = await cluster.client.sendReports(
      reports.map(([ago, body]) => ({ ...envelope(ago), ...body })),
    );
    expect(rejected).toEqual([]);
  }
  return { ...cluster, send };
}

test("the manual's ten lines report a fight", async () => {
  const { url, adminToken } = inject('server');
  vi.stubEnv('BOOTWATCH_URL', url);
  vi.stubEnv('BOOTWATCH_TOKEN', adminToken);
  onTestFinished(() => void vi.unstubAllEnvs());
  const example = codeInManual('js');
  expect(example.split('\n')).toHaveLength(10);
  const { reportWrite } = await import(`data:text/javascript,${encodeURIComponent(example)}`);

  const { subject, findings } = newSubject();
  for (const write of writes(repeat(3, FIGHT))) await reportWrite(subject, write);
  expect(await findings()).toMatchObject([{ key: KEY, severity: 'warning' }]);
});

test("the manual's configs are valid", () => {
  const [wide, own] = [...manual.matchAll(/```yaml\n([^]*?)```/g)].map(([, code]) => planIn(Buffer.from(code)));
  expect([wide.allKinds, own.allKinds]).toEqual([true, false]);
  expect(own.selections.find(({ namespace }) => namespace === 'shop').fieldsOf()).toHaveLength(2);
});

test('a fight keeps one finding from its warning, through a resolution, to its return', async () => {
  const { send, findings, client, subject } = reporting();
  const first = writes(repeat(3, FIGHT), { ago: 600 });
  await send([500, { writes: first.slice(3) }], [501, { writes: first.slice(0, 3) }]);
  const [{ id, severity }] = await findings();
  expect(severity).toBe('warning');

  await send([400, { states: [state('ami-new')] }], [399, { writes: first }]);
  expect(await findings()).toMatchObject([{ id, state: 'resolved' }]);

  await send([300, { conditions: [condition('True', hotLoopError('worker-a'))] }]);
  await send([200, { cluster: { version: '4.18.3', machineManagers: [] } }]);
  expect(await findings()).toMatchObject([
    {
      id,
      state: 'open',
      severity: 'critical',
      remediation: expect.stringContaining('"machineManagers":[]'),
      evidence: { writes: { length: 6 } },
    },
  ]);
  const { items } = await client.request('GET', '/issues', { query: { subject } });
  expect(items).toMatchObject([{ title: expect.stringContaining('Hot loop on the boot image') }]);
});

test('the longest names that a report may hold are stored', async () => {
  const { send, findings } = reporting();
  const random = (length) =>
    Array.from({ length }, () => String.fromCodePoint(0x4e00 + Math.floor(Math.random() * 0x5000))).join('');
  await send([1, { writes: writes(repeat(3, FIGHT), { ago: -1e6, resource: random(400), field: random(200) }) }]);
  expect(await findings()).toHaveLength(1);
});

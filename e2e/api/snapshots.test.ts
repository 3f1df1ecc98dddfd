import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { unpackSnapshot } from '@/lib/ingest/snapshot';
import { aBootReport, aMetadataReport } from '@/lib/report/reports.testkit';
import { useStore } from '../support/store';

const store = useStore();

test("a signed URL in a node's report reaches no table", async () => {
  const url = 'https://me:hush@config.example/node.ign?sig=hush';
  const boot = aBootReport({
    outcome: 'failed',
    error: `GET ${url} failed`,
    fetches: [{ source: 'config-server', path: url, error: `GET ${url} timed out` }],
    failedUnits: [{ name: 'fetch.service', message: `curl: cannot get ${url}` }],
  });
  const metadata = { ...aMetadataReport({ observedAt: boot.observedAt }), sources: [{ name: 'imds', error: url }] };
  await store.send(Date.parse(boot.observedAt), boot, metadata);

  const db = store.db();
  const snapshots = (await db.snapshot.findMany({ orderBy: { kind: 'asc' } })).map(({ packed }) =>
    unpackSnapshot(Buffer.from(packed).toString('base64')),
  );
  const findings = await db.finding.findMany();
  expect(findings.map(({ check }) => check)).toEqual(
    expect.arrayContaining(['boot.completed', 'boot.units', 'metadata.reachable']),
  );
  expect(snapshots).toMatchObject([
    { failedUnits: [{ message: 'curl: cannot get https://config.example/node.ign?[hidden]' }] },
    { sources: [{ error: 'https://config.example/node.ign?[hidden]' }] },
  ]);
  const others = await Promise.all(['subject', 'issue', 'issueEvent'].map((table) => db[table].findMany()));
  expect(inspect([snapshots, findings, others], { depth: null })).not.toContain('hush');
});

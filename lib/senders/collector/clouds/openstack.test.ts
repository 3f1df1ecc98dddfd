import { expect, test } from 'vitest';
import { openOpenStack } from './openstack';

async function listWith(version, rows) {
  let listedWith;
  async function run(_program, args) {
    if (args.includes('list')) listedWith = args;
    return Buffer.from(
      args.includes('--version') ? `openstack ${version}\n` : JSON.stringify(args.includes('list') ? rows : {}),
    );
  }
  return { ...(await (await openOpenStack(run, {})).list(run)), listedWith };
}

test.each([
  ['5.8.0', true],
  ['6.0.1', true],
  ['6.1.0', false],
  ['10.0.0', false],
])('client %s needs --limit to give every page: %s', async (version, needs) => {
  expect((await listWith(version, [])).listedWith.includes('--limit=-1')).toBe(needs);
});

test('a server of a cell that is down makes the list partial', async () => {
  const rows = [
    { ID: 'a', Name: null, Status: 'UNKNOWN' },
    { ID: 'b', Name: 'web', Status: 'ACTIVE' },
  ];
  expect(await listWith('10.0.0', rows)).toMatchObject({ machines: [{ id: 'b' }], failure: { cause: 'partial' } });
});

test("nothing else runs until the client's first run has ended", async () => {
  const events = [];
  async function run(_command, args) {
    events.push('began');
    await new Promise(setImmediate);
    events.push('ended');
    return Buffer.from(args.includes('--version') ? 'openstack 7.4.0' : '{}');
  }
  await Promise.all([openOpenStack(run, {}), openOpenStack(run, {})]);
  expect(events.slice(0, 2)).toEqual(['began', 'ended']);
});

import { expect, test } from 'vitest';
import { AGENT_PLATFORMS } from '@/lib/senders/agent/snippets';
import { TOKEN } from './node';
import { aNode, aServer } from './node.testkit';

const CONFIG = 'etc/bootwatch/agent.conf';
const UNSET = {
  BOOTWATCH_PLATFORM: '',
  BOOTWATCH_METADATA_URL: '',
  BOOTWATCH_WIRESERVER_URL: '',
};

/** `config` only prints. With no endpoint overridden, it must not have run curl at all. */
async function settings(node, env = {}) {
  const run = await node.agent(['config'], { ...UNSET, ...env });
  expect(node.sandbox.log('curl-arguments')).toEqual([]);
  return {
    ...run,
    ...Object.fromEntries([...run.stdout.matchAll(/^BOOTWATCH_(\w+)=(.*)$/gm)].map((m) => m.slice(1))),
  };
}

test.each([
  ['azure', '', 'http://168.63.129.16'],
  ['aws', ' http://[fd00:ec2::254]', ''],
  ['gcp', ' http://[fd20:ce::254]', ''],
  ['openstack', ' http://[fe80::a9fe:a9fe%25eth0]', ''],
  ['hetzner', ' http://[fe80::a9fe:a9fe%25eth0]', ''],
  ['digitalocean', '', ''],
])('the default endpoints of %s', async (platform, ipv6, wireServer) => {
  expect(await settings(await aNode(platform), { BOOTWATCH_PLATFORM: platform })).toMatchObject({
    METADATA_URL: `http://169.254.169.254${ipv6}`,
    WIRESERVER_URL: wireServer,
  });
});

test("WireServer's address comes from the DHCP lease", async () => {
  const node = await aNode('azure');
  node.sandbox.write('run/systemd/netif/leases/2', 'ADDRESS=10.0.0.4\nOPTION_245=c0000209\n');
  expect((await settings(node, { BOOTWATCH_PLATFORM: 'Azure' })).WIRESERVER_URL).toBe('http://192.0.2.9');
});

const cloudInit = (cloud_name) => ({
  'run/cloud-init/instance-data.json': { v1: { cloud_name } },
});

test.each([
  [{ 'proc/cmdline': 'ro ignition.platform.id=gcp quiet' }, 'gcp'],
  [{ 'proc/cmdline': 'flatcar.oem.id=ec2' }, 'aws'],
  [{ 'proc/cmdline': 'ro coreos.oem.id=gce\n' }, 'gcp'],
  [cloudInit('azure'), 'azure'],
  [cloudInit('configdrive'), 'openstack'],
  [
    {
      ...cloudInit('configdrive'),
      'sys/class/dmi/id/sys_vendor': 'DigitalOcean\n',
    },
    'digitalocean',
  ],
  [{ 'proc/cmdline': 'ignition.platform.id=metal' }, undefined],
  [{ 'run/cloud-init/cloud.cfg': 'datasource_list: [ Ec2, None ]' }, undefined],
  [
    {
      'run/cloud-init/cloud.cfg': 'datasource_list: [ Azure, OpenStack, None ]',
    },
    undefined,
  ],
])('the platform of %j is %s, and nothing is probed', async (files, platform) => {
  const node = await aNode('azure');
  for (const [name, content] of Object.entries(files)) node.sandbox.write(name, content);
  expect(await settings(node)).toMatchObject(
    platform
      ? { PLATFORM: platform }
      : {
          status: 2,
          stderr: expect.stringContaining('Set BOOTWATCH_PLATFORM'),
        },
  );
});

test('an unknown platform lists the known ones, which are those that the snippets offer', async () => {
  const { stderr } = await settings(await aNode('azure'), {
    BOOTWATCH_PLATFORM: 'vultr',
  });
  expect(stderr).toBe(`BOOTWATCH_PLATFORM must be one of: ${AGENT_PLATFORMS.join(', ')}.\n`);
});

test('a config saved on Windows sets scope, region and labels, and is never run', async () => {
  const node = await aNode('azure');
  const lines = [
    '\ufeffBOOTWATCH_SCOPE = prod ',
    '',
    '# a comment',
    'export BOOTWATCH_REGION="West Europe"',
    'bootwatch_label=team=$(exit 9) `x` "é" \\',
    "BOOTWATCH_LABEL='Image=golden-7, rack=a 1;owner=cn=web,ou=teams'",
    'BOOTWATCH_TTL_SECONDS=3600',
  ];
  node.sandbox.write(CONFIG, lines.join('\r\n'));
  const { metadata } = await node.print({ BOOTWATCH_SCOPE: 'staging' });
  expect(metadata).toMatchObject({
    ttlSeconds: 3600,
    labels: {
      scope: 'staging',
      region: 'West Europe',
      team: '$(exit 9) `x` "é" \\',
      image: 'golden-7',
      rack: 'a 1',
      owner: 'cn=web,ou=teams',
    },
  });
});

test.each([
  ['BOOTWATCH_REGON=x', 'line 1: BOOTWATCH_REGON is not a setting'],
  [`\n${TOKEN}`, 'line 2: expected NAME=VALUE'],
  ['BOOTWATCH_LABEL=my team=x', 'line 1: BOOTWATCH_LABEL must be NAME=VALUE'],
  ['BOOTWATCH_SPOOL_KIB=4M', 'BOOTWATCH_SPOOL_KIB must be a whole number'],
  ['BOOTWATCH_URL=bootwatch.example', 'BOOTWATCH_URL must start with http'],
  [Buffer.from('\ufeffBOOTWATCH_SCOPE=x\r\n', 'utf16le'), 'is UTF-16'],
  ['', 'Set BOOTWATCH_URL'],
])('the config %j is refused with its cause', async (content, message) => {
  const node = await aNode('azure');
  node.sandbox.write(CONFIG, content);
  const run = await node.agent();
  expect(run).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(run.stderr).not.toContain(TOKEN);
  expect(node.metadata.requests).toEqual([]);
});

test('the token can be in a file of its own, is never shown, and cannot add options to curl', async () => {
  const node = await aNode('azure');
  const server = await aServer(node);
  expect((await settings(node, { BOOTWATCH_PLATFORM: 'azure' })).TOKEN).toBe('(hidden)');
  node.sandbox.write(CONFIG, `BOOTWATCH_URL=${server.url}/\nBOOTWATCH_TOKEN_FILE=${node.sandbox.path('token')}`);
  node.sandbox.write('token', 'from-file\r\n');
  await node.agent();
  node.sandbox.write('token', 'a"\nverbose');
  expect(await node.agent()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a token'),
  });
  expect(server.requests).toMatchObject([{ url: '/api/v1/reports', headers: { authorization: 'Bearer from-file' } }]);
});

test('a missing program is named', async () => {
  const node = await aNode('azure');
  node.sandbox.program('jq', null);
  expect(await node.agent(['--print'])).toMatchObject({
    status: 2,
    stderr: 'jq is not installed.\n',
  });
});

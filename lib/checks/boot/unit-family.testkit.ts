const ID = '3f9a1c0b7d2e4f6a8b5c9d0e1f2a3b4c5d6e7f8091a2b3c4d5e6f708192a3b4c';
const UUID = String.raw`0b7d2e4f\x2d6a8b\x2d4c9d\x2d8e1f\x2d2a3b4c5d6e7f`;

const NAMED_BY_PEOPLE = [
  'nginx.service',
  'etcd',
  'postgresql@14-main.service',
  'backup@photos.timer',
  'getty@tty1.service',
  'sshd-keygen@ed25519.service',
  'run-reports.service',
  'php8.2-fpm.service',
  'worker-2.service',
  String.raw`srv-cache\x2dfacade.mount`,
];

/** Units' names, each with its family. */
export const UNIT_FAMILIES: [name: string, family: string][] = [
  ...NAMED_BY_PEOPLE.map((name): [string, string] => [name, name]),
  ['sshd@12-10.0.0.1:22-10.0.0.9:51234.service', 'sshd@*.service'],
  ['sshd@3-fe80::1:22-fe80::2:40022.service', 'sshd@*.service'],
  ['sshd@0-unknown.service', 'sshd@*.service'],
  ['systemd-coredump@0-1234-0.service', 'systemd-coredump@*.service'],
  ['user@1000.service', 'user@*.service'],
  ['run-r1a2b.scope', 'run-*.scope'],
  [`run-r${ID.slice(0, 32)}.service`, 'run-*.service'],
  ['run-u57.service', 'run-*.service'],
  ['run-p812-i813.service', 'run-*.service'],
  ['session-4.scope', 'session-*.scope'],
  ['session-c2.scope', 'session-*.scope'],
  ['run-user-1000.mount', 'run-user-*.mount'],
  ['app-gnome-backup-2211.scope', 'app-gnome-backup-*.scope'],
  [`cri-containerd-${ID}.scope`, 'cri-containerd-*.scope'],
  [`${ID}-5c9d0e1f2a3b4c5d.service`, '*.service'],
  [`var-lib-kubelet-pods-${UUID}-volumes-token\\x2dx7k2p.mount`, 'var-lib-kubelet-pods-*.mount'],
  [`systemd-cryptsetup@luks\\x2d${UUID}.service`, String.raw`systemd-cryptsetup@luks\x2d*.service`],
  [
    String.raw`systemd-fsck@dev-disk-by\x2duuid-7B77\x2d95E7.service`,
    String.raw`systemd-fsck@dev-disk-by\x2duuid-*.service`,
  ],
];

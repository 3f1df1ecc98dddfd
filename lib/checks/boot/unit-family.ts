/** Each applies in turn to a unit's name without its type. */
const GENERATED: [part: RegExp, shown: string][] = [
  // One connection of a socket, or a number such as a user's. `postgresql@14-main` was named by a person.
  [/@\d+(?:-(?:\d.*|.*:.*|unknown))?$/, '@*'],
  [/^run-(?:r[\da-f]+|u?\d+|p\d+-i.+)$/, 'run-*'],
  [/^(session|user|run-user)-c?\d+$/, '$1-*'],
  [/(by\\x2d(?:id|uuid|partuuid)-).*/, '$1*'],
  // The id of a container, pod or volume, and what follows it. `\x2d` is an escaped dash, and no part of an id.
  [/(?<!\\x)(?<!\\x.)[\da-f]{8}[^@]*/g, '*'],
];

/** A unit's name with `*` for what differs from node to node or from run to run, as in `sshd@*.service`. */
export function unitFamilyOf(name: string): string {
  const type = /\.[a-z]+$/.exec(name)?.[0] ?? '';
  const stem = name.slice(0, name.length - type.length);
  const family = GENERATED.reduce((text, [part, shown]) => text.replace(part, shown), stem);
  // A scope is made for a running process, and is often named after its id.
  return (type === '.scope' ? family.replace(/-\d+$/, '-*') : family) + type;
}

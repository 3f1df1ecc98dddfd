import { Clock } from './clock';

/** The true time, and machines whose clocks a test moves. */
export function aWorld(start: number) {
  const world = {
    now: start,
    aMachine({ ahead = 0, bootId = 'boot' } = {}) {
      const bootedAt = world.now;
      const machine = {
        ahead,
        bootId,
        /** The time that its monotonic clock has missed: asleep, and stopped by a hypervisor. */
        slept: 0,
        paused: 0,
        wall: () => world.now + machine.ahead,
        uptime: () => world.now - bootedAt - machine.paused,
        monotonic: () => machine.uptime() - machine.slept + 0.25,
      };
      return machine;
    },
  };
  return world;
}

export const aClockOn = (machine) => Object.assign(new Clock(machine), { resistsJumps: true });

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '@/lib/base/time';

const GIVE_UP_MS = 30 * MINUTE_MS;

export async function timeUntil(isDone: () => boolean | Promise<boolean>, startedAt = performance.now()) {
  while (!(await isDone())) {
    if (performance.now() - startedAt > GIVE_UP_MS) throw new Error('Gave up waiting.');
    await sleep(25);
  }
  return performance.now() - startedAt;
}

/** Takes the steps at even times over a span, or as fast as it can, and returns the seconds that they took. */
export async function paced(count: number, seconds: number, step: (index: number) => Promise<unknown>) {
  const startedAt = performance.now();
  for (let index = 0; index < count; index++) {
    await sleep(Math.max(0, startedAt + (index * seconds * 1000) / count - performance.now()));
    await step(index);
  }
  return (performance.now() - startedAt) / 1000;
}

async function start(args: string[], env: Record<string, string>, readyLine: string) {
  const child = spawn(process.execPath, args, { env: env as NodeJS.ProcessEnv, stdio: ['ignore', 'pipe', 'inherit'] });
  process.once('exit', () => child.kill('SIGKILL'));
  const lines: string[] = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  const readyMs = await timeUntil(() => {
    if (child.exitCode !== null) throw new Error(`${args[0]} exited.`);
    return lines.some((line) => line.startsWith(readyLine));
  });
  /** Linux only. */
  const peakKiB = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]);
  return {
    lines,
    figures: () => ({ 'peak MB': Math.round((peakKiB() * 1024) / 1e6), 'ready ms': Math.round(readyMs) }),
    stop: async () => child.kill() && once(child, 'exit'),
  };
}

export const startInformer = (kubeconfig: string, paths: string[]) =>
  start(['bench/watcher/informer.js', kubeconfig, ...paths], {}, 'ready');

export const startWatcher = (flags: string[], url: string, token: string) =>
  start(['dist/main.js', 'watch', ...flags], { BOOTWATCH_URL: url, BOOTWATCH_TOKEN: token }, 'Reporting');

import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import { RefusedToken, tokenIdOf } from '@/lib/auth/callers';
import { logSparingly } from '@/lib/base/log/sparing';
import { clip } from '@/lib/base/text/wording';
import type { Caller } from '@/lib/contract/access';
import type { Problem } from '@/lib/contract/problem';
import type { Db } from '@/lib/db/client';
import type { Ingest } from '@/lib/ingest';
import { createAddressOf } from '@/lib/ingest/rejections/address';
import { causesOf, rejectedIn } from '@/lib/ingest/rejections/causes';
import { createRecorder } from '@/lib/ingest/rejections/recorder';
import { createServerMetrics, type IngestRoute } from '@/lib/upkeep/metrics/server';
import type { Route } from './route';

export interface Attempt {
  route: Pick<Route, 'method' | 'path' | 'permission'>;
  request: IncomingMessage;
  /** By `performance.now()`. */
  startedAt: number;
  /** Unset until the caller is known. */
  caller?: Caller;
}

function ingestRouteOf({ permission, path }: Attempt['route']): IngestRoute | undefined {
  if (permission === 'report') return path === '/reports' ? path : '/imports';
}

function senderOf(caller: Caller | undefined, problem: Problem) {
  if (problem instanceof RefusedToken) return { sender: problem.sender, tokenId: problem.tokenId };
  return { sender: caller?.name ?? null, tokenId: (caller && tokenIdOf(caller)) ?? null };
}

const secondsSince = (startedAt: number) => (performance.now() - startedAt) / 1000;

const importedSubject = ({ url = '' }: IncomingMessage) => new URLSearchParams(url.split('?')[1]).get('subject');

/** Counts, logs and records how requests end. It never waits, and an accepted request costs it a few additions. */
export function createMonitor(db: Db, log: Logger, trustedProxies: string[]) {
  const metrics = createServerMetrics();
  const recorder = createRecorder(db, log);
  const addressOf = createAddressOf(trustedProxies);

  function recordRejection(route: IngestRoute, { request, caller }: Attempt, problem: Problem) {
    // A stranger gets to put no text of their own on the page.
    const subject = caller && route === '/imports' ? importedSubject(request) : null;
    const source = {
      ...senderOf(caller, problem),
      route,
      status: problem.status,
      address: addressOf(request),
    };
    for (const cause of causesOf(problem, subject)) recorder.record({ ...source, ...cause });
  }

  /** A browser that is not signed in is no news; a bad token, or a role that falls short, is. */
  function logDenial({ route, request, caller }: Attempt, problem: Problem) {
    const { status, message } = problem;
    if (status !== 403 && !(status === 401 && request.headers.authorization)) return;
    const { sender } = senderOf(caller, problem);
    const fields = { route: `${route.method.toUpperCase()} ${route.path}`, caller: sender ?? undefined, status };
    logSparingly(log, {
      level: 'warn',
      topic: `denied ${status}`,
      key: JSON.stringify(fields),
      fields: { ...fields, cause: clip(message, 400), address: addressOf(request) },
      message: 'refused a request',
    });
  }

  return {
    registry: metrics.registry,
    close: recorder.close,

    counted:
      (ingest: Ingest): Ingest =>
      async (...args) => {
        const outcomes = await ingest(...args);
        for (const outcome of outcomes) if ('status' in outcome) metrics.reports[outcome.status]++;
        return outcomes;
      },

    answered(attempt: Attempt) {
      const route = ingestRouteOf(attempt.route);
      if (route) metrics.countRequest(route, 200, secondsSince(attempt.startedAt));
    },

    refused(attempt: Attempt, problem: Problem) {
      const route = ingestRouteOf(attempt.route);
      if (!route) return logDenial(attempt, problem);
      metrics.countRequest(route, problem.status, secondsSince(attempt.startedAt));
      metrics.reports.rejected += rejectedIn(problem).length;
      if (problem.status < 500) recordRejection(route, attempt, problem);
    },
  };
}

export type Monitor = ReturnType<typeof createMonitor>;

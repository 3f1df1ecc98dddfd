import { Hono, type Context } from 'hono';
import type { HttpBindings } from '@hono/node-server';
import type { Logger } from 'pino';
import { createIdentify, warnOfExpiry } from '@/lib/auth/callers';
import type { Sessions } from '@/lib/auth/sessions';
import { coalesce } from '@/lib/base/coalesce';
import type { Thresholds } from '@/lib/checks/thresholds';
import type { Caller } from '@/lib/contract/access';
import { IDEMPOTENCY_HEADER, REPLAYED_HEADER } from '@/lib/contract/idempotency';
import { Problem } from '@/lib/contract/problem';
import { MAX_BODY_BYTES } from '@/lib/contract/report';
import type { Db } from '@/lib/db/client';
import { serverNow } from '@/lib/db/clock';
import { createIngest } from '@/lib/ingest';
import { codeDigest, packageVersion } from '@/lib/package';
import { applyDue } from '@/lib/upkeep/due';
import { createParser } from '../parser';
import { API_HEADERS, jsonAnswer, problemAnswer, sendJson, toProblem } from './answers';
import { readBytes, readJson, withRoomForUpload } from './body';
import { handleOnce, takesIdempotencyKey } from './idempotency';
import { createMonitor, type Attempt } from './monitor';
import { openApiDocument } from './openapi';
import { parseOrRefuse, parseQuery } from './query';
import { requirePermission, type Call, type Route } from './route';
import { ROUTES } from './routes';
import { createScrape } from './scrape';
import { senderOf } from './sender';

interface ApiOptions extends Pick<Call<unknown, unknown>, 'installation' | 'retention' | 'pool'> {
  db: Db;
  log: Logger;
  sessions: Sessions;
  thresholds: Thresholds;
  trustedProxies: string[];
  adminToken?: string;
}

type Exchange = Context<{ Bindings: HttpBindings }>;

const routerPath = (path: string) => path.replace(/\{\w+\}/, ':id');

export async function createApi({ db, log, sessions, thresholds, adminToken, ...options }: ApiOptions) {
  const { installation, retention, pool } = options;
  const identify = createIdentify({ db, pool }, sessions, adminToken);
  const monitor = createMonitor(db, log, options.trustedProxies);
  const catchUp = coalesce<null, null>((calls) => applyDue({ db, thresholds, now: serverNow() }).then(() => calls));
  const store = { pool, thresholds, clock: serverNow, catchUp: () => catchUp(null) };
  const ingest = monitor.counted(createIngest(store, codeDigest()));
  const parser = createParser();

  async function answer(route: Route, exchange: Exchange): Promise<Response> {
    const { req, env } = exchange;
    const attempt: Attempt = { route, request: env.incoming, startedAt: performance.now() };
    // Before any wait, which would make the sender's clock seem slow.
    const receivedAt = serverNow();
    try {
      const caller = (attempt.caller = await identify(req.raw, env.incoming.headers.authorization));
      const respond = () => answerCaller(caller, route, exchange, receivedAt);
      const response = await (route.upload ? withRoomForUpload(env.incoming, respond) : respond());
      monitor.answered(attempt);
      return response;
    } catch (error) {
      const problem = toProblem(error, log, `${req.method} ${req.path}`);
      monitor.refused(attempt, problem);
      return problemAnswer(problem);
    }
  }

  async function answerCaller(caller: Caller, route: Route, { req, env }: Exchange, receivedAt: number) {
    warnOfExpiry(caller, env.outgoing);
    requirePermission(caller, route.permission);
    const takesReports = route.permission === 'report' || route.permission === 'gate';
    const sender = takesReports ? senderOf(caller, env.incoming, receivedAt) : caller;
    const parameters = new URL(req.url).searchParams;
    const { query, labels } = parseQuery(route, parameters);
    const body = route.body && parseOrRefuse(route.body, await readJson(env.incoming));
    // For reports, the queue applies what has come due, once for each commit.
    if (route.permission !== 'report') await catchUp(null);

    let upload: Promise<Uint8Array> | undefined;
    const call: Call<unknown, unknown> = {
      query,
      labels,
      services: { db, thresholds, now: serverNow(), actor: caller.name },
      caller,
      installation,
      retention,
      pool,
      sender,
      ingest,
      parse: parser.parse,
      id: req.param('id') ?? '',
      parameters,
      body,
      readUpload: () => (upload ??= readBytes(env.incoming, MAX_BODY_BYTES)),
      breakOff(err) {
        log.error({ err, route: `${req.method} ${req.path}` }, 'an answer failed half way');
        env.outgoing.destroy();
      },
    };
    const key = takesIdempotencyKey(route) ? req.header(IDEMPOTENCY_HEADER) : undefined;
    const onReplay = () => env.outgoing.setHeader(REPLAYED_HEADER, 'true');
    const result = await (key === undefined ? route.handle(call) : handleOnce(key, route, call, onReplay));
    if (result instanceof Response) return result;
    if (route.permission === 'report') return sendJson(env.outgoing, result);
    return route.response
      ? jsonAnswer(result, route.status)
      : new Response(null, { status: 204, headers: API_HEADERS });
  }

  const app = new Hono<{ Bindings: HttpBindings }>({ strict: false }).basePath('/api/v1');
  let document: unknown;
  app.get('/openapi.json', () => jsonAnswer((document ??= openApiDocument(ROUTES, packageVersion()))));
  for (const route of ROUTES) app.on(route.method, routerPath(route.path), (exchange) => answer(route, exchange));
  for (const path of new Set(ROUTES.map((route) => route.path))) {
    const allow = ROUTES.flatMap((route) => (route.path === path ? route.method.toUpperCase() : [])).join(', ');
    app.all(routerPath(path), async ({ req }) => {
      await identify(req.raw);
      return problemAnswer(new Problem(405, `This route takes ${allow}, not ${req.method}.`), { allow });
    });
  }
  app.notFound(async ({ req }) => {
    await identify(req.raw);
    throw new Problem(404, 'There is no such route. They are listed in /api/v1/openapi.json.');
  });
  app.onError((error, { req }) => problemAnswer(toProblem(error, log, `${req.method} ${req.path}`)));

  return {
    app,
    scrape: createScrape({ db, thresholds, log, identify, monitor }),
    close() {
      parser.close();
      return monitor.close();
    },
  };
}
